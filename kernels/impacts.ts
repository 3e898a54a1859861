// The kernel that adds up quantised impacts. src/search/scoring/impact-cache.ts is its host.
import { IMPACT_RUN, MAX_SUMMED_WORDS, RUN_MAXIMA_BYTES } from "../src/search/scoring/impact-layout";

/** The host has the memory from here on. */
export const FREE = __heap_base;

/** For each word, the address of its impacts and their factor, as int32. */
const WORDS = memory.data(8 * MAX_SUMMED_WORDS, 8);
let wordsEnd = WORDS;
/** An int16 for each document of the run in hand. */
const SUMS = memory.data(2 * IMPACT_RUN, 16);
/** For each run, the greatest sum in each of its groups. */
let maxima: usize = 0;
let runCount = 0;

export function startSums(ownMaxima: usize, ownRunCount: i32): void {
  wordsEnd = WORDS;
  maxima = ownMaxima;
  runCount = ownRunCount;
}

/** The word adds a byte for each document, times `factor` / 256, to that document's sum. */
export function addWord(impacts: usize, factor: i32): void {
  store<usize>(wordsEnd, impacts);
  store<i32>(wordsEnd, factor, 4);
  wordsEnd += 8;
}

/** Fills `SUMS`, and returns the greatest in each group. */
function sumRun(run: i32): v128 {
  let greatest = i16x8.splat(0);
  for (let doc = 0, end = wordsEnd; doc < IMPACT_RUN; doc += 32) {
    let first = i16x8.splat(0);
    let second = first;
    let third = first;
    let fourth = first;
    for (let word = WORDS; word < end; word += 8) {
      const impacts = load<usize>(word) + run * IMPACT_RUN + doc;
      const factors = v128.load16_splat(word, 4);
      first = i16x8.add(first, scaled(impacts, factors));
      second = i16x8.add(second, scaled(impacts + 8, factors));
      third = i16x8.add(third, scaled(impacts + 16, factors));
      fourth = i16x8.add(fourth, scaled(impacts + 24, factors));
    }
    v128.store(SUMS + 2 * doc, first);
    v128.store(SUMS + 2 * doc, second, 16);
    v128.store(SUMS + 2 * doc, third, 32);
    v128.store(SUMS + 2 * doc, fourth, 48);
    greatest = i16x8.max_s(greatest, i16x8.max_s(i16x8.max_s(first, second), i16x8.max_s(third, fourth)));
  }
  return greatest;
}

/** Eight impacts, each times its factor / 256. */
function scaled(impacts: usize, factors: v128): v128 {
  return i16x8.q15mulr_sat_s(i16x8.shl(v128.load8x8_u(impacts), 7), factors);
}

/** Notes the maxima of all runs. Returns the greatest sum that `count` groups reach, and so as many documents. */
export function sumRuns(count: i32): i32 {
  for (let run = 0; run < runCount; run++) v128.store(maxima + RUN_MAXIMA_BYTES * run, sumRun(run));
  let sum = 0;
  for (let bit = 1 << 14; bit > 0; bit >>= 1) if (groupsReaching(sum | bit) >= count) sum |= bit;
  return sum;
}

function groupsReaching(least: i32): i32 {
  let count = 0;
  for (let run = 0; run < runCount; run++) count += popcnt(lanesReaching(maxima + RUN_MAXIMA_BYTES * run, least));
  return count;
}

/**
 * Lists each document whose sum reaches `least`, and that sum, as int32. Returns how many, or -1 if they are more than
 * `most`. It must follow `sumRuns`.
 */
export function listReaching(least: i32, list: usize, most: i32): i32 {
  let count = 0;
  for (let run = 0; run < runCount; run++) {
    if (lanesReaching(maxima + RUN_MAXIMA_BYTES * run, least) === 0) continue;
    sumRun(run);
    for (let first = 0; first < IMPACT_RUN; first += 8) {
      for (let lanes = lanesReaching(SUMS + 2 * first, least); lanes !== 0; lanes &= lanes - 1) {
        if (count === most) return -1;
        const doc = first + ctz(lanes);
        store<i32>(list + 8 * count, run * IMPACT_RUN + doc);
        store<i32>(list + 8 * count++, load<i16>(SUMS + 2 * doc), 4);
      }
    }
  }
  return count;
}

/** A bit for each of the eight sums at this address. */
function lanesReaching(at: usize, least: i32): i32 {
  return i16x8.bitmask(i16x8.ge_s(v128.load(at), i16x8.splat(i16(least))));
}
