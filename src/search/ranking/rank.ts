import { similarity } from "../../analysis/sketch.ts";
import { formsOf } from "../../analysis/tokens.ts";
import { addTo, entryOf } from "../../base/collections.ts";
import type { Outline } from "../../index/outline.ts";
import { hostOf } from "../../url/parts.ts";
import { type DuplicateKeys, decodeDuplicateKeys, siteTerm } from "../page-facts.ts";
import type { Clause, QueryPlan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Match, RetrievalOptions, Retrieved, Searcher } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { bestFirst, type RankedPage, Reranker, rescore } from "./rerank.ts";

/** How far down a search goes for hits when most pages are copies. */
export const MAX_DEPTH = 25_000;

interface Ranking extends Omit<Retrieved, "matches"> {
  /** At least as many as were asked for, if there are so many. */
  hits: RankedPage[];
}

/** Puts the matching pages in their final order. The order never depends on how many are wanted, so paging is stable. */
export class Ranker {
  readonly #searcher: Searcher;
  readonly #plan: QueryPlan;
  readonly #request: SearchRequest;
  readonly #reranker: Reranker;

  constructor(searcher: Searcher, plan: QueryPlan, request: SearchRequest) {
    this.#searcher = searcher;
    this.#plan = plan;
    this.#request = request;
    this.#reranker = new Reranker(plan, request.match === "auto");
  }

  rank(): Ranking {
    const { offset, limit, sort, facets } = this.#request;
    let depth = TUNING.rerankDepth;
    const { matches, ...totals } = this.#retrieve(this.#plan, { size: depth, facets });
    const reranks = sort === "relevance" && this.#plan.items.length > 0;
    const best = this.#withFeatures(matches);
    const head = reranks ? [...best, ...this.#fromOtherHosts(best)] : best;
    if (reranks) head.forEach(rescore);

    const collapser = new DuplicateCollapser();
    for (const hit of head.sort(bestFirst)) collapser.add(hit, true);
    const first = reranks ? diversify(collapser.hits) : collapser.hits;
    const seen = new Set(head.map(({ page }) => page.url));
    for (let found = matches; found.length === depth && collapser.hits.length < offset + limit && depth < MAX_DEPTH; ) {
      const known = depth;
      depth = Math.min(MAX_DEPTH, Math.max(4 * depth, offset + limit));
      found = this.#retrieve(this.#plan, { size: depth }).matches;
      for (const hit of this.#withFeatures(found.slice(known))) if (!seen.has(hit.page.url)) collapser.add(hit, false);
    }
    const hits = [...first, ...collapser.hits.slice(first.length)];
    // A host's lowered hits may now score less than pages that were not reranked, and scores must never rise.
    for (let i = 1; i < hits.length && reranks; i++) hits[i].score = Math.min(hits[i].score, hits[i - 1].score);
    return this.#withPin({ ...totals, hits });
  }

  #retrieve(plan: QueryPlan, retrieval: Omit<RetrievalOptions, "needsAll" | "byDate">): Retrieved {
    const { match, sort } = this.#request;
    return this.#searcher.retrieve(plan, { ...retrieval, needsAll: match === "all", byDate: sort === "date" });
  }

  #withPin(ranking: Ranking): Ranking {
    const url = pinnedUrl(this.#plan, this.#request);
    const match = url === undefined ? undefined : this.#searcher.pageAt(url, this.#plan);
    if (!match) return ranking;
    const { hits, total } = ranking;
    const pinned = hits.find(({ page }) => page.url === url) ?? this.#withFeatures([match])[0];
    const { hasItem } = pinned.features.evidence;
    const wasCounted = this.#request.match === "all" ? !hasItem.includes(false) : hasItem.includes(true);
    const others = hits
      .filter((hit) => hit !== pinned)
      .map((hit) => ({ ...hit, copies: hit.copies.filter((copy) => copy !== url) }));
    return {
      ...ranking,
      total: total + Number(!wasCounted),
      hits: [{ ...pinned, score: hits[0]?.score ?? 1, isPinned: true }, ...others],
    };
  }

  #withFeatures(matches: readonly Match[]): RankedPage[] {
    return this.#searcher.evidenceOf(this.#plan, matches).map((evidence, i) => {
      const match = matches[i];
      return {
        match,
        score: match.score,
        key: match.key,
        page: this.#searcher.factsOf(match),
        features: this.#reranker.featuresOf(evidence),
        isReranked: false,
        copies: [],
        diversity: 1,
      };
    });
  }

  #fromOtherHosts(best: readonly RankedPage[]): RankedPage[] {
    if (best.length < TUNING.rerankDepth || !this.#searcher.hasManyHosts()) return [];
    const urls = best.map(({ page }) => page.url);
    const counts = new Map<string, number>();
    const host = urls.map(hostOf).find((name) => addTo(counts, name) >= TUNING.diversity.crowdedShare * best.length);
    if (!host) return [];
    const elsewhere: Clause = { kind: "not", clause: { kind: "word", weight: 0, exact: [siteTerm(host)], stems: [] } };
    const plan = { ...this.#plan, conditions: [...this.#plan.conditions, elsewhere] };
    const { matches } = this.#retrieve(plan, { size: TUNING.diversity.otherHostsDepth, countUpTo: 0 });
    return this.#withFeatures(matches).filter(({ page }) => !urls.includes(page.url));
  }
}

