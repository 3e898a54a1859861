// How near to each other a page has the words of the query.

import { addTo } from "../../base/collections.ts";
import type { QueryItem } from "../query/clauses.ts";
import { TUNING } from "../tuning.ts";

/** Two neighbours in the query, as indexes of its words. Beside an OR or a synonym, a side has a word for each choice. */
export interface Pair {
  firsts: number[];
  seconds: number[];
  weight: number;
}

export function pairsOf(items: readonly QueryItem[]): Pair[] {
  const words = items.flatMap((item) => item.words);
  const pairs: Pair[] = [];
  const add = (firsts: number[], seconds: number[]): void => {
    const [first, second] = [words[firsts[0]], words[seconds[0]]];
    // The harmonic mean: a pair says little if either word is common.
    if (first && first.form !== second.form)
      pairs.push({ firsts, seconds, weight: (first.weight * second.weight) / (first.weight + second.weight) });
  };
  let ends: number[] = [];
  let next = 0;
  for (const item of items) {
    const indexes = item.words.map(() => next++);
    const starts = indexes.filter((word, i) => i === 0 || !words[word].follows);
    add(ends, starts);
    for (const word of indexes) if (!starts.includes(word)) add([word - 1], [word]);
    ends = [...starts.slice(1), next].map((start) => start - 1);
  }
  return pairs;
}

/** From 0 to 1: how often, and how closely, the query's neighbouring words are neighbours in the page. */
export function proximityOf(pairs: readonly Pair[], positions: readonly Int32Array[]): number {
  let earned = 0;
  let possible = 0;
  for (const { firsts, seconds, weight } of pairs) {
    let closeness = 0;
    for (const first of firsts) {
      for (const second of positions[first].length > 0 ? seconds : [])
        closeness = Math.max(closeness, closenessOf(positions[first], positions[second]));
    }
    earned += (weight * closeness) / (closeness + TUNING.halfCloseness);
    possible += weight;
  }
  return possible > 0 ? earned / possible : 0;
}

/** Adds up 1 / distance² between each `second` and the nearest `first`. The wrong order counts as one step further. */
function closenessOf(first: Int32Array, second: Int32Array): number {
  let closeness = 0;
  let after = 0;
  for (let i = 0; i < second.length; i++) {
    const position = second[i];
    while (after < first.length && first[after] <= position) after++;
    let distance = after > 0 ? Math.max(1, position - first[after - 1]) : TUNING.maxDistance + 1;
    if (after < first.length) distance = Math.min(distance, first[after] - position + 1);
    if (distance <= TUNING.maxDistance) closeness += 1 / (distance * distance);
  }
  return closeness;
}

/** From 0 to 1: how much of the query the page has word for word, beyond the two words that `proximityOf` judges. */
export function verbatimShareOf(pairs: readonly Pair[], positions: readonly Int32Array[]): number {
  if (pairs.length < 2) return 0;
  let longest = 0;
  // By the position of its last word, how many pairs long each run is that ends with the pair before.
  let runs = new Map<number, number>();
  for (const { firsts, seconds } of pairs) {
    const [first, second] = [positions[firsts[0]], positions[seconds[0]]];
    const next = new Map<number, number>();
    for (let i = 0, j = 0; i < first.length && j < second.length; ) {
      const gap = second[j] - first[i];
      if (gap === 1) longest = Math.max(longest, addTo(next, second[j], (runs.get(first[i]) ?? 0) + 1));
      if (gap >= 1) i++;
      if (gap <= 1) j++;
    }
    runs = next;
  }
  return Math.max(0, longest - 1) / (pairs.length - 1);
}
