// The pages that are near a query in meaning, and what that adds to their scores.

import { isFunctionWord } from "../../analysis/function-words.ts";
import { primaryLanguage } from "../../analysis/stem.ts";
import type { NearChunk, NearPage, QueryVector } from "../meaning.ts";
import type { Clause, QueryPlan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Searcher } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { bestSectionLabel } from "./labels.ts";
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

export class Neighbours {
  /** Those that are reranked, the nearest first. */
  readonly urls: string[];
  /** Those that are hits even without any of the words. */
  readonly matchingUrls: string[];
  readonly #nearest: Map<string, NearPage>;
  readonly #query: QueryVector;
  readonly #wordCount: number;

  constructor(searcher: Searcher, plan: QueryPlan, request: SearchRequest, query: QueryVector) {
    const { leastSimilarity, leastShareOfBest } = TUNING.meaning;
    const conditions = conditionsForMeaning(plan, request);
    const pages = searcher.nearest(query, conditions);
    const least = Math.max(leastSimilarity, leastShareOfBest * (pages[0]?.chunks[0].similarity ?? 0));
    this.#nearest = new Map(pages.map((page) => [page.url, page]));
    this.#query = query;
    this.#wordCount = plan.items.filter(({ exactForm }) => !isFunctionWord(exactForm ?? "")).length;
    this.urls = pages.map(({ url }) => url);
    // Where some words are required, every neighbour matches by words.
    const matching =
      conditions.length > plan.conditions.length ? [] : pages.filter(({ chunks }) => chunks[0].similarity >= least);
    this.matchingUrls = matching.map(({ url }) => url);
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
    const T = TUNING.meaning;
    const top = pages.reduce((best, page) => (page.score > best.score ? page : best), pages[0]);
    const all = [...this.#nearest.values()];
    const best = Math.max(T.leastBest, ...all.map((page) => this.#strengthOf(page)));
    const last = all.at(-1)?.chunks[0].similarity ?? 0;
    const floor = Math.min(Math.max(last, best - T.maxSpan), best - T.minSpan);
    const fit = top?.labels.length ? Math.max(top.labels[0].fit, bestSectionLabel(top.labels).fit) : 0;
    const weight =
      T.weights[Math.min(this.#wordCount, T.weights.length) - 1] *
      (1 - T.labelTrust * fit) *
      Math.max(top?.score ?? 0, 1);
    const { languages } = this.#query.space;
    return pages.map(({ group, traits, score }) => {
      const strength = Math.max(...group.map(({ page }) => this.#strengthOf(this.#nearest.get(page.url))));
      // The model cannot tell how near a page in another language is, so its words speak for it.
      if (strength === 0 && languages && !languages.includes(primaryLanguage(traits.language)))
        return (weight * score) / (top.score || 1);
      return weight * (Math.max(0, strength - floor) / (best - floor)) ** T.power;
    });
  }

  #strengthOf(page: NearPage | undefined): number {
    if (!page) return 0;
    const T = TUNING.meaning;
    const [first, ...rest] = page.chunks;
    return (
      first.similarity +
      T.support *
        rest
          .slice(0, T.supporters)
          .reduce((sum, { similarity }) => sum + Math.max(0, similarity - first.similarity + T.supportSpan), 0)
    );
  }
}
