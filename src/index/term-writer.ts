import { ByteWriter } from "../base/bytes.ts";
import { SpanWriter } from "./blobs.ts";
import { PostingsWriter } from "./postings-writer.ts";
import { TableWriter } from "./table-writer.ts";
import { isStemTerm, stemIn } from "./terms.ts";

/**
 * Writes a dictionary with its postings. A term's value is its document frequency and the span of its postings, then
 * the forms of a stem or else the span of positions.
 */
export class TermWriter {
  /** Fill this with a term's postings, then call `endTerm`. */
  readonly postings: PostingsWriter;
  readonly #table: TableWriter;
  // Positions get blobs of their own, so that a query that needs none reads none.
  readonly #postingSpans: SpanWriter;
  readonly #positionSpans: SpanWriter;
  readonly #value = new ByteWriter();

  constructor(blobs: Uint8Array[], lengths: Uint8Array) {
    this.postings = new PostingsWriter(lengths);
    this.#table = new TableWriter(blobs);
    this.#postingSpans = new SpanWriter(blobs);
    this.#positionSpans = new SpanWriter(blobs);
  }

  /** Terms must come in rising order. One without postings is left out. */
  endTerm(term: string, forms: readonly string[]): void {
    const { postings } = this;
    if (postings.docFrequency === 0) return;
    const value = this.#value;
    value.length = 0;
    value.varint(postings.docFrequency);
    this.#postingSpans.write(value, postings.finish());
    if (isStemTerm(term)) {
      value.varint(forms.length);
      for (const form of forms) value.string(form, stemIn(term));
    } else {
      this.#positionSpans.write(value, postings.positions);
    }
    this.#table.add(term, value.buffer, value.length);
    postings.reset();
  }

  /** Returns the dictionary's root blob. */
  finish(): number {
    this.#postingSpans.finish();
    this.#positionSpans.finish();
    return this.#table.finish();
  }
}
