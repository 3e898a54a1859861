/** Occurrences of the query's words in order, at positions or at offsets in text. */
export interface Occurrences {
  at: ArrayLike<number>;
  /** Indexes into the query's words. */
  words: ArrayLike<number>;
  /** Whether the one at an index follows on directly. */
  isAdjacent(index: number): boolean;
}

/** What a word adds when it stands right after another word of the query, as a share of its weight. */
const ADJACENT_BONUS = 0.5;

/** The index of the occurrence that starts the best stretch of at most `width`: the first with the weightiest set of distinct words. */
export function densestStart(
  { at, words, isAdjacent }: Occurrences,
  weights: readonly number[],
  width: number,
): number {
  const counts = weights.map(() => 0);
  const adjacentCounts = weights.map(() => 0);
  const follows = (i: number): boolean => words[i] !== words[i - 1] && isAdjacent(i);
  let worth = 0;
  let best = 0;
  let bestWorth = 0;
  for (let first = 0, end = 0; first < at.length; first++) {
    for (; end < at.length && at[end] - at[first] <= width; end++) {
      if (counts[words[end]]++ === 0) worth += weights[words[end]];
      if (end > first && follows(end) && adjacentCounts[words[end]]++ === 0)
        worth += ADJACENT_BONUS * weights[words[end]];
    }
    if (worth > bestWorth * (1 + 1e-9)) {
      best = first;
      bestWorth = worth;
    }
    const next = first + 1;
    if (--counts[words[first]] === 0) worth -= weights[words[first]];
    if (next < end && follows(next) && --adjacentCounts[words[next]] === 0)
      worth -= ADJACENT_BONUS * weights[words[next]];
  }
  return best;
}

/** Merges each word's positions from `least` on. */
export function mergePositions(positions: readonly Int32Array[], least: number): Occurrences {
  const at: number[] = [];
  const words: number[] = [];
  const next = positions.map(() => 0);
  for (;;) {
    let word = -1;
    for (let i = 0; i < positions.length; i++) {
      if (next[i] < positions[i].length && (word < 0 || positions[i][next[i]] < positions[word][next[word]])) word = i;
    }
    if (word < 0) return { at, words, isAdjacent: (i) => at[i] - at[i - 1] <= 1 };
    const position = positions[word][next[word]++];
    if (position < least) continue;
    at.push(position);
    words.push(word);
  }
}
