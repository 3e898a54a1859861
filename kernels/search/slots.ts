// The state of a window of documents. Slot `i` is for the window's document `i`. `load(at, ARRAY)` and
// `store(at, value, ARRAY)` take `at` in bytes. To append to a list without a branch, an entry is written past its end,
// and the length then grows by 1 or 0.
import { MAX_WINDOW } from "../../src/search/scoring/window-layout";
import { isLive, priors } from "./columns";

/** A byte of these flags for each slot. */
export const FLAGS = memory.data(MAX_WINDOW + 16, 16);
/** It is still in the running. This is 1, so that it can be added to a count. */
export const IS_CANDIDATE = 1;
/** It has the word in hand. */
export const IS_FOUND = 2;
/** It has a clause that makes it a match. */
const HAS_ITEM = 4;

/** A float64 for each slot, which is 0 unless the slot is a candidate. */
export const SCORES = memory.data(8 * MAX_WINDOW, 16);
/** The candidates' slots as uint16, in no order. */
export const CANDIDATES = memory.data(2 * MAX_WINDOW + 2, 16);
export let candidateCount = 0;
/** Of the last `collect`. */
let matchCount = 0;

export let firstDoc = 0;
export let lastDoc = 0;

export function openWindow(from: i32, to: i32): void {
  firstDoc = from;
  lastDoc = to;
}

function priorOf(slot: i32): f64 {
  return load<f32>(priors + 4 * (firstDoc + slot));
}

export function flagsOf(slot: i32): i32 {
  return load<u8>(slot, FLAGS);
}

/** Whether a slot from `first` to `last` has the flag. It may also look at a few after them. */
export function isAnyFlagged(flag: i32, first: i32, last: i32): bool {
  const mask = i8x16.splat(i8(flag));
  for (let slot = first; slot <= last; slot += 16)
    if (v128.any_true(v128.and(v128.load(slot, FLAGS), mask))) return true;
  return false;
}

export function flagsOnAdmission(isItem: bool): i32 {
  return isItem ? IS_CANDIDATE | HAS_ITEM : IS_CANDIDATE;
}

/**
 * If `isKept` is 1, it adds to a slot's score and flags. Either way the slot is no longer found. `count` is that of the
 * candidates, and it returns the new one.
 */
export function admit(slot: i32, score: f64, isKept: i32, newFlags: i32, count: i32): i32 {
  const flags = flagsOf(slot);
  const raised = newFlags & -isKept & ~flags;
  store<f64>(8 * slot, load<f64>(8 * slot, SCORES) + score * isKept, SCORES);
  store<u8>(slot, (flags & ~IS_FOUND) | raised, FLAGS);
  store<u16>(2 * count, slot, CANDIDATES);
  return count + (raised & IS_CANDIDATE);
}

export function setCandidateCount(count: i32): void {
  candidateCount = count;
}

export function add(slot: i32, score: f64, isItem: bool): void {
  candidateCount = admit(slot, score, 1, flagsOnAdmission(isItem), candidateCount);
}

/** The slot stays on the list until the next `sift` or `collect`. */
export function drop(slot: i32): void {
  store<u8>(slot, 0, FLAGS);
}

/** Keeps the candidates that have the flag, and that could reach `threshold` with `others` more. */
export function keepCandidates(flag: i32, others: f64, threshold: f64): void {
  let kept = 0;
  for (let i = 0, count = candidateCount; i < count; i++) {
    const slot = i32(load<u16>(2 * i, CANDIDATES));
    const flags = flagsOf(slot);
    const score = load<f64>(8 * slot, SCORES);
    const isKept = i32((flags & flag) !== 0) & i32((score + others) * priorOf(slot) >= threshold);
    store<u8>(slot, flags & -isKept, FLAGS);
    store<f64>(8 * slot, keptIf(score, isKept), SCORES);
    store<u16>(2 * kept, slot, CANDIDATES);
    kept += isKept;
  }
  candidateCount = kept;
}

/** Keeps the candidates that could reach `threshold` with `others` more, and says how many they are. */
export function sift(others: f64, threshold: f64): i32 {
  keepCandidates(IS_CANDIDATE, others, threshold);
  return candidateCount;
}

/** Puts the candidates in rising order, and says how many they are. It must follow a `sift`. */
export function sortCandidates(): i32 {
  const mask = i8x16.splat(i8(IS_CANDIDATE));
  for (let first = 0, count = 0; count < candidateCount; first += 16) {
    let bits = i8x16.bitmask(i8x16.eq(v128.and(v128.load(first, FLAGS), mask), mask));
    for (; bits !== 0; bits &= bits - 1) store<u16>(2 * count++, first + ctz(bits), CANDIDATES);
  }
  return candidateCount;
}

/** The matches that `collect` has found competitive: a float64 for each score, and an int32 for each document. */
export const HIT_SCORES = memory.data(8 * MAX_WINDOW + 8, 16);
export const HIT_DOCS = memory.data(4 * MAX_WINDOW + 4, 16);

/** Empties the window. It lists the matches that score at least `least`, and says how many those are. */
export function collect(least: f64): i32 {
  let matches = 0;
  let hits = 0;
  for (let i = 0, count = candidateCount; i < count; i++) {
    const slot = i32(load<u16>(2 * i, CANDIDATES));
    const score = load<f64>(8 * slot, SCORES) * priorOf(slot);
    const isMatch = i32((flagsOf(slot) & HAS_ITEM) !== 0) & isLive(firstDoc + slot);
    store<u8>(slot, 0, FLAGS);
    store<f64>(8 * slot, 0, SCORES);
    store<f64>(8 * hits, score, HIT_SCORES);
    store<i32>(4 * hits, firstDoc + slot, HIT_DOCS);
    matches += isMatch;
    hits += isMatch & i32(score >= least);
  }
  candidateCount = 0;
  matchCount = matches;
  return hits;
}

/** How many matches the last `collect` met, competitive or not. */
export function countMatches(): i32 {
  return matchCount;
}

/** `value` if `isKept` is 1, and 0 if that is 0. */
function keptIf(value: f64, isKept: i32): f64 {
  return reinterpret<f64>(reinterpret<i64>(value) & -i64(isKept));
}
