import type { Block } from "../document/document.ts";
import type { TextPassage } from "../document/passages.ts";
import { shorten } from "../document/plain-text.ts";
import { linkToAnchor, pdfPageOf } from "../search/display/hit.ts";
import type { Hit } from "../search/types.ts";
import type { Citation } from "./types.ts";

export type Quoted = Pick<TextPassage, "text" | "start" | "end" | "offset">;

const MAX_LABEL_LENGTH = 120;

export function cite(hit: Hit, blocks: readonly Block[], passage: Quoted): Citation {
  const { url, section } = placeOf(hit, blocks, blocks[passage.start]);
  return { url, title: hit.title, type: hit.type, section, quote: passage.text, code: codeIn(blocks, passage) };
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
  return {
    url: linkToAnchor(url, heading.anchor),
    section: isNamed ? labelOf(heading.text) : null,
  };
}

function labelOf(text: string): string {
  return text.length > MAX_LABEL_LENGTH ? `${shorten(text, MAX_LABEL_LENGTH)}…` : text;
}

function codeIn(blocks: readonly Block[], { start, end, offset, text: quote }: Quoted): Citation["code"] {
  const ranges: Citation["code"] = [];
  let at = -offset;
  for (const { kind, text } of blocks.slice(start, end)) {
    const [from, to] = [Math.max(0, at), Math.min(quote.length, at + text.length)];
    if (kind === "code" && from < to) ranges.push([from, to]);
    at += text.length + "\n\n".length;
  }
  return ranges;
}
