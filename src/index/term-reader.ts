import { type BlobReader, readSpan, type Span } from "./blobs.ts";
import { PostingsCursor, type PostingsSource } from "./postings-cursor.ts";
import { Table, type TableCursor } from "./table-reader.ts";
import { isStemTerm, stemIn } from "./terms.ts";

const NO_SPAN: Span = { blob: -1, offset: 0, length: 0 };

/** What the dictionary says of one term. */
export class TermEntry implements PostingsSource {
  readonly term: string;
  readonly docFrequency: number;
  /** For a stem, the words that have it. */
  readonly forms: string[] = [];
  readonly #read: BlobReader;
  readonly #leaf: Uint8Array;
  readonly #postings: Span;
  readonly #positions: Span = NO_SPAN;

  constructor(read: BlobReader, row: TableCursor) {
    const value = row.value();
    this.term = row.key;
    this.#read = read;
    this.#leaf = value.buffer;
    this.docFrequency = value.varint();
    this.#postings = readSpan(value);
    if (isStemTerm(row.key)) {
      for (let left = value.varint(); left > 0; left--) this.forms.push(value.string(stemIn(row.key)));
    } else {
      this.#positions = readSpan(value);
    }
  }

  cursor(): PostingsCursor {
    return new PostingsCursor().open(this);
  }

  postings(): Uint8Array {
    return this.#bytes(this.#postings);
  }

  positions(): Uint8Array {
    return this.#bytes(this.#positions);
  }

  #bytes({ blob, offset, length }: Span): Uint8Array {
    return (blob < 0 ? this.#leaf : this.#read(blob)).subarray(offset, offset + length);
  }
}

/** Reads what a `TermWriter` wrote. */
export class Dictionary {
  readonly table: Table;
  readonly #read: BlobReader;

  constructor(read: BlobReader, rootBlob: number) {
    this.table = new Table(read, rootBlob);
    this.#read = read;
  }

  get(term: string): TermEntry | undefined {
    const row = this.table.cursor();
    return row.find(term) ? this.entryAt(row) : undefined;
  }

  entryAt(row: TableCursor): TermEntry {
    return new TermEntry(this.#read, row);
  }

  *startingWith(prefix: string): Generator<TermEntry> {
    const row = this.table.cursor();
    for (let more = row.seek(prefix); more && row.key.startsWith(prefix); more = row.next()) yield this.entryAt(row);
  }
}
