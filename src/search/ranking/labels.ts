// How well a page's title, headings and defined terms say what the query says.

import { endOfSigns } from "../../analysis/characters.ts";
import { sumOf } from "../../base/collections.ts";
import { nameHashOf } from "../../index/outline.ts";
import {
  DEFINITION_LABEL,
  HEADING_LABEL,
  ID_LABEL,
  LABEL_KINDS,
  LEAD_LABEL,
  NAME_LABEL,
  TITLE_LABEL,
} from "../../index/outline-format.ts";
import { END } from "../../index/postings/format.ts";
import type { QueryItem } from "../query/clauses.ts";
import type { MatchEvidence } from "../searcher.ts";
import { TUNING } from "../tuning.ts";

export interface LabelMatch {
  /** From 0 to 1, which is a label that says the query and nothing else. */
  fit: number;
  /** How much of the query it has, from 0 to 1. */
  share: number;
  /** Whether it has all of the query, function words aside. */
  isWhole: boolean;
  block: number;
}

const NO_MATCHES: readonly LabelMatch[] = Array.from({ length: LABEL_KINDS }, () => ({
  fit: 0,
  share: 0,
  isWhole: false,
  block: 0,
}));

export class LabelMatcher {
  /**
   * How much of the query each of its words is, to a label. In running text rarity is all that counts. In a name every
   * word does: "CREATE TABLE AS" is not "CREATE TABLE".
   */
  readonly #shares: number[];
  /** An operator stands in the middle of its definition, as in "json -> text". */
  readonly #isOperator: boolean;
  /** By word, what it counts for in another form. */
  readonly #inexactShares: number[];
  readonly #nameHashes: number[];

  constructor(items: readonly QueryItem[]) {
    const total = sumOf(items, ({ weight }) => weight);
    this.#shares = items.flatMap(({ words }) => {
      const choices = 1 + words.slice(1).filter(({ follows }) => !follows).length;
      const evenShare = choices / words.length / items.length;
      return words.map(({ weight }) => TUNING.evenness * evenShare + ((1 - TUNING.evenness) * weight) / total);
    });
    const words = items.flatMap((item) => item.words);
    this.#inexactShares = words.map(({ isSigned }) => (isSigned ? TUNING.unsignedLabel : TUNING.stemmedLabel));
    const names = [...items.map(({ exactForm }) => exactForm ?? ""), ...words.flatMap(({ forms }) => forms)];
    const spelledOut = ["", "_"].map((joiner) => words.map(({ form }) => form).join(joiner));
    this.#nameHashes = [...names, ...spelledOut].map(nameHashOf);
    this.#isOperator = items.every(({ text }) => endOfSigns(text) === text.length);
  }

  /** The label of each kind that fits the query best. `siteWord` names the page's site, and counts as in its title. */
  match({ outline, positions, exactPositions }: MatchEvidence, siteWord = -1): LabelMatch[] {
    const shares = this.#shares;
    const best = NO_MATCHES.slice();
    // For each word, the index of its first position that is not before the label.
    const next = shares.map(() => 0);
    const nextExact = shares.map(() => 0);
    const isInTitle = shares.map((_, i) => i === siteWord);
    let nearest = -1;
    for (const label = outline.labels(); nearest !== END && label.next(); ) {
      const end = label.position + label.length;
      if (end <= nearest) continue;
      nearest = END;
      let share = 0;
      let fromTitle = 0;
      let covered = 0;
      let first = end;
      let last = -1;
      for (let i = 0; i < shares.length; i++) {
        const position = firstFrom(label.position, positions[i], next, i);
        nearest = Math.min(nearest, position);
        if (position >= end) {
          if (isInTitle[i]) fromTitle += shares[i];
          continue;
        }
        isInTitle[i] ||= label.kind === TITLE_LABEL;
        const isExact = firstFrom(label.position, exactPositions[i], nextExact, i) < end;
        share += shares[i] * (isExact ? 1 : this.#inexactShares[i]);
        if (position < first || position > last || covered < last - first + 1) covered++;
        first = Math.min(first, position);
        last = Math.max(last, position);
      }
      if (covered === 0) continue;
      // A section is read under its page's title: the entry "-t" of the page "brewctl" is about "brewctl -t".
      if (label.kind !== TITLE_LABEL && label.kind !== NAME_LABEL) share += TUNING.titleContext * fromTitle;
      const focus = focusOf(
        label.kind,
        covered / label.length,
        this.#isOperator || first === label.position,
        last === end - 1,
      );
      const isPart = label.nameHash > 0 && !this.#nameHashes.includes(label.nameHash);
      const fit = Math.min(1, share) ** 2 * focus * (isPart ? TUNING.partOfName : 1);
      if (fit > best[label.kind].fit) best[label.kind] = { fit, share, isWhole: false, block: label.block };
    }
    const inTitle = sumOf(shares.keys(), (i) => (isInTitle[i] ? shares[i] : 0));
    best[TITLE_LABEL] = { ...best[TITLE_LABEL], isWhole: inTitle >= TUNING.wholeTitle };
    return best;
  }
}

/** The first of `positions` that is not before `start`, or `END`. It moves `indexes[word]` up to there. */
function firstFrom(start: number, positions: Int32Array, indexes: number[], word: number): number {
  let index = indexes[word];
  while (index < positions.length && positions[index] < start) index++;
  indexes[word] = index;
  return index < positions.length ? positions[index] : END;
}

/**
 * How much of a label is about the query. A term starts with its name, and an id or a signature such as "class
 * shop.Basket" ends with it, so a match there counts for more than its share of the words.
 */
function focusOf(kind: number, share: number, atStart: boolean, atEnd: boolean): number {
  if (kind === TITLE_LABEL) return share ** TUNING.titleFocus;
  const isOnName =
    kind === ID_LABEL ? atEnd : kind === DEFINITION_LABEL ? atStart || atEnd : kind === LEAD_LABEL && atStart;
  return isOnName ? TUNING.nameFocus + share * (1 - TUNING.nameFocus) : share;
}

/** The heading, term or id that fits best. */
export function bestSectionLabel(labels: readonly LabelMatch[]): LabelMatch {
  return [HEADING_LABEL, DEFINITION_LABEL, ID_LABEL, LEAD_LABEL]
    .map((kind) => labels[kind])
    .reduce((a, b) => (b.fit > a.fit ? b : a));
}
