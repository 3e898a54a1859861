import { compareText, sumOf } from "../../base/collections.ts";
import { TITLE_LABEL } from "../../index/outline-format.ts";
import type { Variant } from "../../url/variants.ts";
import type { PageTraits } from "../page-facts.ts";
import { asksForDigest } from "../page-kinds.ts";
import { askedText, type QueryItem, type QueryPlan, type QueryWord, wordsOf } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Match, MatchEvidence, PageFacts } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { bestSectionLabel, type LabelMatch, LabelMatcher } from "./labels.ts";
import { type Pair, pairsOf, proximityOf, verbatimShareOf } from "./proximity.ts";
import { bestSections, type SectionMatch } from "./sections.ts";

/** The six from `title` on go by the kinds of label. */
export const BONUS_NAMES = [
  "completeness",
  "exactness",
  "proximity",
  "verbatim",
  "section",
  "longPage",
  "linkText",
  "exactTitle",
  "overview",
  "home",
  "title",
  "heading",
  "definition",
  "id",
  "lead",
  "urlName",
  "meaning",
];

/** The best, and those that a hit may show beside it. */
const SECTIONS_KEPT = 4;
/** A perfect fit, give or take rounding. */
const EXACT_FIT = 0.999;

/** A page on its way to being a hit. */
export interface RankedPage extends Match {
  /** Its result in the first stage. */
  match: Match;
  page: PageFacts;
  traits: PageTraits;
  /** What its URL says of its language and version. */
  variant: Variant;
  /** Its positions, labels and sections may be missing until the page is analysed. Most copies never are. */
  evidence: MatchEvidence;
  labels: LabelMatch[];
  sections: SectionMatch[];
  /** What each signal has added to its BM25F score, in the order of `BONUS_NAMES`. It is empty until it is reranked. */
  bonuses: number[];
  /** What the sum has been multiplied by, besides the page's prior. */
  factors: { site: number; digest: number; contents: number; boost: number; diversity: number };
  isPinned?: boolean;
  /** The pages that are one hit with it, itself among them. */
  group: RankedPage[];
}

/** A site that one word of the query names. */
export interface NamedSite {
  /** Of its URLs, less their versions and languages. */
  start: string;
  /** An index into the query's words. */
  word: number;
}

/** The second stage of ranking, which scores a page by where the query's words are in it. */
export class Reranker {
  readonly #items: readonly QueryItem[];
  readonly #words: readonly QueryWord[];
  readonly #pairs: Pair[];
  readonly #weight: number;
  readonly #labelMatcher: LabelMatcher;
  readonly #favoursFuller: boolean;
  readonly #asksForDigest: boolean;
  readonly #sites: readonly NamedSite[];

  constructor(plan: QueryPlan, { match }: SearchRequest, sites: readonly NamedSite[]) {
    this.#items = plan.items;
    this.#words = wordsOf(plan);
    this.#pairs = pairsOf(plan.items);
    this.#weight = sumOf(plan.items, ({ weight }) => weight);
    this.#labelMatcher = new LabelMatcher(plan.items);
    this.#favoursFuller = match === "auto";
    this.#asksForDigest = asksForDigest(askedText(plan));
    this.#sites = sites;
  }

  /** Finds the page's labels and sections that fit the query. Its evidence must have positions. */
  analyse(ranked: RankedPage): void {
    const site = this.#sites.find(({ start }) => ranked.traits.base.startsWith(start));
    ranked.factors.site = site ? TUNING.namedSite : 1;
    ranked.labels = this.#labelMatcher.match(ranked.evidence, site?.word);
    ranked.sections = bestSections(this.#words, ranked.evidence, SECTIONS_KEPT);
  }

  /** The page must be analysed. `isHome` says that the query is the name of the site whose home page it is. */
  rescore(ranked: RankedPage, isHome: boolean): void {
    const { labels, factors } = ranked;
    ranked.bonuses = this.#bonusesOf(ranked, isHome);
    const isAskedFor = this.#asksForDigest || labels[TITLE_LABEL].fit >= TUNING.convincingFit;
    factors.digest = ranked.traits.isDigest && !isAskedFor ? TUNING.digest : 1;
    // A list of links is the page on its subject, if that is a chapter's contents.
    factors.contents = labels[TITLE_LABEL].isWhole || isHome ? 1 / ranked.traits.listing : 1;
    ranked.score = ranked.key = ownScoreOf(ranked);
  }

  #bonusesOf({ match, evidence, labels, sections, page }: RankedPage, isHome: boolean): number[] {
    const items = this.#items;
    const weight = this.#weight;
    const { hasItem, hasExact, inAnchors, positions } = evidence;
    const weightBy = (share: (item: number) => number): number =>
      sumOf(items.keys(), (i) => items[i].weight * share(i));
    const worths = labels.map(({ fit }, kind) => TUNING.labels[kind] * fit * weight);
    const title = labels[TITLE_LABEL];
    const bestKind = worths.indexOf(Math.max(...worths));
    const called = inAnchors.map((count) => count / (count + TUNING.halfLinkText));
    // The texts of links to a page are one more section of it, in which the words stand side by side.
    const asSection = Math.min(...called);
    return [
      this.#favoursFuller && items.length > 1 && !hasItem.includes(false) ? TUNING.completeness * weight : 0,
      TUNING.exactness * weightBy((i) => Number(hasExact[i])),
      TUNING.proximity *
        weight *
        (this.#pairs.length > 0 ? Math.max(asSection, proximityOf(this.#pairs, positions)) : 0),
      TUNING.verbatim * weight * verbatimShareOf(this.#pairs, positions) ** 2,
      TUNING.sections.weight * Math.max(asSection * weight, sections[0].score),
      TUNING.lengthRelief * bestSectionLabel(labels).fit * Math.max(0, weight - match.score / (page.prior || 1)),
      TUNING.linkText * weightBy((i) => called[i]),
      title.fit > EXACT_FIT ? TUNING.exactTitle * weight : 0,
      (TUNING.overview * weight * title.share ** 2 * page.popularity) / 255,
      isHome ? TUNING.home * weight : 0,
      ...worths.map((worth, kind) => worth * (kind === bestKind ? 1 : TUNING.lesserLabel)),
    ];
  }
}

/** It is the last bonus, as its scale depends on all pages' scores by words. */
export function addMeaning(ranked: RankedPage, bonus: number): void {
  ranked.bonuses.push(bonus);
  ranked.score = ranked.key = ownScoreOf(ranked);
}

export function ownScoreOf({ match, page, bonuses, factors }: RankedPage): number {
  const sum = match.score + sumOf(bonuses, (value) => value) * page.prior;
  return Object.values(factors).reduce((product, factor) => product * factor, sum);
}

/** Ties go by URL. */
export function bestFirst(a: RankedPage, b: RankedPage): number {
  return a.key === b.key ? compareText(a.page.url, b.page.url) : b.key - a.key;
}
