import type { QueryWord } from "../query/clauses.ts";

const MAX_DISTANCE = 8;
/** The closeness at which a pair earns half of what it can. One occurrence side by side is a closeness of 1. */
const HALF_CLOSENESS = 1;

/** From 0 to 1: how often, and how closely, the query's neighbouring words are neighbours in the page. */
export function proximityOf(words: readonly QueryWord[], positions: readonly number[][]): number {
  let earned = 0;
  let possible = 0;
  for (let i = 1; i < words.length; i++) {
    if (!words[i].follows || words[i].form === words[i - 1].form) continue;
    // The harmonic mean: a pair says little if either word is common.
    const weight = (words[i - 1].weight * words[i].weight) / (words[i - 1].weight + words[i].weight);
    const closeness = closenessOf(positions[i - 1], positions[i]);
    earned += (weight * closeness) / (closeness + HALF_CLOSENESS);
    possible += weight;
  }
  return possible > 0 ? earned / possible : 0;
}

/** Adds up 1 / distance² between each `second` and the nearest `first`. The wrong order counts as one step further. */
function closenessOf(first: readonly number[], second: readonly number[]): number {
  let closeness = 0;
  let after = 0;
  for (const position of second) {
    while (after < first.length && first[after] <= position) after++;
    let distance = after > 0 ? Math.max(1, position - first[after - 1]) : Number.POSITIVE_INFINITY;
    if (after < first.length) distance = Math.min(distance, first[after] - position + 1);
    if (distance <= MAX_DISTANCE) closeness += 1 / (distance * distance);
  }
  return closeness;
}
