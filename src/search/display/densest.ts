import type { QueryWord } from "../query/clauses.ts";

/** An occurrence of a query word, at a position or at an offset in text. */
export interface Occurrence {
  at: number;
  word: QueryWord;
}

/** What a word adds when it stands right after another word of the query, as a share of its weight. */
const ADJACENT_BONUS = 0.5;

/**
 * The index of the occurrence that starts the best stretch of at most `width`: the first with the weightiest set of
 * distinct words. `occurrences` are in order, and `isAdjacent` says whether the one at an index follows on directly.
 */
export function densestStart(
  occurrences: readonly Occurrence[],
  width: number,
  isAdjacent: (index: number) => boolean,
): number {
  const counts = new Map<QueryWord, number>();
  const adjacentCounts = new Map<QueryWord, number>();
  let worth = 0;
  const count = (tally: Map<QueryWord, number>, word: QueryWord, step: number, share: number): void => {
    const before = tally.get(word) ?? 0;
    tally.set(word, before + step);
    if (before === 0 || before + step === 0) worth += step * share * word.weight;
  };
  const follows = (i: number): boolean =>
    i < occurrences.length && occurrences[i].word !== occurrences[i - 1].word && isAdjacent(i);

  let best = 0;
  let bestWorth = 0;
  for (let first = 0, end = 0; first < occurrences.length; first++) {
    for (; end < occurrences.length && occurrences[end].at - occurrences[first].at <= width; end++) {
      count(counts, occurrences[end].word, 1, 1);
      if (end > first && follows(end)) count(adjacentCounts, occurrences[end].word, 1, ADJACENT_BONUS);
    }
    if (worth > bestWorth * (1 + 1e-9)) [best, bestWorth] = [first, worth];
    count(counts, occurrences[first].word, -1, 1);
    if (first + 1 < end && follows(first + 1)) count(adjacentCounts, occurrences[first + 1].word, -1, ADJACENT_BONUS);
  }
  return best;
}