/** Lowers the score of each host's further hits, so that one host does not fill the page. `hits` are the best first. */
function diversify(hits: readonly RankedPage[]): RankedPage[] {
  const counts = new Map<string, number>();
  const ordinals = hits.map(({ page }) => addTo(counts, hostOf(page.url)));
  if (counts.size < 2) return [...hits];
  for (const [i, hit] of hits.entries()) {
    hit.diversity = Math.max(
      TUNING.diversity.leastFactor,
      TUNING.diversity.decay ** Math.max(0, ordinals[i] - TUNING.diversity.freeHits),
    );
    hit.score = hit.key = hit.score * hit.diversity;
  }
  return hits.toSorted(bestFirst);
}

/** The URL that the owner has pinned to these words, in whatever case and with whatever filters they were typed. */
export function pinnedUrl({ items }: QueryPlan, { pins, sort }: SearchRequest): string | undefined {
  const entries = sort === "relevance" && items.length > 0 ? Object.entries(pins) : [];
  const words = entries.length > 0 ? formsOf(items.map(({ text }) => text).join(" ")).join(" ") : "";
  return entries.find(([query]) => formsOf(query).join(" ") === words)?.[1];
}

interface Group {
  hit: RankedPage;
  outline: Outline;
  duplicateKeys: DuplicateKeys;
}

/** Folds each page into the first before it of which it is a copy. */
class DuplicateCollapser {
  readonly #groups: Group[] = [];
  readonly #byTitle = new Map<number, Group[]>();
  readonly #byCanonical = new Map<string, Group[]>();

  get hits(): RankedPage[] {
    return this.#groups.map(({ hit }) => hit);
  }

  /** With `mayReplace`, a page that its copy names as the original takes that copy's place. */
  add(hit: RankedPage, mayReplace: boolean): void {
    const { url } = hit.page;
    const { outline } = hit.features.evidence;
    const duplicateKeys = decodeDuplicateKeys(outline.payload(), url);
    const sameTitle = entryOf(this.#byTitle, duplicateKeys.titleHash, () => []);
    const sameCanonical = entryOf(this.#byCanonical, duplicateKeys.canonical || url, () => []);
    const isLike =
      (least: number) =>
      (group: Group): boolean =>
        similarity(group.outline.sketch, outline.sketch) >= least;
    const group = sameCanonical.find(isLike(TUNING.declaredCopy)) ?? sameTitle.find(isLike(TUNING.nearCopy));
    if (!group) {
      const own = { hit, outline, duplicateKeys };
      for (const list of [this.#groups, sameTitle, sameCanonical]) list.push(own);
    } else if (mayReplace && group.duplicateKeys.canonical === url) {
      const { score, key, page, copies } = group.hit;
      group.hit = { ...hit, score, key, copies: [page.url, ...copies] };
    } else {
      group.hit.copies.push(url);
    }
  }
}
