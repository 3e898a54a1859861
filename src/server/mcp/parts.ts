// Markdown in parts, each of which can be read alone.

import type { Block } from "../../document/document.ts";
import { shorten } from "../../document/plain-text.ts";
import { type MarkdownPiece, renderEach } from "../../export/markdown.ts";

/** About 4,000 tokens. */
export const MAX_PART_LENGTH = 16_000;
/** A longer block or table is cut. Escapes may double a piece, and it must still fit in a part. */
const MAX_PIECE_LENGTH = 4000;

export interface Part {
  markdown: string;
  headings: Block[];
}

export function partsOf(blocks: readonly Block[]): Part[] {
  const groups: MarkdownPiece[][] = [];
  let length = Number.POSITIVE_INFINITY;
  for (const piece of [...renderEach(blocks.flatMap(cutBlock))].flatMap(cutTable)) {
    if (length + piece.markdown.length > MAX_PART_LENGTH) {
      const last = groups.at(-1) ?? [];
      // A heading goes with what it heads.
      const carried = last.length > 1 && isLabel(last[last.length - 1]) ? last.splice(-1) : [];
      groups.push(carried);
      length = carried[0]?.markdown.length ?? 0;
    }
    groups[groups.length - 1].push(piece);
    length += piece.markdown.length;
  }
  return groups.map((pieces) => ({
    markdown: pieces
      .map(({ markdown }) => markdown)
      .join("")
      .replace(/^\n+/, ""),
    headings: pieces.flatMap(({ block }) => (block?.kind === "heading" ? block : [])),
  }));
}

function isLabel({ block }: MarkdownPiece): boolean {
  return block?.kind === "heading" || block?.kind === "definition";
}

/** Each piece of a long sample gets fences of its own. */
function cutBlock(block: Block): Block[] {
  const { item } = block;
  return cutText(block.text).map((text, i) =>
    i === 0 ? { ...block, text } : { ...block, text, anchor: undefined, item: item && { ...item, continued: true } },
  );
}

/** Cuts at the end of a line if it can, and else between words. */
function cutText(text: string): string[] {
  const pieces: string[] = [];
  let at = 0;
  while (text.length - at > MAX_PIECE_LENGTH) {
    const window = shorten(text.slice(at, at + MAX_PIECE_LENGTH + 1), MAX_PIECE_LENGTH);
    const gap = ["\n", " "].map((space) => window.lastIndexOf(space)).find((index) => index > 0);
    pieces.push(window.slice(0, gap));
    at += gap === undefined ? window.length : gap + 1;
  }
  return [...pieces, text.slice(at)];
}

/** Each piece of a long table repeats its header. */
function cutTable(piece: MarkdownPiece): MarkdownPiece[] {
  if (piece.block !== null || piece.markdown.length <= MAX_PART_LENGTH / 2) return [piece];
  const [header = ""] = /^\n*.*\n.*\n/.exec(piece.markdown) ?? [];
  const isRepeated = header !== "" && header.length <= MAX_PIECE_LENGTH;
  const lead = isRepeated ? header.replace(/^\n*/, "\n\n") : "\n";
  return cutText(piece.markdown.slice(isRepeated ? header.length : 0)).map((rows) => ({
    markdown: lead + rows,
    block: null,
  }));
}
