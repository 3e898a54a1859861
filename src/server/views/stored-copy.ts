import type { Page } from "../../engine/pages.ts";
import type { Block } from "../../extract/document.ts";
import { dayOf } from "./hits.ts";
import { type Html, html } from "./html.ts";
import { type Frame, layout } from "./layout.ts";
import { copyLink, pageLink, readable } from "./links.ts";

/** A page's main content as it was indexed. None of its own markup, scripts or pictures is there. */
export function storedCopy(frame: Frame, { url, title, language, fetchedAt }: Page, blocks: readonly Block[]): Html {
  const original = pageLink(frame, url);
  const name = original === copyLink(frame, url) ? readable(url) : html`<a href="${original}">${readable(url)}</a>`;
  const text = blocks[0]?.kind === "heading" && title.startsWith(blocks[0].text) ? blocks.slice(1) : blocks;
  const main = html`<p class="banner"><span>The text of <bdi>${name}</bdi>, as it was stored on ${dayOf(fetchedAt)}.</span></p>
<article class="copy" lang="${language}"><h1 dir="auto">${title || readable(url)}</h1>${text.map(blockOf)}</article>`;
  return layout(frame, { title: title || readable(url), main });
}

function blockOf({ kind, text }: Block): Html {
  if (kind === "heading") return html`<h2 dir="auto">${text}</h2>`;
  return kind === "code" ? html`<pre>${text}</pre>` : html`<p class="${kind}" dir="auto">${text}</p>`;
}
