// What scoring needs of each document of the segment in hand.
import { FIELD_COUNT } from "../../src/index/field-format";
import { PRIOR_RUN_BITS } from "../../src/search/scoring/window-layout";

/** For each document, a length code for each field. */
export let lengths: usize = 0;
/** By field and length code, a float64 for what an occurrence is worth. */
export let worths: usize = 0;
/** For each document, a float32 that is no less than the worth of an occurrence in its body. */
export let bodyWorths: usize = 0;
/** A float32 for each document, and one for the greatest in each run of documents. */
export let priors: usize = 0;
let priorCeilings: usize = 0;
/** A bit for each document. */
let deleted: usize = 0;
/** BM25's k1. */
export let saturation: f64 = 0;

/** Makes up for the rounding of a float32, and of its product with a count. */
export const ROUNDING_MARGIN: f64 = 1.000001;

export function openSegment(
  ownLengths: usize,
  ownWorths: usize,
  ownBodyWorths: usize,
  ownPriors: usize,
  ownPriorCeilings: usize,
  ownDeleted: usize,
  ownSaturation: f64,
): void {
  lengths = ownLengths;
  worths = ownWorths;
  bodyWorths = ownBodyWorths;
  priors = ownPriors;
  priorCeilings = ownPriorCeilings;
  deleted = ownDeleted;
  saturation = ownSaturation;
}

/** Fills the two columns that follow from the others. */
export function deriveColumns(docCount: i32): void {
  memory.fill(priorCeilings, 0, 4 * ((docCount >> PRIOR_RUN_BITS) + 1));
  for (let doc = 0; doc < docCount; doc++) {
    const worth = load<f64>(worths + 8 * i32(load<u8>(lengths + FIELD_COUNT * doc)));
    store<f32>(bodyWorths + 4 * doc, f32(worth * ROUNDING_MARGIN));
    const ceiling = priorCeilings + 4 * (doc >> PRIOR_RUN_BITS);
    store<i32>(ceiling, max(load<i32>(ceiling), load<i32>(priors + 4 * doc)));
  }
}

/** No document in `[from, to]` has a greater prior. It is never 0. */
export function greatestPrior(from: i32, to: i32): f64 {
  // Floats that are not negative compare as their bits do, and sooner.
  let greatest = reinterpret<i32>(f32.MIN_NORMAL_VALUE);
  for (let run = from >> PRIOR_RUN_BITS; run <= to >> PRIOR_RUN_BITS; run++)
    greatest = max(greatest, load<i32>(priorCeilings + 4 * run));
  return reinterpret<f32>(greatest);
}

/** 1 or 0. */
export function isLive(doc: i32): i32 {
  return ~(i32(load<u8>(deleted + (doc >> 3))) >> (doc & 7)) & 1;
}
