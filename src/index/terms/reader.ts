import { ByteReader } from "../../base/bytes.ts";
import { type BlobReader, type Span, spanIn } from "../blobs.ts";
import { PostingsCursor } from "../postings/cursor.ts";
import { BLOCK_SIZE } from "../postings/format.ts";
import { PostingList, type PostingsSource } from "../postings/posting-list.ts";
import { type SortedTableCursor, SortedTableReader } from "../table/reader.ts";
import type { Dictionary, Term } from "./dictionary.ts";
import { isStemTerm, languageIn, stemIn } from "./format.ts";
import { forEachNearKey } from "./near-keys.ts";
import { FIRST_WORD, FREQUENCY_SHIFT, HAS_STEMS, IS_INLINE, IS_OWN_STEM, USUAL_LANGUAGE } from "./row-format.ts";

const NO_FORMS: readonly string[] = [];
const NO_STEMS: readonly Stem[] = [];

/** What a dictionary needs of its segment. */
interface Storage {
  read: BlobReader;
  extents(): Uint8Array;
}

/** What the dictionary says of one term. */
export class TermEntry implements Term, PostingsSource {
  readonly term: string;
  readonly docFrequency: number;
  forms = NO_FORMS;
  readonly #storage: Storage;
  readonly #leaf: Uint8Array;
  readonly #offset: number;
  readonly #isInline: boolean;

  /** `value` is at the postings. */
  constructor(storage: Storage, term: string, docFrequency: number, isInline: boolean, value: ByteReader) {
    this.term = term;
    this.docFrequency = docFrequency;
    this.#storage = storage;
    this.#leaf = value.buffer;
    this.#offset = value.offset;
    this.#isInline = isInline;
  }

  list(): PostingList {
    return new PostingList(this);
  }

  cursor(): PostingsCursor {
    return new PostingsCursor().open(this.list());
  }

  postings(): Span {
    return this.#isInline ? spanIn(this.#leaf, this.#offset) : this.#span(new ByteReader(this.#leaf, this.#offset));
  }

  positions(): Span | undefined {
    if (this.docFrequency <= BLOCK_SIZE) return undefined;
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

export interface Stem {
  language: string;
  forms: readonly string[];
  /** None if it has the postings of its one form. */
  entry: TermEntry | undefined;
}

/** One key of a dictionary. */
export class DictionaryEntry {
  /** None if the key is only a stem. */
  readonly word: TermEntry | undefined;
  /** Whether the word is its own English stem, and the only form of it. */
  readonly isOwnStem: boolean;
  /** The other stems that are spelt like the key. */
  readonly stems: readonly Stem[];

  constructor(storage: Storage, key: string, value: ByteReader) {
    const head = value.varint();
    const docFrequency = head >>> FREQUENCY_SHIFT;
    this.isOwnStem = (head & IS_OWN_STEM) !== 0;
    this.stems = head & HAS_STEMS ? readStems(storage, key, value) : NO_STEMS;
    this.word =
      docFrequency > 0 ? new TermEntry(storage, key, docFrequency, (head & IS_INLINE) !== 0, value) : undefined;
  }

  stemIn(language: string): Stem | undefined {
    if (this.word && this.isOwnStem && language === USUAL_LANGUAGE)
      return { language, forms: [this.word.term], entry: undefined };
    return this.stems.find((stem) => stem.language === language);
  }
}

function readStems(storage: Storage, key: string, value: ByteReader): Stem[] {
  const stems: Stem[] = [];
  for (const end = value.varint() + value.offset; value.offset < end; ) {
    const formsHead = value.varint();
    const language = formsHead & 1 ? value.string() : USUAL_LANGUAGE;
    const forms: string[] = [];
    while (forms.length < formsHead >> 1) forms.push(value.string(key));
    const head = value.varint();
    const inlineLength = head & 1 ? value.varint() : 0;
    const entry = head > 0 ? new TermEntry(storage, key, head >>> 1, inlineLength > 0, value) : undefined;
    if (entry) entry.forms = forms;
    value.offset += inlineLength;
    if (entry && inlineLength === 0) for (let reference = 0; reference < 2; reference++) value.varint();
    stems.push({ language, forms, entry });
  }
  return stems;
}

/** The document frequency of the word that a dictionary's cursor is on. It is 0 for a key that is only a stem. */
function docFrequencyAt(row: SortedTableCursor): number {
  return row.value().varint() >>> FREQUENCY_SHIFT;
}

/** Reads what kernels/index/dictionary-writer.ts wrote. */
export class TermDictionary implements Dictionary {
  readonly table: SortedTableReader;
  readonly #storage: Storage;
  // A word and its stems in each language are looked up in a row, and are often one key.
  #lastKey: string | undefined;
  #lastRow: DictionaryEntry | undefined;

  /** Only a dictionary that has positions needs `extents`. */
  constructor(read: BlobReader, rootBlob: number, extents = (): Uint8Array => new Uint8Array()) {
    this.table = new SortedTableReader(read, rootBlob);
    this.#storage = { read, extents };
  }

  get(term: string): TermEntry | undefined {
    if (!isStemTerm(term)) return this.#row(term)?.word;
    const stem = this.#row(stemIn(term))?.stemIn(languageIn(term));
    return stem && this.entryOf(stem);
  }

  /** There is none for a stem that stands for a word which a merge has since dropped. */
  entryOf({ entry, forms }: Stem): TermEntry | undefined {
    if (entry) return entry;
    const value = this.table.get(forms[0]);
    const word = value && new DictionaryEntry(this.#storage, forms[0], value).word;
    if (word) word.forms = forms;
    return word;
  }

  /** `key` is the cursor's. */
  rowAt(cursor: SortedTableCursor, key: string): DictionaryEntry {
    return new DictionaryEntry(this.#storage, key, cursor.value());
  }

  *startingWith(prefix: string): Generator<TermEntry> {
    const cursor = this.table.cursor();
    for (let more = cursor.seek(prefix); more && cursor.key.startsWith(prefix); more = cursor.next()) {
      const { word } = this.rowAt(cursor, cursor.key);
      if (word) yield word;
    }
  }

  commonWords(prefix: string, least: number): string[] {
    const words: string[] = [];
    const rows = this.table.cursor();
    for (let more = rows.seek(prefix); more && rows.startsWith(prefix); more = rows.next())
      if (docFrequencyAt(rows) >= least) words.push(rows.key);
    return words;
  }

  nearWords(typed: string, edits: number, prefix: string): string[] {
    const words: string[] = [];
    const keys = this.table.cursor();
    forEachNearKey(keys, typed, edits, { from: prefix || FIRST_WORD, prefix }, () => words.push(keys.key));
    return words;
  }

  #row(key: string): DictionaryEntry | undefined {
    if (key === this.#lastKey) return this.#lastRow;
    const value = this.table.get(key);
    this.#lastRow = value && new DictionaryEntry(this.#storage, key, value);
    this.#lastKey = key;
    return this.#lastRow;
  }
}
