// Markdown in parts, each of which can be read alone.

import type { Block } from "../../document/document.ts";
import type { LinkedBlock, LinkSpan } from "../../document/link-spans.ts";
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

export function partsOf(blocks: readonly LinkedBlock[]): Part[] {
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
function cutBlock(block: LinkedBlock): LinkedBlock[] {
  const { item } = block;
  const fitting = block.links?.filter((link) => link.end - link.start + overheadOf(link) <= MAX_PIECE_LENGTH);
  return cutText(block.text, fitting).map((piece, i) =>
    i === 0
      ? { ...block, ...piece }
      : { ...block, ...piece, anchor: undefined, item: item && { ...item, continued: true } },
  );
}

function overheadOf({ url }: LinkSpan): number {
  return url.length + "[](<>)".length;
}

/** Cuts at the end of a line if it can, and else between words. A link counts with its URL, and is never cut. */
function cutText(text: string, links: readonly LinkSpan[] = []): { text: string; links: LinkSpan[] }[] {
  const pieces: { text: string; links: LinkSpan[] }[] = [];
  let [at, next] = [0, 0];
  do {
    const own: LinkSpan[] = [];
    let room = MAX_PIECE_LENGTH;
    for (; next < links.length && links[next].end - at + overheadOf(links[next]) <= room; next++) {
      const { start, end, url } = links[next];
      own.push({ start: start - at, end: end - at, url });
      room -= overheadOf(links[next]);
    }
    room = Math.min(room, (links[next]?.start ?? text.length) - at);
    const window = shorten(text.slice(at, at + room + 1), room);
    const earliest = own.at(-1)?.end ?? 1;
    const gaps = at + room < text.length ? ["\n", " "].map((space) => window.lastIndexOf(space)) : [];
    const gap = gaps.find((index) => index >= earliest);
    pieces.push({ text: window.slice(0, gap), links: own });
    at += gap === undefined ? window.length : gap + 1;
    // Trimming a piece would move its links.
    if (links.length > 0 && text[at] === " ") at++;
  } while (at < text.length);
  return pieces;
}

/** Each piece of a long table repeats its header. */
function cutTable(piece: MarkdownPiece): MarkdownPiece[] {
  if (piece.block !== null || piece.markdown.length <= MAX_PART_LENGTH / 2) return [piece];
  const [header = ""] = /^\n*.*\n.*\n/.exec(piece.markdown) ?? [];
  const isRepeated = header !== "" && header.length <= MAX_PIECE_LENGTH;
  const lead = isRepeated ? header.replace(/^\n*/, "\n\n") : "\n";
  return cutText(piece.markdown.slice(isRepeated ? header.length : 0)).map(({ text: rows }) => ({
    markdown: lead + rows,
    block: null,
  }));
}
