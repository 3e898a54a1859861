// A page as the stretches of text that each get a vector.

import { entryOf, sumOf } from "../base/collections.ts";
import type { Block, DocumentHead } from "./document.ts";
import { splitIntoPassages, type TextPassage } from "./passages.ts";
import { oneLine, shorten } from "./plain-text.ts";

const MAX_HEADING_LENGTH = 100;
const HEADINGS_NAMED = 2;
/** These are written without spaces, and take about a token for each character. */
const DENSE_SCRIPT = /^(?:zh|ja|ko|th)\b/;
const DENSITY = 2.5;
/** A passage is cut only if it is this much longer than a chunk should be. */
const OVERRUN = 1.2;
/** A first row with a longer cell than this is data, and no header. */
const MAX_COLUMN_NAME = 40;

export interface ChunkPassage extends TextPassage {
  /** Its text for a model. In a table's row, each cell has the name of its column. */
  labelledText: string;
}

export interface Chunk {
  /** The page's subject and the nearest headings, without which a paragraph often means little. */
  heading: string;
  /** Neighbours under one heading or term. */
  passages: ChunkPassage[];
  /** Whether it opens its section. */
  isLead: boolean;
}

/** The most useful come first: those that open a section, in the page's order, and then the rest. */
export function chunksOf(
  { title, language }: Pick<DocumentHead, "title" | "language">,
  blocks: readonly Block[],
  usualLength: number,
): Chunk[] {
  const length = DENSE_SCRIPT.test(language) ? usualLength / DENSITY : usualLength;
  // A title mostly goes on to name the site and its version, which the first heading does not.
  const first = blocks.find(({ kind }) => kind === "heading")?.text ?? "";
  const subject = first !== "" && title.includes(first) ? first : title;
  const [leads, rest]: Chunk[][] = [[], []];
  const headers = tableHeadersIn(blocks);
  let open: { passages: ChunkPassage[]; length: number } | undefined;
  let context: readonly Block[] | undefined;
  for (const plain of splitIntoPassages(blocks, Math.round(OVERRUN * length))) {
    const passage = { ...plain, labelledText: labelledRow(blocks, plain, headers) ?? plain.text };
    const size = passage.labelledText.length;
    if (passage.text === "" || isMostlyLinks(blocks, passage)) open = undefined;
    else if (open && passage.context === context && open.length + size <= length) {
      open.passages.push(passage);
      open.length += size + "\n\n".length;
    } else {
      open = { passages: [passage], length: size + "\n\n".length };
      const isLead = passage.context !== context;
      (isLead ? leads : rest).push({ heading: headingOf(subject, passage), passages: open.passages, isLead });
      ({ context } = passage);
    }
  }
  if (leads.length === 0 && subject !== "") return [{ heading: subject, passages: [], isLead: true }];
  return [...leads, ...rest];
}

/** What a model reads of a chunk. */
export function textOfChunk({ heading, passages }: Chunk): string {
  return oneLine(`${heading}: ${passages.map(({ labelledText }) => labelledText).join(" ")}`);
}

/** By table, the names of its columns, if its first row looks like them. */
function tableHeadersIn(blocks: readonly Block[]): Map<number, string[]> {
  const headers = new Map<number, string[]>();
  for (const { cell, text } of blocks) {
    if (cell?.row === 0) entryOf(headers, cell.table, () => [])[cell.column] ??= text;
  }
  const isName = (text: string): boolean => text.length <= MAX_COLUMN_NAME && !text.endsWith(":");
  return new Map([...headers].filter(([, names]) => names.filter(Boolean).length > 1 && names.every(isName)));
}

/** Undefined unless the passage is a whole row under a header. */
function labelledRow(
  blocks: readonly Block[],
  passage: TextPassage,
  headers: ReadonlyMap<number, string[]>,
): string | undefined {
  const { cell: first } = blocks[passage.start];
  const names = first && first.row > 0 ? headers.get(first.table) : undefined;
  const own = blocks.slice(passage.start, passage.end);
  if (!names || passage.text.length < sumOf(own, ({ text }) => text.length)) return undefined;
  const labelled = own.map(({ cell, text }, i) => {
    const name = cell && cell.column !== own[i - 1]?.cell?.column ? names[cell.column] : undefined;
    return name ? `${name}: ${text}` : text;
  });
  return `${labelled.join(", ")}.`;
}

function headingOf(subject: string, { context }: TextPassage): string {
  const headings = context.map(({ text }) => text).filter((text) => text !== subject);
  const parts = [subject, ...headings.slice(-HEADINGS_NAMED)];
  return parts.map((text) => shorten(text, MAX_HEADING_LENGTH)).join(" > ");
}

/** A list of links speaks of other pages. */
function isMostlyLinks(blocks: readonly Block[], { start, end }: TextPassage): boolean {
  const own = blocks.slice(start, end);
  return 2 * sumOf(own, ({ linked, text }) => (linked ? text.length : 0)) > sumOf(own, ({ text }) => text.length);
}
