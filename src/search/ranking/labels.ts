import { sumOf } from "../../base/collections.ts";
import { DEFINITION_LABEL, ID_LABEL, LABEL_KINDS, LEAD_LABEL } from "../../index/outline.ts";
import { END } from "../../index/postings-format.ts";
import type { Item } from "../query/clauses.ts";
import type { Evidence } from "../searcher.ts";
import { TUNING } from "../tuning.ts";

export interface LabelMatch {
  /** From 0 to 1, which is a label that says the query and nothing else. */
  fit: number;
  block: number;
}

const NO_MATCHES: readonly LabelMatch[] = Array.from({ length: LABEL_KINDS }, () => ({ fit: 0, block: 0 }));

/**
 * How much of the query each of its words is, to a label. In running text rarity is all that counts. In a name every
 * word does: "CREATE TABLE AS" is not "CREATE TABLE".
 */
export function sharesOf(items: readonly Item[]): number[] {
  const total = sumOf(items, ({ weight }) => weight);
  return items.flatMap(({ words }) => {
    const choices = 1 + words.slice(1).filter(({ follows }) => !follows).length;
    const evenShare = choices / words.length / items.length;
    return words.map(({ weight }) => TUNING.evenness * evenShare + ((1 - TUNING.evenness) * weight) / total);
  });
}

/** The label of each kind that fits the query best. */
export function matchLabels(shares: readonly number[], { outline, positions, exactPositions }: Evidence): LabelMatch[] {
  const best = NO_MATCHES.slice();
  // For each word, the index of its first position that is not before the label.
  const next = shares.map(() => 0);
  const nextExact = shares.map(() => 0);
  let nearest = -1;
  for (const label = outline.labels(); nearest !== END && label.next(); ) {
    const end = label.position + label.length;
    if (end <= nearest) continue;
    nearest = END;
    let share = 0;
    let covered = 0;
    let first = end;
    let last = -1;
    for (let i = 0; i < shares.length; i++) {
      const position = firstFrom(label.position, positions[i], next, i);
      nearest = Math.min(nearest, position);
      if (position >= end) continue;
      const isExact = firstFrom(label.position, exactPositions[i], nextExact, i) < end;
      share += shares[i] * (isExact ? 1 : TUNING.stemmedLabel);
      if (position < first || position > last || covered < last - first + 1) covered++;
      first = Math.min(first, position);
      last = Math.max(last, position);
    }
    if (covered === 0) continue;
    const focus = focusOf(label.kind, covered / label.length, first === label.position, last === end - 1);
    const fit = Math.min(1, share) ** 2 * focus;
    if (fit > best[label.kind].fit) best[label.kind] = { fit, block: label.block };
  }
  return best;
}

/** The first of `positions` that is not before `start`, or `END`. It moves `indexes[word]` up to there. */
function firstFrom(start: number, positions: Int32Array, indexes: number[], word: number): number {
  let index = indexes[word];
  while (index < positions.length && positions[index] < start) index++;
  indexes[word] = index;
  return index < positions.length ? positions[index] : END;
}

/**
 * How much of a label is about the query. A definition starts with its name and goes on to types and arguments, and an
 * id ends with its name, so a match there counts for more than its share of the words.
 */
function focusOf(kind: number, share: number, atStart: boolean, atEnd: boolean): number {
  const isOnName = kind === ID_LABEL ? atEnd : (kind === DEFINITION_LABEL || kind === LEAD_LABEL) && atStart;
  return isOnName ? 0.5 + share / 2 : share;
}
