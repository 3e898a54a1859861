import { compareText, sumOf } from "../../base/collections.ts";
import {
  DEFINITION_LABEL,
  HEADING_LABEL,
  ID_LABEL,
  LABEL_KINDS,
  LEAD_LABEL,
  NAME_LABEL,
  TITLE_LABEL,
} from "../../index/outline-format.ts";
import type { Variant } from "../../url/variants.ts";
import type { PageTraits } from "../page-facts.ts";
import { asksForDigest } from "../page-kinds.ts";
import { askedText, type QueryItem, type QueryPlan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Match, MatchDetails, MatchEvidence, PageFacts } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { PageAnalyser } from "./page-analyser.ts";
import type { PageAnalysis } from "./page-analysis.ts";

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
  host: string;
  evidence: MatchEvidence;
  /** These two are empty until the page is analysed. Most copies never are. */
  details: MatchDetails;
  analysis: PageAnalysis;
  /** What each signal has added to its BM25F score, in the order of `BONUS_NAMES`. It is empty until it is reranked. */
  bonuses: readonly number[];
  /** What the sum has been multiplied by, besides the page's prior. */
  factors: { site: number; digest: number; contents: number; boost: number; diversity: number };
  isPinned: boolean;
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
  readonly #weight: number;
  readonly #analyser: PageAnalyser;
  readonly #favoursFuller: boolean;
  readonly #asksForDigest: boolean;
  readonly #sites: readonly NamedSite[];

  constructor(plan: QueryPlan, { match }: SearchRequest, sites: readonly NamedSite[]) {
    this.#items = plan.items;
    this.#weight = sumOf(plan.items, ({ weight }) => weight);
    this.#analyser = new PageAnalyser(plan.items);
    this.#favoursFuller = match === "auto";
    this.#asksForDigest = asksForDigest(askedText(plan));
    this.#sites = sites;
  }

  /** Finds the page's labels and sections that fit the query. It must have its details. */
  analyse(ranked: RankedPage): void {
    const site = this.#sites.find(({ start }) => ranked.traits.base.startsWith(start));
    ranked.factors.site = site ? TUNING.namedSite : 1;
    ranked.analysis = this.#analyser.analyse(ranked.evidence.outline, ranked.details.positions, site?.word ?? -1);
  }

  /** The page must be analysed. `isHome` says that the query is the name of the site whose home page it is. */
  rescore(ranked: RankedPage, isHome: boolean): void {
    const { analysis, factors } = ranked;
    ranked.bonuses = this.#bonusesOf(ranked, isHome);
    const isAskedFor = this.#asksForDigest || analysis.fitOf(TITLE_LABEL) >= TUNING.convincingFit;
    factors.digest = ranked.traits.isDigest && !isAskedFor ? TUNING.digest : 1;
    // A list of links is the page on its subject, if that is a chapter's contents.
    factors.contents = analysis.isWholeTitle || isHome ? 1 / ranked.traits.listing : 1;
    ranked.score = ranked.key = ownScoreOf(ranked);
  }

  #bonusesOf({ match, evidence: { hasItem }, details, analysis, page }: RankedPage, isHome: boolean): number[] {
    const items = this.#items;
    const weight = this.#weight;
    let exactWeight = 0;
    let calledWeight = 0;
    // The texts of links to a page are one more section of it, in which the words stand side by side.
    let asSection = 1;
    for (let i = 0; i < items.length; i++) {
      const called = details.inAnchors[i] / (details.inAnchors[i] + TUNING.halfLinkText);
      if (items[i].exactForm === null ? hasItem[i] : details.hasExact[i]) exactWeight += items[i].weight;
      calledWeight += items[i].weight * called;
      asSection = Math.min(asSection, called);
    }
    const withheld = Math.max(0, weight - match.score / (page.prior || 1));
    const bestLabel = bestLabelOf(analysis);
    const labelBonusOf = (kind: number): number =>
      TUNING.labels[kind] * analysis.fitOf(kind) * weight * (kind === bestLabel ? 1 : TUNING.lesserLabel);
    return [
      this.#favoursFuller && items.length > 1 && !hasItem.includes(false) ? TUNING.completeness * weight : 0,
      TUNING.exactness * exactWeight,
      TUNING.proximity * weight * (this.#analyser.hasPairs ? Math.max(asSection, analysis.proximity) : 0),
      TUNING.verbatim * weight * analysis.verbatimShare ** 2,
      TUNING.sections.weight * Math.max(asSection * weight, analysis.bestSectionScore),
      TUNING.lengthRelief * analysis.fitOf(analysis.bestSectionLabel) * withheld,
      TUNING.linkText * calledWeight,
      analysis.fitOf(TITLE_LABEL) > EXACT_FIT ? TUNING.exactTitle * weight : 0,
      (TUNING.overview * weight * analysis.shareOf(TITLE_LABEL) ** 2 * page.popularity) / 255,
      isHome ? TUNING.home * weight : 0,
      labelBonusOf(TITLE_LABEL),
      labelBonusOf(HEADING_LABEL),
      labelBonusOf(DEFINITION_LABEL),
      labelBonusOf(ID_LABEL),
      labelBonusOf(LEAD_LABEL),
      labelBonusOf(NAME_LABEL),
    ];
  }
}

/** The kind of label that is worth most, which alone counts in full. */
function bestLabelOf(analysis: PageAnalysis): number {
  let best = 0;
  for (let kind = 1; kind < LABEL_KINDS; kind++)
    if (TUNING.labels[kind] * analysis.fitOf(kind) > TUNING.labels[best] * analysis.fitOf(best)) best = kind;
  return best;
}

/** It is the last bonus, as its scale depends on all pages' scores by words. */
export function addMeaning(ranked: RankedPage, bonus: number): void {
  ranked.bonuses = [...ranked.bonuses, bonus];
  ranked.score = ranked.key = ownScoreOf(ranked);
}

export function ownScoreOf({ match, page, bonuses, factors }: RankedPage): number {
  let bonus = 0;
  for (let i = 0; i < bonuses.length; i++) bonus += bonuses[i];
  const { site, digest, contents, boost, diversity } = factors;
  return (match.score + bonus * page.prior) * site * digest * contents * boost * diversity;
}

/** Ties go by URL. */
export function bestFirst(a: RankedPage, b: RankedPage): number {
  return a.key === b.key ? compareText(a.page.url, b.page.url) : b.key - a.key;
}
