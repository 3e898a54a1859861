// BM25F (Robertson, Zaragoza and Taylor, 2004): weigh a word's count in each field, add up, and saturate the sum once.
import { BODY, FIELD_COUNT, LENGTHS, markOf } from "../../index/fields.ts";
import type { Weigher } from "../../index/postings-cursor.ts";
import { TUNING } from "../tuning.ts";

export function inverseFrequency(docFrequency: number, docCount: number): number {
  return Math.log(1 + (docCount - docFrequency + 0.5) / (docFrequency + 0.5));
}

export function saturate(frequency: number): number {
  return frequency / (frequency + TUNING.saturation);
}

export function qualityFactor(quality: number): number {
  return quality / 255;
}

export function popularityFactor(popularity: number): number {
  return 1 + (TUNING.popularity * popularity) / 255;
}

/** A factor, and not a term of the sum, so that it counts the same beside a common word as beside a rare one. */
export function priorOf(quality: number, popularity: number): number {
  return qualityFactor(quality) * popularityFactor(popularity);
}

export class FieldWeigher implements Weigher {
  readonly #lengths: Uint8Array;
  readonly #averages: readonly number[];
  /** The worth of one occurrence, by field and then by length code. */
  readonly #worth = new Float64Array(FIELD_COUNT * 256);

  constructor(lengths: Uint8Array, averages: readonly number[]) {
    this.#lengths = lengths;
    this.#averages = averages;
    for (let i = 0; i < this.#worth.length; i++) this.#worth[i] = this.bound(i >> 8, 1, LENGTHS[i & 0xff]);
  }

  weigh(doc: number, count: number, marks: number): number {
    const row = doc * FIELD_COUNT;
    let frequency = 0;
    let inBody = count;
    for (let field = BODY + 1; marks !== 0 && field < FIELD_COUNT; field++) {
      const inField = markOf(marks, field);
      frequency += inField * this.#worth[(field << 8) | this.#lengths[row + field]];
      inBody -= inField;
    }
    return frequency + inBody * this.#worth[this.#lengths[row]];
  }

  // This is count / (1 - b + b * length / average), divided through by count. It rises with count and falls with ratio.
  bound(field: number, greatestCount: number, leastRatio: number): number {
    const b = TUNING.lengthEffects[field];
    return TUNING.fieldWeights[field] / ((1 - b) / greatestCount + (b * leastRatio) / this.#averages[field]);
  }
}

export const ANCHOR_WEIGHER: Weigher = {
  weigh: (_doc, count) => count * TUNING.anchorWeight,
  bound: (_field, greatestCount) => greatestCount * TUNING.anchorWeight,
};
