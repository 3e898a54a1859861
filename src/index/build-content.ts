import { partitionPoint } from "../base/collections.ts";
import { IntList } from "../base/int-list.ts";
import { Sketcher } from "../text/sketch.ts";
import { tokenize } from "../text/tokenize.ts";
import type { Built } from "./blobs.ts";
import { type Columns, emptyColumns, measureFields, writeColumns } from "./columns.ts";
import { FIELD_COUNT, lengthCode, TITLE } from "./fields.ts";
import { Inverter } from "./inverter.ts";
import { OutlineWriter } from "./outline.ts";
import type { ContentHeader } from "./segment.ts";
import { TableWriter } from "./table-writer.ts";
import { TermWriter } from "./term-writer.ts";
import { type FieldWorth, Weigher, weightingOf } from "./weigher.ts";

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

/** Inverts documents with distinct keys. It holds on to none of them, so they may be made one at a time. */
export class ContentBuilder {
  readonly #blobs: Uint8Array[] = [];
  readonly #table = new TableWriter(this.#blobs);
  readonly #inverter = new Inverter();
  readonly #languages = new Set<string>();
  readonly #wordStarts = new IntList();
  readonly #columns: Columns;
  #doc = 0;

  constructor(docCount: number) {
    this.#columns = emptyColumns(docCount);
  }

  /** Documents must come in the order of their keys. */
  add(document: IndexDocument): void {
    const doc = this.#doc++;
    const columns = this.#columns;
    this.#languages.add(document.language);
    this.#inverter.startDocument(doc, document.language);
    const outline = new OutlineWriter();
    const sketcher = new Sketcher();
    const lengths = new Array<number>(FIELD_COUNT).fill(0);
    let position = 0;
    for (const passage of document.passages) {
      const end = this.#addPassage(passage, position, outline, sketcher);
      lengths[passage.field] += end - position;
      // The unused position keeps a phrase from running on into the next passage.
      position = end + 1;
    }
    for (const keyword of document.keywords) this.#inverter.addKeyword(keyword);
    this.#table.add(document.key, outline.finish(sketcher.finish(), document.payload));
    columns.ids[doc] = document.id;
    columns.dates[doc] = document.date ?? Number.NaN;
    columns.qualities[doc] = Math.round(document.quality * 255);
    columns.lengths.set(lengths.map(lengthCode), doc * FIELD_COUNT);
    columns.extents[doc] = lengthCode(position);
  }

  finish(worth: FieldWorth): Built<ContentHeader> {
    const columns = this.#columns;
    return writeContent(this.#blobs, { columns, documents: this.#table, languages: this.#languages, worth }, (terms) =>
      this.#inverter.writeTo(terms, columns.extents),
    );
  }

  /** Returns the position after its last word. */
  #addPassage(
    { text, field, block, shown, labels }: Passage,
    first: number,
    outline: OutlineWriter,
    sketcher: Sketcher,
  ): number {
    const wordStarts = this.#wordStarts;
    wordStarts.length = 0;
    const end = tokenize(text, first, (start, tokenEnd, position) => {
      const hash = this.#inverter.addToken(text, start, tokenEnd, position, field);
      if (position - first < wordStarts.length) return;
      wordStarts.push(start);
      if (shown || field === TITLE) sketcher.add(hash);
      if (shown && position >= outline.checkpointDue)
        outline.addCheckpoint(position, block, position === first ? 0 : start);
    });
    for (const label of labels ?? []) {
      const from = partitionPoint(wordStarts.length, (i) => wordStarts.values[i] < label.start);
      const to = partitionPoint(wordStarts.length, (i) => wordStarts.values[i] < label.end);
      if (to > from) outline.addLabel(label.kind, first + from, to - from, block);
    }
    return end;
  }
}

/** Finishes a segment whose documents are written. `fill` writes its terms. */
export function writeContent(
  blobs: Uint8Array[],
  parts: { columns: Columns; documents: TableWriter; languages: Iterable<string>; worth: FieldWorth },
  fill: (terms: TermWriter) => void,
): Built<ContentHeader> {
  const { columns, documents, languages, worth } = parts;
  const docCount = columns.ids.length;
  const measures = measureFields(columns);
  const weighting = weightingOf(worth, measures.fieldTotals, docCount);
  const terms = new TermWriter(blobs, new Weigher(columns.lengths, weighting));
  fill(terms);
  const header = {
    docCount,
    ...measures,
    weighting,
    languages: [...new Set(languages)].sort(),
    dictionary: terms.finish(),
    documents: documents.finish(),
    columns: writeColumns(blobs, columns),
  };
  return { header, blobs };
}
