import { entryOf } from "../../base/collections.ts";
import type { Block } from "../../document/document.ts";
import { isTitleHeading } from "../../search/display/titles.ts";
import type { Page } from "../../storage/pages.ts";
import { unescaped } from "../../url/parts.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import { layout, type ViewContext } from "./layout.ts";
import { originalLink, readable } from "./links.ts";

const MAX_COLUMNS = 100;
const MAX_LIST_DEPTH = 20;

/** A page's main content as it was indexed. None of its own markup, scripts or pictures is there. */
export function storedCopy(viewContext: ViewContext, page: Page, blocks: readonly Block[]): Html {
  const heading = blocks.find(({ kind }) => kind === "heading");
  const text = blocks.filter((block) => block !== heading || !isTitleHeading(block, page.title));
  return copyPage(viewContext, page, [titleHeading(page), contentOf(text, 0)], false);
}

export function titleHeading({ title, url }: Page): Html {
  return html`<h1 dir="auto">${title || readable(url)}</h1>`;
}

/** `isLive` says that the content is the file's as it is now. */
export function copyPage(viewContext: ViewContext, page: Page, content: HtmlContent, isLive: boolean): Html {
  const { wording } = viewContext;
  const { url, title, language, fetchedAt } = page;
  const original = originalLink(viewContext, url);
  const address = html`<bdi>${original === null ? readable(url) : html`<a href="${original}">${readable(url)}</a>`}</bdi>`;
  const main = html`<p class="banner"><span>${wording.say(isLive ? "file-as-it-is" : "stored-on", { address, date: wording.day(fetchedAt) })}</span></p>
<article class="copy prose" lang="${language}">${content}</article>`;
  return layout(viewContext, { title: title || readable(url), main });
}

/** The blocks lie in `depth` lists. A run of deeper ones is a list, and a run of cells is a table. */
function contentOf(blocks: readonly Block[], depth: number): Html[] {
  const isDeeper = (block?: Block): boolean => depth < MAX_LIST_DEPTH && (block?.item?.depth ?? 0) > depth;
  const parts: Html[] = [];
  for (let start = 0, end = 1; start < blocks.length; start = end++) {
    const { cell, item } = blocks[start];
    if (cell !== undefined && blocks[end]?.cell?.table === cell.table && !isDeeper(blocks[start])) {
      while (blocks[end]?.cell?.table === cell.table) end++;
      parts.push(tableOf(blocks.slice(start, end)));
    } else if (isDeeper(blocks[start])) {
      const isOtherKind = ({ item: next }: Block): boolean =>
        next?.depth === depth + 1 && next.numbered !== item?.numbered;
      while (isDeeper(blocks[end]) && !isOtherKind(blocks[end])) end++;
      parts.push(listOf(blocks.slice(start, end), depth + 1));
    } else parts.push(blockOf(blocks[start], depth === 0));
  }
  return parts;
}

function listOf(blocks: readonly Block[], depth: number): Html {
  const items: Block[][] = [];
  for (const block of blocks) {
    if (items.length === 0 || (block.item?.depth === depth && !block.item.continued)) items.push([]);
    items[items.length - 1].push(block);
  }
  const name = blocks[0].item?.numbered ? "ol" : "ul";
  return html`<${name}${depth === 1 && html` dir="auto"`}>${items.map((item) => html`<li>${contentOf(item, depth)}</li>`)}</${name}>`;
}

/** Inside a list or a table, the direction is that of the whole. */
function blockOf({ kind, text, anchor, level = 2 }: Block, hasDirection: boolean): Html {
  const attributes = html`${anchor !== undefined && html` id="${unescaped(anchor)}"`}${hasDirection && html` dir="auto"`}`;
  const heading = `h${Math.min(6, Math.max(2, level))}`;
  if (kind === "heading") return html`<${heading}${attributes}>${text}</${heading}>`;
  if (kind === "code") return html`<pre dir="ltr" tabindex="0">${text}</pre>`;
  return html`<p${attributes} class="${kind}">${text}</p>`;
}

function tableOf(blocks: readonly Block[]): Html {
  const rows = new Map<number, HtmlContent[][]>();
  for (const block of blocks) {
    const cells = entryOf(rows, block.cell?.row ?? 0, () => []);
    // A sheet's row is one block, in which a tab starts the next cell.
    for (const [i, text] of (block.kind === "code" ? [block.text] : block.text.split("\t")).entries()) {
      const column = Math.min(MAX_COLUMNS, (block.cell?.column ?? 0) + i);
      while (cells.length <= column) cells.push([]);
      cells[column].push(blockOf({ ...block, text }, false));
    }
  }
  const lines = [...rows.values()].map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<table tabindex="0" dir="auto">${lines}</table>`;
}
