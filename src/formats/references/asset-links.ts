// A pass of its own over a page or a style sheet, made only for a source that keeps assets.

import { ASSET, IN_MENU, NOFOLLOW, UNSEEN } from "../../document/links.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import type { LinkCollector } from "../html/page-links.ts";
import { type Replace, rewriteMarkup } from "./markup.ts";
import { rewriteStyleSheet } from "./style-sheet.ts";

/** These leave the flags of any ordinary link to the same target as they are. */
const FLAGS = ASSET | UNSEEN | IN_MENU | NOFOLLOW;

export function addPageAssets(links: LinkCollector, html: string, url: string): void {
  rewriteMarkup(html, url, collecting(links, url));
}

export function addStyleAssets(links: LinkCollector, body: Buffer, charset: string | undefined, url: string): void {
  rewriteStyleSheet(body, charset, url, collecting(links, url));
}

function collecting(links: LinkCollector, from: string): Replace {
  return (href, use) => {
    const url = use === "asset" ? normalizeUrl(href) : null;
    if (url !== null && url !== from) links.add(url, "", FLAGS);
    return href;
  };
}
