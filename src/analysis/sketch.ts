// A one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's three-word runs, at four bits a bin.
import { shingleOf } from "./shingles.ts";

const BINS = 64;
export const SKETCH_BYTES = BINS / 2;
const EMPTY = 2 ** 26;
/** A bin that is not empty has one of so many values. */
const VALUES = 15;

export class Sketcher {
  readonly #least = new Int32Array(BINS).fill(EMPTY);
  #previous = 0;
  #beforePrevious = 0;

  /** Takes a hash of each word in turn. */
  add(word: number): void {
    const shingle = shingleOf(this.#beforePrevious, this.#previous, word);
    const bin = shingle & (BINS - 1);
    if (shingle >>> 6 < this.#least[bin]) this.#least[bin] = shingle >>> 6;
    this.#beforePrevious = this.#previous;
    this.#previous = word;
  }

  /** Each half of a byte stands for the least hash that fell in its bin; 0 is an empty bin. */
  finish(): Uint8Array {
    const sketch = new Uint8Array(SKETCH_BYTES);
    for (let bin = 0; bin < BINS; bin++)
      if (this.#least[bin] !== EMPTY) sketch[bin >> 1] |= (1 + (this.#least[bin] % VALUES)) << (4 * (bin & 1));
    return sketch;
  }
}

/**
 * An estimate of the share of three-word runs that two texts have in common. Empty texts have none. Bins that differ
 * agree by chance one time in 15, which adds about 0.01 for near copies.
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
