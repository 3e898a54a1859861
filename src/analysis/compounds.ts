// Some languages write several words as one, as in "Reisekostenabrechnung". No dictionary is needed to find one of them.
import { compareText } from "../base/collections.ts";

/** By the language of their stemmers. */
const COMPOUNDING = new Set(["da", "de", "fi", "hu", "nb", "nl", "nn", "no", "sv"]);
export const MIN_PART_LENGTH = 4;
const MIN_REST_LENGTH = 3;
export const MIN_COMPOUND_LENGTH = MIN_PART_LENGTH + MIN_REST_LENGTH;
/** A shorter part in the middle of a word is mostly there by chance. */
const MIN_INNER_LENGTH = 6;
const MAX_ENDING_LENGTH = 2;

export function hasCompounds(language: string): boolean {
  return COMPOUNDING.has(language);
}

/** Whether `word` is `part` with other words before or after it. "Preis" is no compound of "reis". */
export function isCompoundOf(word: string, part: string): boolean {
  const before = word.lastIndexOf(part);
  const after = word.length - before - part.length;
  if (before === 0) return after >= MIN_REST_LENGTH;
  return before >= MIN_REST_LENGTH && (after <= MAX_ENDING_LENGTH || part.length >= MIN_INNER_LENGTH);
}

/** Each way to cut a word in two, the most even first. An "s" that only links the two may be left out. */
export function splitsOf(word: string): [string, string][] {
  const splits: [string, string][] = [];
  for (let at = MIN_REST_LENGTH; at <= word.length - MIN_REST_LENGTH; at++) {
    splits.push([word.slice(0, at), word.slice(at)]);
    if (at > MIN_PART_LENGTH && word[at - 1] === "s") splits.push([word.slice(0, at - 1), word.slice(at)]);
  }
  const shorter = ([first, second]: [string, string]): number => Math.min(first.length, second.length);
  return splits.sort((a, b) => shorter(b) - shorter(a));
}

export function shortestFirst(a: string, b: string): number {
  return a.length - b.length || compareText(a, b);
}
