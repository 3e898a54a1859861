import type { Built } from "./blobs.ts";
import { type Columns, emptyColumns, measureFields, writeColumns } from "./columns.ts";
import { FIELD_COUNT, lengthCode } from "./fields.ts";
import { Inverter } from "./inverter.ts";
import { type IndexDocument, layOut } from "./layout.ts";
import type { ContentHeader } from "./segment.ts";
import { TableWriter } from "./table-writer.ts";
import { TermWriter } from "./term-writer.ts";
import { type FieldWorth, Weigher, weightingOf } from "./weigher.ts";

/** Inverts documents with distinct keys. It holds on to none of them, so they may be made one at a time. */
export class ContentBuilder {
  readonly #blobs: Uint8Array[] = [];
  readonly #table = new TableWriter(this.#blobs);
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

  finish(worth: FieldWorth): Built<ContentHeader> {
    const columns = this.#columns;
    return writeContent(this.#blobs, { columns, documents: this.#table, languages: this.#languages, worth }, (terms) =>
      this.#inverter.writeTo(terms, columns.extents),
    );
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
