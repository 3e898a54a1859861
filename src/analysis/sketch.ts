// A one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's three-word shingles, at four bits per bin.
import { shingleOf } from "./shingles.ts";

const BINS = 64;
export const SKETCH_BYTES = BINS / 2;
const EMPTY = 2 ** 26;
/** A non-empty bin is stored as a value from 1 to 15. */
const VALUES = 15;

export class MinHashBuilder {
  readonly #minHashes = new Int32Array(BINS).fill(EMPTY);
  #previous = 0;
  #beforePrevious = 0;

  /** Adds the hash of the text's next word. */
  add(word: number): void {
    const shingle = shingleOf(this.#beforePrevious, this.#previous, word);
    const bin = shingle & (BINS - 1);
    if (shingle >>> 6 < this.#minHashes[bin]) this.#minHashes[bin] = shingle >>> 6;
    this.#beforePrevious = this.#previous;
    this.#previous = word;
  }

  /** Each nibble is derived from the smallest hash in its bin, or is 0 for an empty bin. */
  finish(): Uint8Array {
    const sketch = new Uint8Array(SKETCH_BYTES);
    for (let bin = 0; bin < BINS; bin++)
      if (this.#minHashes[bin] !== EMPTY) sketch[bin >> 1] |= (1 + (this.#minHashes[bin] % VALUES)) << (4 * (bin & 1));
    return sketch;
  }
}

/**
 * Estimates the Jaccard similarity of two texts' shingles, which is 0 for empty texts. Different bins agree by chance
 * one time in 15, which adds about 0.01 for near duplicates.
 */
export function similarity(a: Uint8Array, b: Uint8Array): number {
  let used = 0;
  let same = 0;
  for (let bin = 0; bin < BINS; bin++) {
    const first = (a[bin >> 1] >> (4 * (bin & 1))) & VALUES;
    const second = (b[bin >> 1] >> (4 * (bin & 1))) & VALUES;
    if (first === 0 && second === 0) continue;
    used++;
    if (first === second) same++;
  }
  return used === 0 ? 0 : same / used;
}
