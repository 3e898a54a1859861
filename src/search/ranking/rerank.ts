import { compareText, sumOf } from "../../base/collections.ts";
import { DEFINITION_LABEL, ID_LABEL, LABEL_KINDS, LEAD_LABEL } from "../../index/outline.ts";
import { END } from "../../index/postings/format.ts";
import type { QueryItem, QueryPlan } from "../query/clauses.ts";
import type { Match, MatchEvidence, PageFacts } from "../searcher.ts";
import { TUNING } from "../tuning.ts";

/** The last six go by the kinds of label. */
export const BONUS_NAMES = [
  "completeness",
  "exactness",
  "proximity",
  "title",
  "heading",
  "definition",
  "id",
  "lead",
  "urlName",
];

export interface RerankFeatures {
  evidence: MatchEvidence;
  labels: LabelMatch[];
  /** What each signal adds to the page's BM25F score. None is negative, so a reranked page never falls below the rest. */
  bonuses: number[];
}

/** A page on its way to being a hit. */
export interface RankedPage extends Match {
  /** Its result in the first stage. */
  match: Match;
  page: PageFacts;
  features: RerankFeatures;
  isReranked: boolean;
  isPinned?: boolean;
  copies: string[];
  /** What its score was multiplied by for coming from a host that is already well shown. */
  diversity: number;
}

/** The second stage of ranking, which scores a page by where the query's words are in it. */
export class Reranker {
  readonly #plan: QueryPlan;
  readonly #pairs: Pair[];
  readonly #weight: number;
  readonly #shares: number[];
  readonly #favoursFuller: boolean;

  constructor(plan: QueryPlan, favoursFuller: boolean) {
    this.#plan = plan;
    this.#pairs = pairsOf(plan.items);
    this.#weight = sumOf(plan.items, ({ weight }) => weight);
    this.#shares = sharesOf(plan.items);
    this.#favoursFuller = favoursFuller;
  }

  featuresOf(evidence: MatchEvidence): RerankFeatures {
    const { items } = this.#plan;
    const labels = matchLabels(this.#shares, evidence);
    const isComplete = this.#favoursFuller && items.length > 1 && !evidence.hasItem.includes(false);
    const exactWeight = items.reduce((sum, { weight }, i) => sum + (evidence.hasExact[i] ? weight : 0), 0);
    const bonuses = [
      isComplete ? TUNING.completeness * this.#weight : 0,
      TUNING.exactness * exactWeight,
      TUNING.proximity * this.#weight * proximityOf(this.#pairs, evidence.positions),
    ];
    const worthOf = (kind: number): number => TUNING.labels[kind] * labels[kind].fit * this.#weight;
    const bestKind = labels.reduce((best, _, kind) => (worthOf(kind) > worthOf(best) ? kind : best), 0);
    for (let kind = 0; kind < labels.length; kind++)
      bonuses.push(worthOf(kind) * (kind === bestKind ? 1 : TUNING.lesserLabel));
    return { evidence, labels, bonuses };
  }
}

export function rescore(ranked: RankedPage): void {
  const bonus = ranked.features.bonuses.reduce((sum, value) => sum + value, 0);
  ranked.score = ranked.key = ranked.match.score + bonus * ranked.page.prior;
  ranked.isReranked = true;
}

/** Ties go by URL. */
export function bestFirst(a: RankedPage, b: RankedPage): number {
  return a.key === b.key ? compareText(a.page.url, b.page.url) : b.key - a.key;
}

interface LabelMatch {
  /** From 0 to 1, which is a label that says the query and nothing else. */
  fit: number;
  block: number;
}

const NO_MATCHES: readonly LabelMatch[] = Array.from({ length: LABEL_KINDS }, () => ({ fit: 0, block: 0 }));

/**
 * How much of the query each of its words is, to a label. In running text rarity is all that counts. In a name every
 * word does: "CREATE TABLE AS" is not "CREATE TABLE".
 */
function sharesOf(items: readonly QueryItem[]): number[] {
  const total = sumOf(items, ({ weight }) => weight);
  return items.flatMap(({ words }) => {
    const choices = 1 + words.slice(1).filter(({ follows }) => !follows).length;
    const evenShare = choices / words.length / items.length;
    return words.map(({ weight }) => TUNING.evenness * evenShare + ((1 - TUNING.evenness) * weight) / total);
  });
}

/** The label of each kind that fits the query best. */
function matchLabels(shares: readonly number[], { outline, positions, exactPositions }: MatchEvidence): LabelMatch[] {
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
  return isOnName ? TUNING.nameFocus + share * (1 - TUNING.nameFocus) : share;
}

/** Two neighbours in the query, as indexes of its words. Beside an OR or a synonym, a side has a word for each choice. */
interface Pair {
  firsts: number[];
  seconds: number[];
  weight: number;
}

function pairsOf(items: readonly QueryItem[]): Pair[] {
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
function proximityOf(pairs: readonly Pair[], positions: readonly Int32Array[]): number {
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
