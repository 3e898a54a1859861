import { ByteWriter } from "../../base/bytes.ts";
import { BlobPacker } from "../blobs.ts";
import { BLOCK_SIZE } from "../postings/format.ts";
import type { Bm25fFieldWeigher } from "../postings/weights.ts";
import { PostingsWriter } from "../postings/writer.ts";
import { SortedTableWriter } from "../table/writer.ts";
import { FREQUENCY_SHIFT, HAS_STEMS, IS_INLINE, IS_OWN_STEM, USUAL_LANGUAGE } from "./format.ts";

const MAX_INLINE_BYTES = 120;

/** Writes a dictionary with its postings, a key at a time: first the key's stems, and then the word or keyword itself. */
export class TermDictionaryWriter {
  /** Fill this with a term's postings, then call `endStem` or `endKey`. */
  readonly postings: PostingsWriter;
  readonly #table: SortedTableWriter;
  // A common word's positions get blobs of their own, so that a query that needs none reads none.
  readonly #postingSpans: BlobPacker;
  readonly #positionSpans: BlobPacker;
  readonly #value = new ByteWriter();
  readonly #stems = new ByteWriter();
  #isOwnStem = false;

  constructor(blobs: Uint8Array[], weigher: Bm25fFieldWeigher) {
    this.postings = new PostingsWriter(weigher);
    this.#table = new SortedTableWriter(blobs);
    this.#postingSpans = new BlobPacker(blobs);
    this.#positionSpans = new BlobPacker(blobs);
  }

  /** One without postings is left out. */
  endStem(key: string, language: string, forms: readonly string[]): void {
    const { postings } = this;
    if (postings.docFrequency === 0) return;
    const encoded = postings.finish();
    const isInline = this.#fitsInline(encoded);
    this.#startStem(key, language, forms, postings.docFrequency * 2 + Number(isInline));
    if (isInline) this.#stems.varint(encoded.length);
    this.#place(this.#stems, encoded, isInline);
  }

  /** In place of `endStem`, for a stem whose postings are those of `form`. */
  addAlias(key: string, language: string, form: string): void {
    if (language === USUAL_LANGUAGE && form === key) this.#isOwnStem = true;
    else this.#startStem(key, language, [form], 0);
  }

  /** Keys must come in rising order. One with neither postings nor stems is left out. */
  endKey(key: string): void {
    const { docFrequency } = this.postings;
    const value = this.#value;
    const stems = this.#stems;
    const encoded = docFrequency > 0 ? this.postings.finish() : null;
    const isInline = encoded !== null && this.#fitsInline(encoded);
    const flags = (isInline ? IS_INLINE : 0) | (stems.length > 0 ? HAS_STEMS : 0) | (this.#isOwnStem ? IS_OWN_STEM : 0);
    value.varint((docFrequency << FREQUENCY_SHIFT) | flags);
    if (stems.length > 0) value.varint(stems.length);
    value.bytes(stems.buffer, 0, stems.length);
    if (encoded) this.#place(value, encoded, isInline);
    if (encoded || stems.length > 0) this.#table.add(key, value.buffer, value.length);
    value.length = stems.length = 0;
    this.#isOwnStem = false;
  }

  /** Returns the dictionary's root blob. */
  finish(): number {
    this.#postingSpans.finish();
    this.#positionSpans.finish();
    return this.#table.finish();
  }

  #fitsInline(encoded: ByteWriter): boolean {
    return encoded.length <= MAX_INLINE_BYTES && this.postings.docFrequency <= BLOCK_SIZE;
  }

  #startStem(key: string, language: string, forms: readonly string[], head: number): void {
    const stems = this.#stems;
    stems.varint(forms.length * 2 + Number(language !== USUAL_LANGUAGE));
    if (language !== USUAL_LANGUAGE) stems.string(language);
    for (const form of forms) stems.string(form, key);
    stems.varint(head);
  }

  #place(out: ByteWriter, encoded: ByteWriter, isInline: boolean): void {
    const { postings } = this;
    if (isInline) out.bytes(encoded.buffer, 0, encoded.length);
    else this.#postingSpans.write(out, encoded);
    const positions = postings.positions.bytes;
    if (postings.docFrequency > BLOCK_SIZE && positions.length > 0) this.#positionSpans.write(out, positions);
    postings.reset();
  }
}
