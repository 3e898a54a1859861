import { tokenize } from "../analysis/tokenize.ts";
import type { Built } from "./blobs.ts";
import { FIELD_COUNT } from "./fields.ts";
import { Inverter } from "./inverter.ts";
import type { ReputationHeader } from "./segment.ts";
import { TermWriter } from "./term-writer.ts";
import { BY_COUNT, Weigher } from "./weigher.ts";

export interface DocumentReputation {
  /** The language of its stemmer, which must be loaded. */
  language: string;
  /** From 0 to 1. */
  popularity: number;
  /** What others call it, each with a small whole weight. */
  anchors: [text: string, weight: number][];
}

/** `documents` has one entry for each document of the segment, in its order. */
export function buildReputation(documents: readonly DocumentReputation[]): Built<ReputationHeader> {
  const inverter = new Inverter();
  for (const [doc, { language, anchors }] of documents.entries()) {
    inverter.startDocument(doc, language);
    for (const [text, weight] of anchors) {
      tokenize(text, 0, (start, end) => inverter.addWeighted(text, start, end, weight));
    }
  }
  const popularity = Uint8Array.from(documents, (document) => Math.round(document.popularity * 255));
  return writeReputation(popularity, (terms) => inverter.writeTo(terms));
}

export function writeReputation(popularity: Uint8Array, fill: (terms: TermWriter) => void): Built<ReputationHeader> {
  const blobs = [popularity];
  // Anchor text is not normalised by length.
  const terms = new TermWriter(blobs, new Weigher(new Uint8Array(popularity.length * FIELD_COUNT), BY_COUNT));
  fill(terms);
  return { header: { dictionary: terms.finish(), popularity: 0 }, blobs };
}
