import type { Block } from "../document/document.ts";
import type { TextPassage } from "../document/passages.ts";
import { shorten } from "../document/plain-text.ts";
import { linkToAnchor, pdfPageOf } from "../search/display/hit.ts";
import { isTitleHeading } from "../search/display/titles.ts";
import type { Hit } from "../search/types.ts";
import type { Citation } from "./types.ts";

export type Quoted = Pick<TextPassage, "text" | "start" | "end" | "offset">;

const MAX_LABEL_LENGTH = 120;

export function cite(hit: Hit, blocks: readonly Block[], passage: Quoted): Citation {
  const { url, section } = placeOf(hit, blocks, blocks[passage.start]);
  return { url, title: hit.title, type: hit.type, section, ...quoteIn(blocks, passage) };
}

function placeOf(
  { url, title, type }: Hit,
  blocks: readonly Block[],
  { page, section = -1 }: Block,
): Pick<Citation, "url" | "section"> {
  if (type === "pdf" && page !== undefined) {
    const place = pdfPageOf(url, page);
    return { url: place.url, section: place.title };
  }
  const heading: Block | undefined = blocks[section];
  if (heading === undefined || heading.text === title) return { url, section: null };
  const isNamed = heading.kind === "heading" || heading.kind === "definition";
  const isTitle = isTitleHeading(heading, title);
  return {
    url: linkToAnchor(url, heading.anchor),
    section: isNamed && !isTitle ? labelOf(heading.text) : null,
  };
}

function labelOf(text: string): string {
  return text.length > MAX_LABEL_LENGTH ? `${shorten(text, MAX_LABEL_LENGTH)}…` : text;
}

/** A table's row is one line, with a tab before each cell, as a browser copies it. */
function quoteIn(blocks: readonly Block[], { start, end, offset, text }: Quoted): Pick<Citation, "quote" | "code"> {
  const code: Citation["code"] = [];
  let quote = "";
  for (let i = start, at = -offset; i < end && at < text.length; at += blocks[i++].text.length + "\n\n".length) {
    const piece = text.slice(Math.max(0, at), Math.max(0, at + blocks[i].text.length));
    if (piece === "") continue;
    if (quote !== "") quote += isNextCell(blocks[i - 1], blocks[i]) ? "\t" : "\n\n";
    if (blocks[i].kind === "code") code.push([quote.length, quote.length + piece.length]);
    quote += piece;
  }
  return { quote, code };
}

function isNextCell({ cell: a }: Block, { cell: b }: Block): boolean {
  return a !== undefined && a.table === b?.table && a.row === b.row && a.column < b.column;
}
