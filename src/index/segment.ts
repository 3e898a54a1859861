import type { BlobReader } from "./blobs.ts";
import { type ColumnBlobs, type Columns, StoredColumns } from "./columns.ts";
import type { DocSet } from "./doc-set.ts";
import { KeyFinder } from "./key-finder.ts";
import { type DocumentRow, OutlineCache } from "./outline-cache.ts";
import type { Weighting } from "./postings/weights.ts";
import { SortedTableReader } from "./table/reader.ts";
import type { Dictionary } from "./terms/dictionary.ts";
import { TermDictionary } from "./terms/reader.ts";

/** Rises with every change to the analyser or to a codec. An index of another version is built again from its pages. */
export const INDEX_VERSION = 4;

export interface ContentHeader {
  docCount: number;
  /** The sum of all documents' lengths, by field. */
  fieldTotals: number[];
  /** The greatest of them. */
  fieldMaxima: number[];
  /** What its blocks' bounds were worked out with. */
  weighting: Weighting;
  /** The languages of its stems. */
  languages: string[];
  dictionary: number;
  documents: number;
  columns: ColumnBlobs;
}

/** Moves among the documents' keys. A document's number is its row. */
export interface KeyCursor {
  readonly row: number;
  moveTo(row: number): { readonly key: string };
  /** Moves to `key`, if a document has it. */
  find(key: string): boolean;
}

/** What some documents say. They are numbered in the order of their keys, so ties break by key at no cost. */
export interface SegmentContent {
  readonly header: Omit<ContentHeader, "dictionary" | "documents" | "columns">;
  readonly dictionary: Dictionary;
  readonly documents: { cursor(): KeyCursor };
  readonly outlines: { get(doc: number): DocumentRow };
  readonly columns: Columns;
}

/** What a search needs of a segment. */
export interface SearchableSegment {
  content: SegmentContent;
  linkLayer: { readonly dictionary: Pick<Dictionary, "get">; readonly popularity: Uint8Array } | null;
  deleted: DocSet;
}

export class SegmentCoreReader implements SegmentContent {
  readonly header: ContentHeader;
  readonly dictionary: TermDictionary;
  /** From key to outline. */
  readonly documents: SortedTableReader;
  readonly keys: KeyFinder;
  readonly outlines: OutlineCache;
  readonly columns: Columns;
  readonly read: BlobReader;

  constructor(header: ContentHeader, read: BlobReader) {
    this.read = read;
    this.header = header;
    this.dictionary = new TermDictionary(read, header.dictionary, () => this.columns.extents);
    this.documents = new SortedTableReader(read, header.documents);
    this.keys = new KeyFinder(this.documents, header.docCount);
    this.outlines = new OutlineCache(this.documents);
    this.columns = new StoredColumns(read, header.columns);
  }
}

export interface LinkLayerHeader {
  dictionary: number;
  popularity: number;
}

/** What others say of the same documents. It changes when they do, so it is replaced without touching the content. */
export class LinkLayerReader {
  readonly dictionary: TermDictionary;
  readonly header: LinkLayerHeader;
  readonly read: BlobReader;

  constructor(header: LinkLayerHeader, read: BlobReader) {
    this.dictionary = new TermDictionary(read, header.dictionary);
    this.header = header;
    this.read = read;
  }

  /** From 0 to 255, by document. */
  get popularity(): Uint8Array {
    return this.read(this.header.popularity);
  }
}

/** A segment in blobs, which can also be merged. */
export interface Segment extends SearchableSegment {
  content: SegmentCoreReader;
  linkLayer: LinkLayerReader | null;
  deleted: DocSet;
}
