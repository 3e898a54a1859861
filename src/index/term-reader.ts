import { ByteReader } from "../base/bytes.ts";
import { type BlobReader, type Span, spanIn } from "./blobs.ts";
import { PostingsCursor, type PostingsSource } from "./postings-cursor.ts";
import { Table, type TableCursor } from "./table-reader.ts";
import { isStemTerm, stemIn } from "./terms.ts";

const NO_FORMS: readonly string[] = [];

/** What a dictionary needs of its segment. */
interface Storage {
  read: BlobReader;
  extents(): Uint8Array;
}

/** What the dictionary says of one term. */
export class TermEntry implements PostingsSource {
  readonly term: string;
  readonly docFrequency: number;
  /** For a stem, the words that have it. */
  readonly forms: readonly string[];
  readonly #storage: Storage;
  readonly #leaf: Uint8Array;
  readonly #offset: number;
  readonly #isInline: boolean;

  /** `head` and `forms` have been read from `value`. */
  constructor(storage: Storage, term: string, head: number, forms: readonly string[], value: ByteReader) {
    this.term = term;
    this.docFrequency = head >>> 1;
    this.forms = forms;
    this.#storage = storage;
    this.#leaf = value.buffer;
    this.#offset = value.offset;
    this.#isInline = (head & 1) === 1;
  }

  cursor(): PostingsCursor {
    return new PostingsCursor().open(this);
  }

  postings(): Span {
    return this.#isInline ? spanIn(this.#leaf, this.#offset) : this.#span(new ByteReader(this.#leaf, this.#offset));
  }

  positions(): Span {
    const references = new ByteReader(this.#leaf, this.#offset);
    references.varint();
    references.varint();
    return this.#span(references);
  }

  extents(): Uint8Array {
    return this.#storage.extents();
  }

  #span(reference: ByteReader): Span {
    return spanIn(this.#storage.read(reference.varint()), reference.varint());
  }
}

/** The document frequency of the word that a dictionary's cursor is on. */
export function docFrequencyAt(row: TableCursor): number {
  return row.value().varint() >>> 1;
}

/** The word that the cursor's stem stands for, if it has no postings of its own. */
export function aliasAt(row: TableCursor): string | undefined {
  const value = row.value();
  if (value.varint() > 0) return undefined;
  value.varint();
  return value.string(stemIn(row.key));
}

/** Reads what a `TermWriter` wrote. */
export class Dictionary {
  readonly table: Table;
  readonly #storage: Storage;

  /** Only a dictionary that has positions needs `extents`. */
  constructor(read: BlobReader, rootBlob: number, extents = (): Uint8Array => new Uint8Array()) {
    this.table = new Table(read, rootBlob);
    this.#storage = { read, extents };
  }

  get(term: string): TermEntry | undefined {
    const value = this.table.get(term);
    return value && this.#entry(term, value);
  }

  /** There is none for a stem that stands for a word which a merge has since dropped. */
  entryAt(row: TableCursor): TermEntry | undefined {
    return this.#entry(row.key, row.value());
  }

  *startingWith(prefix: string): Generator<TermEntry> {
    const row = this.table.cursor();
    for (let more = row.seek(prefix); more && row.key.startsWith(prefix); more = row.next()) {
      const entry = this.entryAt(row);
      if (entry) yield entry;
    }
  }

  #entry(term: string, value: ByteReader): TermEntry | undefined {
    const head = value.varint();
    if (!isStemTerm(term)) return new TermEntry(this.#storage, term, head, NO_FORMS, value);
    const stem = stemIn(term);
    const forms: string[] = [];
    for (let left = value.varint(); left > 0; left--) forms.push(value.string(stem));
    if (head > 0) return new TermEntry(this.#storage, term, head, forms, value);
    const word = this.table.get(forms[0]);
    return word && new TermEntry(this.#storage, term, word.varint(), forms, word);
  }
}
