// The pages that are near a query in meaning, and what that adds to their scores.

import { isFunctionWord } from "../../analysis/function-words.ts";
import { sumOf } from "../../base/collections.ts";
import { TITLE_LABEL } from "../../index/outline-format.ts";
import { knowsLanguage } from "../../models/types.ts";
import type { NearChunk, NearPage, QueryVector } from "../meaning.ts";
import { askedText, type Clause, type QueryPlan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { PageFacts, Searcher } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import type { RankedPage } from "./rerank.ts";

/** What a page must have to be near at all: it passes the filters, and has the phrases and prefixes. */
export function conditionsForMeaning(
  { items, conditions }: QueryPlan,
  { match }: Pick<SearchRequest, "match">,
): Clause[] {
  return [...conditions, ...items.filter(({ isLiteral }) => isLiteral || match === "all").map(({ clause }) => clause)];
}

export interface MeaningMatch {
  /** Where the page's own nearest chunk starts. */
  block: number | undefined;
  /** Whether the query is long enough for that to be a better place to open than where its words are. */
  outweighsWords: boolean;
}

export class SemanticNeighbours {
  /** Those that are reranked, the nearest first. */
  readonly urls: string[];
  /** Those that are hits even without any of the words. */
  readonly matchingUrls: string[];
  readonly #nearest: Map<string, NearPage>;
  readonly #query: QueryVector;
  readonly #wordCount: number;
  readonly #searcher: Searcher;
  readonly #plan: QueryPlan;
  readonly #best: number;
  /** The similarity below which nothing is known, or nothing matters. */
  readonly #floor: number;

  constructor(searcher: Searcher, plan: QueryPlan, request: SearchRequest, query: QueryVector) {
    const { leastSimilarity, leastShareOfBest, leastSpan } = TUNING.meaning;
    const conditions = conditionsForMeaning(plan, request);
    const pages = searcher.nearest(query, conditions);
    const [best, last] = [pages[0], pages.at(-1)].map((page) => page?.chunks[0].similarity ?? 0);
    const least = Math.max(leastSimilarity, leastShareOfBest * best);
    this.#floor = Math.min(last, best - leastSpan);
    this.#nearest = new Map(pages.map((page) => [page.url, page]));
    this.#query = query;
    this.#searcher = searcher;
    this.#plan = plan;
    this.#best = best;
    this.#wordCount = plan.items.filter(({ exactForm }) => !isFunctionWord(exactForm ?? "")).length;
    this.urls = pages.map(({ url }) => url);
    // Where some words are required, every neighbour matches by words.
    const matching =
      conditions.length > plan.conditions.length ? [] : pages.filter(({ chunks }) => chunks[0].similarity >= least);
    this.matchingUrls = matching.map(({ url }) => url);
  }

  /**
   * A word that is on no page may be no mistake. "vacation" is not "location" if the page that it is near lacks that word,
   * and the other spelling is further from any page.
   */
  isMeantRatherThan(other: SemanticNeighbours): boolean {
    const urls = this.matchingUrls.slice(0, 1);
    const isLoneWord = this.#wordCount === 1;
    // A slip is seldom in a word's first letter.
    const mayBeSlip = !isLoneWord || askedText(this.#plan)[0] === askedText(other.#plan)[0];
    const lead = TUNING.meaning.typedLead[isLoneWord ? "loneWord" : "usual"];
    if (urls.length === 0 || (mayBeSlip && this.#best - other.#best < lead)) return false;
    const items = other.#plan.items.filter(({ text }) => !this.#plan.items.some((item) => item.text === text));
    return !this.#searcher.hasFullMatch({ items, extras: [], conditions: [{ kind: "pages", urls }] });
  }

  chunksOf(url: string): NearChunk[] {
    return this.#nearest.get(url)?.chunks ?? [];
  }

  /** Undefined unless the page, or a copy that it stands for, is near enough to say that it matches. */
  matchOf({ page, group }: RankedPage): MeaningMatch | undefined {
    const nearestIn = (url: string): NearChunk | undefined =>
      this.chunksOf(url).find(({ similarity }) => similarity >= TUNING.meaning.leastSimilarity);
    if (![page, ...group.map((copy) => copy.page)].some(({ url }) => nearestIn(url))) return undefined;
    return { block: nearestIn(page.url)?.block, outweighsWords: this.#wordCount > 2 };
  }

  /** For pages that have their scores by words, what meaning adds to each. It is on the scale of the best of them. */
  bonusesOf(pages: readonly RankedPage[]): number[] {
    if (pages.length === 0) return [];
    const top = pages.reduce((best, page) => (page.score > best.score ? page : best));
    const weight = this.#weightBeside(top) * Math.max(top.score, 1);
    const strengths = pages.map(({ group }) => Math.max(...group.map(({ page }) => this.#strengthOf(page))));
    const best = Math.max(...strengths);
    return pages.map(({ traits, score }, i) => {
      // The model cannot tell how near a page in another language is, so its words speak for it.
      const isUnread = strengths[i] === 0 && !knowsLanguage(this.#query.space, traits.language);
      return weight * (isUnread ? (best * score) / (top.score || 1) : strengths[i]);
    });
  }

  /** Words are trusted for a short query, for one that names a page or a section, and for one that quotes a page. */
  #weightBeside({ analysis }: RankedPage): number {
    const { weights, labelTrust, quotedWeight } = TUNING.meaning;
    const fit = Math.max(analysis.fitOf(TITLE_LABEL), analysis.fitOf(analysis.bestSectionLabel));
    if (analysis.verbatimShare === 1) return quotedWeight;
    const count = Math.min(Math.max(1, this.#wordCount), weights.length);
    return weights[count - 1] * (1 - fit) ** labelTrust;
  }

  /** A soft maximum of how far the page's chunks stand above the floor, so that several near ones beat a lucky one. */
  #strengthOf({ url, popularity }: PageFacts): number {
    const near = this.#nearest.get(url);
    if (!near) return 0;
    const { temperature, firstChunk, lengthEffect, popular } = TUNING.meaning;
    const sum = sumOf(
      near.chunks,
      ({ ordinal, similarity }) =>
        (ordinal === 0 ? firstChunk : 1) * Math.exp((similarity - this.#floor) / temperature),
    );
    return temperature * Math.log1p((sum * popular ** (popularity / 255)) / near.chunkCount ** lengthEffect);
  }
}
