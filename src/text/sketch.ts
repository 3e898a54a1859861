// A one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's three-word runs, at one byte a bin.
import { shingleOf } from "./shingles.ts";

export const SKETCH_BYTES = 64;
const EMPTY = 2 ** 26;

export class Sketcher {
  readonly #least = new Int32Array(SKETCH_BYTES).fill(EMPTY);
  #previous = 0;
  #beforePrevious = 0;

  /** Takes a hash of each word in turn. */
  add(word: number): void {
    const shingle = shingleOf(this.#beforePrevious, this.#previous, word);
    const bin = shingle & (SKETCH_BYTES - 1);
    if (shingle >>> 6 < this.#least[bin]) this.#least[bin] = shingle >>> 6;
    this.#beforePrevious = this.#previous;
    this.#previous = word;
  }

  /** Each byte stands for the least hash that fell in its bin; 0 is an empty bin. */
  finish(): Uint8Array {
    const sketch = new Uint8Array(SKETCH_BYTES);
    for (const [bin, value] of this.#least.entries()) sketch[bin] = value === EMPTY ? 0 : 1 + (value % 255);
    return sketch;
  }
}

/** An estimate of the share of three-word runs that two texts have in common. Empty texts have none. */
export function similarity(a: Uint8Array, b: Uint8Array): number {
  let used = 0;
  let same = 0;
  for (let bin = 0; bin < SKETCH_BYTES; bin++) {
    if (a[bin] === 0 && b[bin] === 0) continue;
    used++;
    if (a[bin] === b[bin]) same++;
  }
  return used === 0 ? 0 : same / used;
}
