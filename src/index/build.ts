import { tokenize } from "../analysis/tokenize.ts";
import type { Built } from "./blobs.ts";
import { type Columns, emptyColumns, measureFields, writeColumns } from "./columns.ts";
import { FIELD_COUNT, lengthCode } from "./fields.ts";
import { Inverter } from "./inverter.ts";
import { type IndexDocument, layOut } from "./layout.ts";
import { Bm25fFieldWeigher, BY_COUNT, type FieldWeights, weightingOf } from "./postings/weights.ts";
import type { ContentHeader, LinkLayerHeader } from "./segment.ts";
import { SortedTableWriter } from "./table/writer.ts";
import { TermDictionaryWriter } from "./terms/writer.ts";

/** Inverts documents with distinct keys. It holds on to none of them, so they may be made one at a time. */
export class SegmentBuilder {
  readonly #blobs: Uint8Array[] = [];
  readonly #table = new SortedTableWriter(this.#blobs);
  readonly #inverter = new Inverter();
  readonly #languages = new Set<string>();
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
    const { outline, lengths, extent } = layOut(document, this.#inverter);
    for (const keyword of document.keywords) this.#inverter.addKeyword(keyword);
    this.#table.add(document.key, outline);
    columns.ids[doc] = document.id;
    columns.dates[doc] = document.date ?? Number.NaN;
    columns.qualities[doc] = Math.round(document.quality * 255);
    columns.lengths.set(lengths.map(lengthCode), doc * FIELD_COUNT);
    columns.extents[doc] = lengthCode(extent);
  }

  finish(worth: FieldWeights): Built<ContentHeader> {
    const columns = this.#columns;
    return writeContent(this.#blobs, { columns, documents: this.#table, languages: this.#languages, worth }, (terms) =>
      this.#inverter.writeTo(terms, columns.extents),
    );
  }
}

/** Finishes a segment whose documents are written. `fill` writes its terms. */
export function writeContent(
  blobs: Uint8Array[],
  parts: { columns: Columns; documents: SortedTableWriter; languages: Iterable<string>; worth: FieldWeights },
  fill: (terms: TermDictionaryWriter) => void,
): Built<ContentHeader> {
  const { columns, documents, languages, worth } = parts;
  const docCount = columns.ids.length;
  const measures = measureFields(columns);
  const weighting = weightingOf(worth, measures.fieldTotals, docCount);
  const terms = new TermDictionaryWriter(blobs, new Bm25fFieldWeigher(columns.lengths, weighting));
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

export interface DocumentLinkLayer {
  /** The language of its stemmer, which must be loaded. */
  language: string;
  /** From 0 to 1. */
  popularity: number;
  /** The texts of the links to it, each with a small whole weight. */
  anchors: [text: string, weight: number][];
}

/** `documents` has one entry for each document of the segment, in its order. */
export function buildLinkLayer(documents: readonly DocumentLinkLayer[]): Built<LinkLayerHeader> {
  const inverter = new Inverter();
  for (const [doc, { language, anchors }] of documents.entries()) {
    inverter.startDocument(doc, language);
    for (const [text, weight] of anchors) {
      tokenize(text, 0, (start, end) => inverter.addWeighted(text, start, end, weight));
    }
  }
  const popularity = Uint8Array.from(documents, (document) => Math.round(document.popularity * 255));
  return writeLinkLayer(popularity, (terms) => inverter.writeTo(terms));
}

export function writeLinkLayer(
  popularity: Uint8Array,
  fill: (terms: TermDictionaryWriter) => void,
): Built<LinkLayerHeader> {
  const blobs = [popularity];
  // Anchor text is not normalised by length.
  const terms = new TermDictionaryWriter(
    blobs,
    new Bm25fFieldWeigher(new Uint8Array(popularity.length * FIELD_COUNT), BY_COUNT),
  );
  fill(terms);
  return { header: { dictionary: terms.finish(), popularity: 0 }, blobs };
}
