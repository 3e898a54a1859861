import type { Item } from "../query/clauses.ts";

const MAX_DISTANCE = 8;
/** The closeness at which a pair earns half of what it can. One occurrence side by side is a closeness of 1. */
const HALF_CLOSENESS = 1;

/** Two neighbours in the query, as indexes of its words. Beside an OR or a synonym, a side has a word for each choice. */
export interface Pair {
  firsts: number[];
  seconds: number[];
  weight: number;
}

export function pairsOf(items: readonly Item[]): Pair[] {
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
    earned += (weight * closeness) / (closeness + HALF_CLOSENESS);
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
    let distance = after > 0 ? Math.max(1, position - first[after - 1]) : MAX_DISTANCE + 1;
    if (after < first.length) distance = Math.min(distance, first[after] - position + 1);
    if (distance <= MAX_DISTANCE) closeness += 1 / (distance * distance);
  }
  return closeness;
}
