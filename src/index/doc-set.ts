import { countOnes, lowestOne } from "../base/bytes.ts";
import { END } from "./postings/format.ts";

/** A set of a segment's documents, at one bit each. */
export class DocSet {
  readonly docCount: number;
  readonly words: Int32Array;
  /** The same memory, as it is stored. */
  readonly bits: Uint8Array;

  constructor(docCount: number, bits?: Uint8Array | null) {
    this.docCount = docCount;
    this.words = new Int32Array(Math.ceil(docCount / 32));
    this.bits = new Uint8Array(this.words.buffer, 0, Math.ceil(docCount / 8));
    if (bits) this.bits.set(bits);
  }

  has(doc: number): boolean {
    return (this.words[doc >> 5] & (1 << doc)) !== 0;
  }

  add(doc: number): void {
    this.words[doc >> 5] |= 1 << doc;
  }

  delete(doc: number): void {
    this.words[doc >> 5] &= ~(1 << doc);
  }

  addAll(other: DocSet): void {
    for (let i = 0; i < this.words.length; i++) this.words[i] |= other.words[i];
  }

  intersect(other: DocSet): void {
    for (let i = 0; i < this.words.length; i++) this.words[i] &= other.words[i];
  }

  subtract(other: DocSet): void {
    for (let i = 0; i < this.words.length; i++) this.words[i] &= ~other.words[i];
  }

  /** The least member at or after `from`, or `END`. */
  firstFrom(from: number): number {
    const { words } = this;
    let at = from >> 5;
    if (at >= words.length) return END;
    let word = words[at] & (-1 << from);
    while (word === 0) {
      if (++at === words.length) return END;
      word = words[at];
    }
    return at * 32 + lowestOne(word);
  }

  /** How many members there are from `start` up to `end`. */
  count(start = 0, end = this.docCount): number {
    if (start >= end) return 0;
    const { words } = this;
    const last = (end - 1) >> 5;
    let count = 0;
    let word = words[start >> 5] & (-1 << start);
    for (let at = start >> 5; at < last; word = words[++at]) count += countOnes(word);
    return count + countOnes(word & (-1 >>> -end));
  }
}
