// src/index/terms/row-format.ts has the format. A merge reads millions of rows, so nothing here allocates for one.
import { BLOCK_SIZE } from "../../src/index/postings/format";
import { FREQUENCY_SHIFT, HAS_STEMS, IS_INLINE, IS_OWN_STEM, USUAL_LANGUAGE } from "../../src/index/terms/row-format";
import { ByteReader } from "../base/bytes";
import { EMPTY, Text, TextWriter } from "../base/text";
import { SortedTextSet } from "../base/text-set";
import { PostingsCursor } from "./postings-cursor";
import { InputBlobs, SortedTableCursor } from "./table-cursor";

/** Where a term's postings are. */
@unmanaged
export class TermEntry {
  /** It is 0 if there are none. */
  docFrequency: i32 = 0;
  isInline: bool = false;
  /** The address of the postings if they are inline, and else of their blob and offset. */
  at: usize = 0;
}

/** A cursor over the rows of a dictionary. */
@unmanaged
export class DictionaryCursor {
  readonly table: SortedTableCursor;
  readonly word: TermEntry = new TermEntry();
  /** Whether the word is its own English stem, and the only form of it. */
  isOwnStem: bool = false;
  // These are of the stem that was last read. One with no postings has those of its one form.
  readonly stem: TermEntry = new TermEntry();
  readonly forms: SortedTextSet = new SortedTextSet();
  private readonly language: TextWriter = new TextWriter();
  private readonly form: TextWriter = new TextWriter();
  private readonly english: Text = Text.of(USUAL_LANGUAGE);
  private readonly reader: ByteReader = new ByteReader(0);
  private stemsStart: usize = 0;

  constructor(
    private readonly blobs: InputBlobs,
    rootBlob: i32,
  ) {
    this.table = new SortedTableCursor(blobs, rootBlob);
  }

  get listsStems(): bool {
    return this.stemsStart < this.word.at;
  }

  /** To be called when the table has moved. */
  readRow(): void {
    const reader = this.reader;
    reader.at = this.table.valueStart;
    const head = reader.varint();
    const stemsSize = head & HAS_STEMS ? reader.varint() : 0;
    this.isOwnStem = (head & IS_OWN_STEM) !== 0;
    this.stemsStart = reader.at;
    this.word.docFrequency = head >>> FREQUENCY_SHIFT;
    this.word.isInline = (head & IS_INLINE) !== 0;
    this.word.at = reader.at + stemsSize;
  }

  /** Moves to a word's row, and says whether the word is there. */
  findWord(word: Text): bool {
    if (!this.table.find(word)) return false;
    this.readRow();
    return this.word.docFrequency > 0;
  }

  addLanguagesTo(languages: SortedTextSet): void {
    if (this.isOwnStem) languages.add(this.english);
    for (this.reader.at = this.stemsStart; this.reader.at < this.word.at; ) languages.add(this.readStem());
  }

  /** Reads the key's stem in this language, if it has one. */
  findStem(language: Text): bool {
    if (this.isOwnStem && this.word.docFrequency > 0 && language.equals(this.english)) {
      this.forms.size = this.stem.docFrequency = 0;
      this.forms.add(this.table.key);
      return true;
    }
    for (this.reader.at = this.stemsStart; this.reader.at < this.word.at; )
      if (this.readStem().equals(language)) return true;
    return false;
  }

  open(cursor: PostingsCursor, entry: TermEntry, withPositions: bool): void {
    this.reader.at = entry.at;
    const start = entry.isInline ? entry.at : this.readReference();
    cursor.open(start, entry.docFrequency, withPositions && entry.docFrequency > BLOCK_SIZE ? this.readReference() : 0);
  }

  private readReference(): usize {
    return this.blobs.get(this.reader.varint()).start + this.reader.varint();
  }

  /** Returns its language. */
  private readStem(): Text {
    const reader = this.reader;
    const formsHead = reader.varint();
    if (formsHead & 1) reader.string(this.language, EMPTY);
    this.forms.size = 0;
    for (let left = formsHead >> 1; left > 0; left--) {
      reader.string(this.form, this.table.key);
      this.forms.add(this.form.view());
    }
    const head = reader.varint();
    const inlineSize = head & 1 ? reader.varint() : 0;
    this.stem.docFrequency = head >>> 1;
    this.stem.isInline = inlineSize > 0;
    this.stem.at = reader.at;
    reader.at += inlineSize;
    if (head > 0 && inlineSize === 0) for (let left = 2; left > 0; left--) reader.varint();
    return formsHead & 1 ? this.language.view() : this.english;
  }
}
