import { compareText, partitionPoint } from "../base/collections.ts";
import { IntList } from "../base/int-list.ts";
import { tokenize } from "../text/tokenize.ts";
import type { Built } from "./blobs.ts";
import { emptyColumns, writeColumns } from "./columns.ts";
import { FIELD_COUNT, LENGTHS, lengthCode } from "./fields.ts";
import { Inverter } from "./inverter.ts";
import { OutlineWriter } from "./outline.ts";
import type { ContentHeader } from "./segment.ts";
import { TableWriter } from "./table-writer.ts";
import { TermWriter } from "./term-writer.ts";

/** A run of text that no phrase may leave. */
export interface Passage {
  text: string;
  field: number;
  /** The caller's number for the block that it belongs to. It never falls from one passage to the next. */
  block: number;
  /** Whether `text` is that block's text, from which a snippet may be cut. */
  shown: boolean;
  /** In rising order, as ranges of `text`. */
  labels?: { kind: number; start: number; end: number }[];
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

const WORDS_BETWEEN_CHECKPOINTS = 64;

/** Inverts documents with distinct keys. */
export function buildContent(unsorted: readonly IndexDocument[]): Built<ContentHeader> {
  const documents = unsorted.toSorted((a, b) => compareText(a.key, b.key));
  const blobs: Uint8Array[] = [];
  const columns = emptyColumns(documents.length);
  const table = new TableWriter(blobs);
  const inverter = new Inverter();
  for (const [doc, document] of documents.entries()) {
    inverter.startDocument(doc, document.language);
    const { outline, lengths } = invertPassages(inverter, document.passages);
    for (const keyword of document.keywords) inverter.addKeyword(keyword);
    table.add(document.key, outline.finish(document.payload));
    columns.ids[doc] = document.id;
    columns.dates[doc] = document.date ?? Number.NaN;
    columns.qualities[doc] = Math.round(document.quality * 255);
    columns.lengths.set(lengths.map(lengthCode), doc * FIELD_COUNT);
  }
  const terms = new TermWriter(blobs, columns.lengths);
  inverter.writeTo(terms, true);
  const header = {
    docCount: documents.length,
    fieldTotals: fieldTotalsOf(columns.lengths),
    languages: [...new Set(documents.map(({ language }) => language))].sort(),
    dictionary: terms.finish(),
    documents: table.finish(),
    columns: writeColumns(blobs, columns),
  };
  return { header, blobs };
}

export function fieldTotalsOf(lengths: Uint8Array): number[] {
  const totals = new Array<number>(FIELD_COUNT).fill(0);
  for (let i = 0; i < lengths.length; i++) totals[i % FIELD_COUNT] += LENGTHS[lengths[i]];
  return totals;
}

function invertPassages(
  inverter: Inverter,
  passages: readonly Passage[],
): { outline: OutlineWriter; lengths: number[] } {
  const outline = new OutlineWriter();
  const lengths = new Array<number>(FIELD_COUNT).fill(0);
  const wordStarts = new IntList();
  let first = 0;
  let nextCheckpoint = 0;
  for (const { text, field, block, shown, labels = [] } of passages) {
    wordStarts.length = 0;
    const end = tokenize(text, first, (start, tokenEnd, position) => {
      inverter.addToken(text.slice(start, tokenEnd), position, field);
      if (position - first < wordStarts.length) return;
      wordStarts.push(start);
      if (!shown || position < nextCheckpoint) return;
      outline.addCheckpoint(position, block, position === first ? 0 : start);
      nextCheckpoint = position + WORDS_BETWEEN_CHECKPOINTS;
    });
    for (const label of labels) {
      const from = partitionPoint(wordStarts.length, (i) => wordStarts.values[i] < label.start);
      const to = partitionPoint(wordStarts.length, (i) => wordStarts.values[i] < label.end);
      if (to > from) outline.addLabel(label.kind, first + from, to - from, block);
    }
    lengths[field] += end - first;
    // The unused position keeps a phrase from running on into the next passage.
    first = end + 1;
  }
  return { outline, lengths };
}
