// Compares the MinHash sketches that kernels/analysis/sketch.ts makes.
import { SKETCH_BINS, SKETCH_VALUES } from "./outline-format.ts";

/**
 * Estimates the Jaccard similarity of two texts' shingles, which is 0 for empty texts. Different bins agree by chance
 * one time in 15, which adds about 0.01 for near duplicates.
 */
export function similarity(a: Uint8Array, b: Uint8Array): number {
  let used = 0;
  let same = 0;
  for (let bin = 0; bin < SKETCH_BINS; bin++) {
    const first = (a[bin >> 1] >> (4 * (bin & 1))) & SKETCH_VALUES;
    const second = (b[bin >> 1] >> (4 * (bin & 1))) & SKETCH_VALUES;
    if (first === 0 && second === 0) continue;
    used++;
    if (first === second) same++;
  }
  return used === 0 ? 0 : same / used;
}
