// src/index/terms/row-format.ts has the format.
import { BLOCK_SIZE } from "../../src/index/postings/format";
import {
  FIRST_WORD,
  FREQUENCY_SHIFT,
  HAS_STEMS,
  IS_INLINE,
  IS_OWN_STEM,
  USUAL_LANGUAGE,
} from "../../src/index/terms/row-format";
import { isSign } from "../analysis/tokenize";
import { COLON, DOT } from "../base/ascii";
import { ByteWriter } from "../base/bytes";
import { EMPTY, Text } from "../base/text";
import { SortedTextSet } from "../base/text-set";
import { BlobPacker } from "./blobs";
import { PostingsWriter } from "./postings-writer";
import { SortedTableWriter } from "./table-writer";

const MAX_INLINE_BYTES = 120;

export function isWord(term: Text): bool {
  return term.at(0) >= FIRST_WORD.charCodeAt(0);
}

/** As `hasPositions` in src/index/terms/format.ts. */
export function hasPositions(term: Text): bool {
  return isWord(term) && (isSign(term[0]) || min(term.find(DOT), term.find(COLON)) === term.length);
}

/** Writes a dictionary with its postings, a key at a time: first the key's stems, and then the word or keyword itself. */
@unmanaged
export class TermDictionaryWriter {
  private readonly table: SortedTableWriter = new SortedTableWriter();
  // A common word's positions get blobs of their own, so that a query that needs none reads none.
  private readonly postingRuns: BlobPacker = new BlobPacker();
  private readonly positionRuns: BlobPacker = new BlobPacker();
  private readonly value: ByteWriter = new ByteWriter();
  private readonly stems: ByteWriter = new ByteWriter();
  private isOwnStem: bool = false;

  /** Fill `postings` with a term's, then call `endStem` or `endKey`. */
  constructor(readonly postings: PostingsWriter) {}

  /** One without postings is left out. */
  endStem(key: Text, language: Text, forms: SortedTextSet): void {
    if (this.postings.docFrequency === 0) return;
    const encoded = this.postings.finish();
    const isInline = this.fitsInline(encoded);
    this.startStem(language, forms.size);
    for (let i = 0; i < forms.size; i++) this.stems.string(forms[i], key);
    this.stems.varint(this.postings.docFrequency * 2 + i32(isInline));
    if (isInline) this.stems.varint(encoded.length);
    this.place(this.stems, encoded, isInline);
  }

  /** In place of `endStem`, for a stem whose postings are those of `form`. */
  addAlias(key: Text, language: Text, form: Text): void {
    if (language.is(USUAL_LANGUAGE) && form.equals(key)) {
      this.isOwnStem = true;
      return;
    }
    this.startStem(language, 1);
    this.stems.string(form, key);
    this.stems.varint(0);
  }

  /** Keys must come in rising order. One with neither postings nor stems is left out. */
  endKey(key: Text): void {
    const docFrequency = this.postings.docFrequency;
    const value = this.value;
    const stems = this.stems;
    const encoded = docFrequency > 0 ? this.postings.finish() : null;
    const isInline = encoded !== null && this.fitsInline(encoded);
    const flags = (isInline ? IS_INLINE : 0) | (stems.length > 0 ? HAS_STEMS : 0) | (this.isOwnStem ? IS_OWN_STEM : 0);
    value.varint((docFrequency << FREQUENCY_SHIFT) | flags);
    if (stems.length > 0) value.varint(stems.length);
    value.append(stems);
    if (encoded) this.place(value, encoded, isInline);
    if (encoded || stems.length > 0) this.table.add(key, value.data, value.length);
    value.length = stems.length = 0;
    this.isOwnStem = false;
  }

  /** Returns the dictionary's root blob. */
  finish(): i32 {
    this.postingRuns.finish();
    this.positionRuns.finish();
    return this.table.finish();
  }

  private fitsInline(encoded: ByteWriter): bool {
    return encoded.length <= MAX_INLINE_BYTES && this.postings.docFrequency <= BLOCK_SIZE;
  }

  private startStem(language: Text, formCount: i32): void {
    const isNamed = !language.is(USUAL_LANGUAGE);
    this.stems.varint(formCount * 2 + i32(isNamed));
    if (isNamed) this.stems.string(language, EMPTY);
  }

  private place(out: ByteWriter, encoded: ByteWriter, isInline: bool): void {
    if (isInline) out.append(encoded);
    else this.postingRuns.write(out, encoded);
    const positions = this.postings.positions.bytes;
    if (this.postings.docFrequency > BLOCK_SIZE && positions.length > 0) this.positionRuns.write(out, positions);
    this.postings.reset();
  }
}
