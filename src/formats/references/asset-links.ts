// Finds the assets of a page or style sheet. This is a second pass, made only for sources that store assets.

import { ASSET, IN_BOILERPLATE, INVISIBLE, NOFOLLOW } from "../../document/link-flags.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import type { LinkCollector } from "../html/page-links.ts";
import type { HtmlResponse } from "../html/source.ts";
import { rewriteHtml, rewriteStyleSheet, type UrlReplacer } from "./rewrite.ts";
import { decodeHtml } from "./xhtml.ts";

/** With these flags, adding an asset does not change the flags of an ordinary link to the same URL. */
const FLAGS = ASSET | INVISIBLE | IN_BOILERPLATE | NOFOLLOW;

export function addPageAssets(links: LinkCollector, page: HtmlResponse): void {
  rewriteHtml(decodeHtml(page), page.url, assetCollector(links, page.url));
}

export function addStyleAssets(links: LinkCollector, body: Buffer, charset: string | undefined, url: string): void {
  rewriteStyleSheet(body, charset, url, assetCollector(links, url));
}

function assetCollector(links: LinkCollector, from: string): UrlReplacer {
  return (href, role) => {
    const url = role === "asset" ? normalizeUrl(href) : null;
    if (url !== null && url !== from) links.add(url, "", FLAGS);
    return href;
  };
}
