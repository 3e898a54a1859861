// Gives each word of a document its position, and notes what stands where.

import { MinHashBuilder } from "../analysis/sketch.ts";
import { tokenize } from "../analysis/tokenize.ts";
import { partitionPoint } from "../base/collections.ts";
import { IntList } from "../base/int-list.ts";
import { FIELD_COUNT, TITLE } from "./fields.ts";
import { nameHashOf, OutlineWriter } from "./outline.ts";

/** A run of text that no phrase may leave. */
export interface Passage {
  text: string;
  field: number;
  /** The caller's number for the block that it belongs to. It never falls from one passage to the next. */
  block: number;
  /** Whether `text` is that block's text, from which a snippet may be cut. */
  shown: boolean;
  /** Where its code starts, if it has any: all of a listing, or a signature's arguments. */
  codeStart?: number;
  /** In rising order. */
  labels?: Label[];
}

/** A range of a passage's text. */
export interface Label {
  kind: number;
  start: number;
  end: number;
  /** The folded name that it is about, if that has several parts. */
  name?: string;
}

export interface IndexDocument {
  key: string;
  id: number;
  /** The language of its stemmer, which must be loaded. */
  language: string;
  date: number | null;
  /** From 0 to 1. */
  quality: number;
  /** The title comes first. */
  passages: Passage[];
  keywords: string[];
  payload: Uint8Array;
}

export interface TokenConsumer {
  /** Takes the token from `start` up to `end`, and returns a hash of its folded form. */
  addToken(text: string, start: number, end: number, position: number, field: number): number;
}

interface Layout {
  /** For `Outline`. */
  outline: Uint8Array;
  /** By field, how many words it has. */
  lengths: number[];
  /** How many positions it takes. */
  extent: number;
}

interface PageWriters {
  taker: TokenConsumer;
  outline: OutlineWriter;
  sketcher: MinHashBuilder;
  signsInCode: Set<string>;
}

const wordStarts = new IntList();

export function layOut({ passages, payload }: IndexDocument, taker: TokenConsumer): Layout {
  const outline = new OutlineWriter();
  const sketcher = new MinHashBuilder();
  const lengths = new Array<number>(FIELD_COUNT).fill(0);
  const signsInCode = new Set<string>();
  let position = 0;
  for (const passage of passages) {
    const end = addPassage(passage, position, { taker, outline, sketcher, signsInCode });
    lengths[passage.field] += end - position;
    // The unused position keeps a phrase from running on into the next passage.
    position = end + 1;
  }
  return { outline: outline.finish(sketcher.finish(), payload), lengths, extent: position };
}

/** Returns the position after its last word. */
function addPassage(
  { text, field, block, shown, codeStart = text.length, labels }: Passage,
  first: number,
  { taker, outline, sketcher, signsInCode }: PageWriters,
): number {
  wordStarts.length = 0;
  const end = tokenize(text, first, (start, tokenEnd, position, kind) => {
    // Code uses a sign again and again, and only the text around it explains the sign. So all its uses count as one.
    if (kind === "infix" || (start >= codeStart && (kind === "operator" || kind === "signed"))) {
      const { size } = signsInCode;
      if (signsInCode.add(text.slice(start, tokenEnd)).size === size) return;
    }
    const hash = taker.addToken(text, start, tokenEnd, position, field);
    if (position - first < wordStarts.length) return;
    wordStarts.push(start);
    if (shown || field === TITLE) sketcher.add(hash);
    if (shown && position >= outline.checkpointDue)
      outline.addCheckpoint(position, block, position === first ? 0 : start);
  });
  for (const label of labels ?? []) {
    const from = partitionPoint(wordStarts.length, (i) => wordStarts.values[i] < label.start);
    const to = partitionPoint(wordStarts.length, (i) => wordStarts.values[i] < label.end);
    if (to > from)
      outline.addLabel(label.kind, first + from, to - from, block, label.name ? nameHashOf(label.name) : 0);
  }
  return end;
}
