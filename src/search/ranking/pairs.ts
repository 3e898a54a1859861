import type { QueryItem } from "../query/clauses.ts";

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
