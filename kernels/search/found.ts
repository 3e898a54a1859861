// The slots in which the word in hand has been found, and what it earns there. The arithmetic is that of
// src/search/scoring/bm25f.ts, step for step, so that a score does not depend on which side worked it out.
import { MAX_WINDOW } from "../../src/search/scoring/window-layout";
import { priors, saturation } from "./columns";
import {
  admit,
  candidateCount,
  FLAGS,
  firstDoc,
  flagsOf,
  flagsOnAdmission,
  IS_FOUND,
  keepCandidates,
  setCandidateCount,
} from "./slots";
import { greater, Term } from "./term";

const ROUNDER: f64 = 65536;

/** A list of the slots as uint16, and for each slot on it its place there. */
const SLOTS = memory.data(2 * MAX_WINDOW, 16);
const PLACES = memory.data(2 * MAX_WINDOW, 16);
export let foundCount = 0;
/** A float64 for each place: the frequencies in the content and in anchor text, and the score. Unused ones are 0. */
const IN_CONTENT = memory.data(8 * MAX_WINDOW, 16);
const IN_ANCHORS = memory.data(8 * MAX_WINDOW, 16);
const EARNED = memory.data(8 * MAX_WINDOW, 16);

/**
 * Notes some postings of the term's decoded block. `indexes` has a byte for each. A word's terms may overlap, as two stems
 * of it do, so the greatest of their frequencies counts.
 */
export function notePostings(term: Term, indexes: usize, count: i32): void {
  if (term.isInAnchors) inline.always(noteIn(IN_ANCHORS, term, indexes, count));
  else inline.always(noteIn(IN_CONTENT, term, indexes, count));
}

function noteIn(frequencies: usize, term: Term, indexes: usize, count: i32): void {
  const first = firstDoc;
  let found = foundCount;
  for (let at = indexes, end = indexes + count; at < end; at++) {
    const index = i32(load<u8>(at));
    const slot = term.docAt(index) - first;
    const frequency = frequencies === IN_ANCHORS ? term.anchorFrequencyAt(index) : term.contentFrequencyAt(index);
    const flags = flagsOf(slot);
    if (flags & IS_FOUND) {
      const known = frequencies + 8 * i32(load<u16>(2 * slot, PLACES));
      store<f64>(known, greater(load<f64>(known), frequency));
    } else {
      store<u8>(slot, flags | IS_FOUND, FLAGS);
      store<u16>(2 * slot, found, PLACES);
      store<u16>(2 * found, slot, SLOTS);
      store<f64>(frequencies + 8 * found++, frequency);
    }
  }
  foundCount = found;
}

/**
 * Turns the frequencies into scores, two at a time. Another word of the same choice may be found after it, and a slot
 * then keeps the better of its scores.
 */
export function scoreFound(weight: f64, floor: f64): void {
  const zeros = f64x2.splat(0);
  const rounders = f64x2.splat(ROUNDER);
  const weights = f64x2.splat(weight);
  const floors = f64x2.splat(floor);
  const saturations = f64x2.splat(saturation);
  for (let at = 0, end = 8 * foundCount; at < end; at += 16) {
    const frequencies = f64x2.add(v128.load(at, IN_CONTENT), v128.load(at, IN_ANCHORS));
    const exact = f64x2.add(floors, f64x2.div(f64x2.mul(weights, frequencies), f64x2.add(frequencies, saturations)));
    const scores = v128.and(f64x2.sub(f64x2.add(exact, rounders), rounders), f64x2.gt(frequencies, zeros));
    v128.store(at, f64x2.pmax(scores, v128.load(at, EARNED)), EARNED);
    v128.store(at, zeros, IN_CONTENT);
    v128.store(at, zeros, IN_ANCHORS);
  }
}

/**
 * Adds its score to each found slot that could reach `threshold` with `others` more, and forgets the word. If it
 * `isRequired`, a slot that lacks it is out of the running.
 */
export function addFound(others: f64, threshold: f64, isItem: bool, isRequired: bool): void {
  if (isRequired) keepCandidates(IS_FOUND, 0, 0);
  const windowPriors = priors + 4 * firstDoc;
  const newFlags = flagsOnAdmission(isItem);
  let candidates = candidateCount;
  for (let place = 0, count = foundCount; place < count; place++) {
    const slot = i32(load<u16>(2 * place, SLOTS));
    const score = load<f64>(8 * place, EARNED);
    const isKept = i32((score + others) * load<f32>(windowPriors + 4 * slot) >= threshold);
    store<i64>(8 * place, 0, EARNED);
    candidates = inline.always(admit(slot, score, isKept, newFlags, candidates));
  }
  setCandidateCount(candidates);
  foundCount = 0;
}
