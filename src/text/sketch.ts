// A one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's three-word runs, at one byte a bin.
import { hashWords } from "./shingles.ts";

export const SKETCH_BYTES = 64;

/** Each byte stands for the least hash that fell in its bin; 0 is an empty bin. */
export function sketchOf(texts: Iterable<string>): Uint8Array {
  const least = new Int32Array(SKETCH_BYTES).fill(-1);
  hashWords(texts, false, (_, shingle) => {
    const bin = shingle % SKETCH_BYTES;
    const value = shingle >>> 6;
    if (least[bin] < 0 || value < least[bin]) least[bin] = value;
  });
  return Uint8Array.from(least, (value) => (value < 0 ? 0 : 1 + (value % 255)));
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
