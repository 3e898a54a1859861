import { entryOf } from "../../base/collections.ts";
import type { Block } from "../../document/document.ts";
import type { Page } from "../../storage/pages.ts";
import { unescaped } from "../../url/parts.ts";
import { dayOf } from "./hits.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import { layout, originalLink, readable, type ViewContext } from "./layout.ts";

const MAX_COLUMNS = 100;

/** A page's main content as it was indexed. None of its own markup, scripts or pictures is there. */
export function storedCopy(viewContext: ViewContext, page: Page, blocks: readonly Block[]): Html {
  const { url, title, language, fetchedAt } = page;
  const original = originalLink(viewContext, url);
  const name = original === null ? readable(url) : html`<a href="${original}">${readable(url)}</a>`;
  const text = blocks[0]?.kind === "heading" && title.startsWith(blocks[0].text) ? blocks.slice(1) : blocks;
  const main = html`<p class="banner"><span>The text of <bdi>${name}</bdi>, as it was stored on ${dayOf(fetchedAt)}.</span></p>
<article class="copy" lang="${language}"><h1 dir="auto">${title || readable(url)}</h1>${contentOf(text)}</article>`;
  return layout(viewContext, { title: title || readable(url), main });
}

function contentOf(blocks: readonly Block[]): Html[] {
  const parts: Html[] = [];
  for (let start = 0, end = 1; start < blocks.length; start = end++) {
    const table = blocks[start].cell?.table;
    while (table !== undefined && blocks[end]?.cell?.table === table) end++;
    parts.push(end - start > 1 ? tableOf(blocks.slice(start, end)) : blockOf(blocks[start]));
  }
  return parts;
}

function blockOf({ kind, text, anchor, item }: Block): Html {
  const id = anchor !== undefined && html` id="${unescaped(anchor)}"`;
  if (kind === "heading") return html`<h2${id} dir="auto">${text}</h2>`;
  if (kind === "code") return html`<pre>${text}</pre>`;
  return html`<p${id} class="${kind}${item && (item.continued ? " in-item" : " item")}" dir="auto">${text}</p>`;
}

function tableOf(blocks: readonly Block[]): Html {
  const rows = new Map<number, HtmlContent[][]>();
  for (const block of blocks) {
    const cells = entryOf(rows, block.cell?.row ?? 0, () => []);
    // A sheet's row is one block, in which a tab starts the next cell.
    for (const [i, text] of (block.kind === "code" ? [block.text] : block.text.split("\t")).entries()) {
      const column = Math.min(MAX_COLUMNS, (block.cell?.column ?? 0) + i);
      while (cells.length <= column) cells.push([]);
      cells[column].push(blockOf({ ...block, text }));
    }
  }
  const lines = [...rows.values()].map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<table tabindex="0">${lines}</table>`;
}
