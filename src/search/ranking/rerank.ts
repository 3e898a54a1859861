import { compareText, sumOf } from "../../base/collections.ts";
import type { Plan } from "../query/clauses.ts";
import type { Evidence, Match, PageFacts } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { type LabelMatch, matchLabels, sharesOf } from "./labels.ts";
import { type Pair, pairsOf, proximityOf } from "./proximity.ts";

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
/** A name is often a title, a heading and an id at once. The best of them counts in full, and the others by this. */
const LESSER_LABEL = 0.3;

export interface Judgement {
  evidence: Evidence;
  labels: LabelMatch[];
  /** What each signal adds to the page's BM25F score. None is negative, so a reranked page never falls below the rest. */
  bonuses: number[];
}

/** A page on its way to being a hit. */
export interface Ranked extends Match {
  /** What the first stage made of it. */
  match: Match;
  page: PageFacts;
  judgement: Judgement;
  isReranked: boolean;
  isPinned?: boolean;
  copies: string[];
  /** What its score was multiplied by for coming from a host that is already well shown. */
  diversity: number;
}

/** The second stage, which looks at where the words are. */
export class Judge {
  readonly #plan: Plan;
  readonly #pairs: Pair[];
  readonly #weight: number;
  readonly #shares: number[];
  readonly #favoursFuller: boolean;

  constructor(plan: Plan, favoursFuller: boolean) {
    this.#plan = plan;
    this.#pairs = pairsOf(plan.items);
    this.#weight = sumOf(plan.items, ({ weight }) => weight);
    this.#shares = sharesOf(plan.items);
    this.#favoursFuller = favoursFuller;
  }

  judge(evidence: Evidence): Judgement {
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
      bonuses.push(worthOf(kind) * (kind === bestKind ? 1 : LESSER_LABEL));
    return { evidence, labels, bonuses };
  }
}

export function rescore(ranked: Ranked): void {
  const bonus = ranked.judgement.bonuses.reduce((sum, value) => sum + value, 0);
  ranked.score = ranked.key = ranked.match.score + bonus * ranked.page.prior;
  ranked.isReranked = true;
}

/** Ties go by URL. */
export function bestFirst(a: Ranked, b: Ranked): number {
  return a.key === b.key ? compareText(a.page.url, b.page.url) : b.key - a.key;
}
