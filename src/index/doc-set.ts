import { END } from "./postings/format.ts";

/** A set of a segment's documents, at one bit each. */
export class DocSet {
  readonly bits: Uint8Array;

  constructor(docCount: number, bits?: Uint8Array | null) {
    this.bits = new Uint8Array(Math.ceil(docCount / 8));
    if (bits) this.bits.set(bits);
  }

  has(doc: number): boolean {
    return (this.bits[doc >> 3] & (1 << (doc & 7))) !== 0;
  }

  add(doc: number): void {
    this.bits[doc >> 3] |= 1 << (doc & 7);
  }

  /** The least member at or after `from`, or `END`. */
  firstFrom(from: number): number {
    const { bits } = this;
    let at = from >> 3;
    if (at >= bits.length) return END;
    let byte = bits[at] & (0xff << (from & 7));
    while (byte === 0) {
      if (++at === bits.length) return END;
      byte = bits[at];
    }
    return at * 8 + 31 - Math.clz32(byte & -byte);
  }

  count(): number {
    let count = 0;
    for (let byte of this.bits) for (; byte !== 0; byte &= byte - 1) count++;
    return count;
  }
}
