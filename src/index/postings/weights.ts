import { lowestOne } from "../../base/bytes.ts";
import { BODY, FIELD_COUNT } from "../field-format.ts";
import { LENGTHS } from "../fields.ts";

/** By field, what an occurrence is worth, and BM25's b: how much a long field dilutes it. */
export interface FieldWeights {
  fieldWeights: readonly number[];
  lengthEffects: readonly number[];
}

export interface Weighting extends FieldWeights {
  /** The average length of each field. */
  averages: readonly number[];
}

/** Weighs a posting by its count alone. */
export const BY_COUNT: Weighting = {
  fieldWeights: new Array<number>(FIELD_COUNT).fill(1),
  lengthEffects: new Array<number>(FIELD_COUNT).fill(0),
  averages: new Array<number>(FIELD_COUNT).fill(1),
};

export function weightingOf(
  { fieldWeights, lengthEffects }: FieldWeights,
  totals: readonly number[],
  docCount: number,
): Weighting {
  return { fieldWeights, lengthEffects, averages: totals.map((total) => Math.max(1, total / Math.max(1, docCount))) };
}

function worthOf({ fieldWeights, lengthEffects, averages }: Weighting, field: number, length: number): number {
  return fieldWeights[field] / (1 - lengthEffects[field] + (lengthEffects[field] * length) / averages[field]);
}

/**
 * The most times that a posting can outweigh, under `actual`, its weight under `written`. The ratio of two worths only
 * rises or only falls with the length, so it is greatest at one end. `longest` has each field's greatest length.
 */
export function greatestRatio(actual: Weighting, written: Weighting, longest: readonly number[]): number {
  const ratioAt = (field: number, length: number): number =>
    worthOf(actual, field, length) / worthOf(written, field, length);
  // What exceeds a mark counts as body, also in a document that has none.
  return Math.max(
    ratioAt(BODY, 0),
    ...longest.flatMap((length, field) => (length > 0 ? [ratioAt(field, 1), ratioAt(field, length)] : [])),
  );
}

/** Turns a posting's counts into BM25F's one weighted frequency. */
export class Bm25fFieldWeigher {
  /** A block's stored bound times this is safe for this weigher. */
  readonly boundFactor: number;
  /** The length code of each field of each document. */
  readonly lengths: Uint8Array;
  /** The worth of one occurrence, by field and then by length code. */
  readonly worth = new Float64Array(FIELD_COUNT * 256);

  constructor(lengths: Uint8Array, weighting: Weighting, boundFactor = 1) {
    this.lengths = lengths;
    this.boundFactor = boundFactor;
    for (let i = 0; i < this.worth.length; i++) this.worth[i] = worthOf(weighting, i >> 8, LENGTHS[i & 0xff]);
  }

  /** Each bit of the marks moves some occurrences from the body to its field. Most marks have one bit, or none. */
  weigh(doc: number, count: number, marks: number): number {
    const row = doc * FIELD_COUNT;
    let inFields = 0;
    let inBody = count;
    for (let bits = marks; bits !== 0; bits &= bits - 1) {
      const bit = lowestOne(bits);
      const field = 1 + (bit & 3);
      const moved = 1 << (bit >> 2);
      inFields += moved * this.worth[(field << 8) | this.lengths[row + field]];
      inBody -= moved;
    }
    return inFields + inBody * this.worth[this.lengths[row]];
  }
}
