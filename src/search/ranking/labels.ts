import { DEFINITION_LABEL, ID_LABEL, LABEL_KINDS, LEAD_LABEL } from "../../index/outline.ts";
import type { QueryWord } from "../query/clauses.ts";
import type { Evidence } from "./evidence.ts";

export interface LabelMatch {
  /** From 0 to 1, which is a label that says the query and nothing else. */
  fit: number;
  block: number;
}

/** The label of each kind that fits the query best. */
export function matchLabels(
  words: readonly QueryWord[],
  queryWeight: number,
  { outline, positions }: Evidence,
): LabelMatch[] {
  const best = Array.from({ length: LABEL_KINDS }, () => ({ fit: 0, block: 0 }));
  // For each word, the index of its first position that is not before the label.
  const next = new Array<number>(words.length).fill(0);
  let nearest = -1;
  for (const label = outline.labels(); label.next(); ) {
    const end = label.position + label.length;
    if (end <= nearest) continue;
    nearest = Number.POSITIVE_INFINITY;
    let weight = 0;
    let covered = 0;
    let first = end;
    let last = -1;
    for (let i = 0; i < words.length; i++) {
      const list = positions[i];
      while (next[i] < list.length && list[next[i]] < label.position) next[i]++;
      if (next[i] === list.length) continue;
      const position = list[next[i]];
      nearest = Math.min(nearest, position);
      if (position >= end) continue;
      weight += words[i].weight;
      if (position < first || position > last || covered < last - first + 1) covered++;
      first = Math.min(first, position);
      last = Math.max(last, position);
    }
    if (covered === 0) continue;
    const fit =
      Math.min(1, weight / queryWeight) ** 2 *
      focusOf(label.kind, covered / label.length, first === label.position, last === end - 1);
    if (fit > best[label.kind].fit) best[label.kind] = { fit, block: label.block };
  }
  return best;
}

/**
 * How much of a label is about the query. A definition starts with its name and goes on to types and arguments, and an
 * id ends with its name, so a match there counts for more than its share of the words.
 */
function focusOf(kind: number, share: number, atStart: boolean, atEnd: boolean): number {
  const isOnName = kind === ID_LABEL ? atEnd : (kind === DEFINITION_LABEL || kind === LEAD_LABEL) && atStart;
  return isOnName ? 0.5 + share / 2 : share;
}
