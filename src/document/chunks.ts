// A page as the stretches of text that each get a vector.

import { sumOf } from "../base/collections.ts";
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

export interface Chunk {
  /** The page's subject and the nearest headings, without which a paragraph often means little. */
  heading: string;
  /** Neighbours under one heading or term. */
  passages: TextPassage[];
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
  let open: { passages: TextPassage[]; length: number } | undefined;
  let context: readonly Block[] | undefined;
  for (const passage of splitIntoPassages(blocks, Math.round(OVERRUN * length))) {
    if (passage.text === "" || isMostlyLinks(blocks, passage)) open = undefined;
    else if (open && passage.context === context && open.length + passage.text.length <= length) {
      open.passages.push(passage);
      open.length += passage.text.length + "\n\n".length;
    } else {
      open = { passages: [passage], length: passage.text.length + "\n\n".length };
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
  return oneLine(`${heading}: ${passages.map(({ text }) => text).join(" ")}`);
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
