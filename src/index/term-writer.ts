import { ByteWriter } from "../base/bytes.ts";
import { SpanWriter } from "./blobs.ts";
import { BLOCK_SIZE } from "./postings-format.ts";
import { PostingsWriter } from "./postings-writer.ts";
import { TableWriter } from "./table-writer.ts";
import { isStemTerm, stemIn } from "./terms.ts";
import type { Weigher } from "./weigher.ts";

const MAX_INLINE_BYTES = 48;

/**
 * Writes a dictionary with its postings. A term's value is
 *
 *     document frequency * 2, plus 1 if the postings are inline    (count of forms, form*) for a stem
 *     the postings, or else their blob and offset, and those of any positions that lie apart
 *
 * A stem with the very postings of its one form has a frequency of 0, and nothing after that form.
 */
export class TermWriter {
  /** Fill this with a term's postings, then call `endTerm`. */
  readonly postings: PostingsWriter;
  readonly #table: TableWriter;
  // A common word's positions get blobs of their own, so that a query that needs none reads none.
  readonly #postingSpans: SpanWriter;
  readonly #positionSpans: SpanWriter;
  readonly #value = new ByteWriter();

  constructor(blobs: Uint8Array[], weigher: Weigher) {
    this.postings = new PostingsWriter(weigher);
    this.#table = new TableWriter(blobs);
    this.#postingSpans = new SpanWriter(blobs);
    this.#positionSpans = new SpanWriter(blobs);
  }

  /** Terms must come in rising order. One without postings is left out. */
  endTerm(term: string, forms: readonly string[]): void {
    const { postings } = this;
    if (postings.docFrequency === 0) return;
    const encoded = postings.finish();
    const isInline = encoded.length <= MAX_INLINE_BYTES && postings.docFrequency <= BLOCK_SIZE;
    const value = this.#startValue(term, postings.docFrequency * 2 + Number(isInline), forms);
    if (isInline) value.bytes(encoded.buffer, 0, encoded.length);
    else this.#postingSpans.write(value, encoded);
    const positions = postings.positions.bytes;
    if (postings.docFrequency > BLOCK_SIZE && positions.length > 0) this.#positionSpans.write(value, positions);
    this.#table.add(term, value.buffer, value.length);
    postings.reset();
  }

  /** In place of `endTerm`, for a stem whose postings are those of `form`. */
  addAlias(stem: string, form: string): void {
    const value = this.#startValue(stem, 0, [form]);
    this.#table.add(stem, value.buffer, value.length);
  }

  /** Returns the dictionary's root blob. */
  finish(): number {
    this.#postingSpans.finish();
    this.#positionSpans.finish();
    return this.#table.finish();
  }

  #startValue(term: string, head: number, forms: readonly string[]): ByteWriter {
    const value = this.#value;
    value.length = 0;
    value.varint(head);
    if (!isStemTerm(term)) return value;
    value.varint(forms.length);
    for (const form of forms) value.string(form, stemIn(term));
    return value;
  }
}
