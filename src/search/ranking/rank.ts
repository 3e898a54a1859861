import { addTo } from "../../base/collections.ts";
import { hostOf } from "../../url/parts.ts";
import { siteTerm } from "../page-facts.ts";
import type { Clause, Plan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Match, Retrieval, Retrieved, Searcher } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { CopyFolder } from "./copies.ts";
import { diversify } from "./diversity.ts";
import { pinnedUrl } from "./pins.ts";
import { bestFirst, Judge, type Ranked, rescore } from "./rerank.ts";

/** How far down a search goes for hits when most pages are copies. */
export const MAX_DEPTH = 25_000;
/** When one host has this share of the best pages, the best of the other hosts are reranked too. */
const CROWDED_SHARE = 0.9;
const OTHER_HOSTS_DEPTH = 20;

export interface Ranking extends Omit<Retrieved, "matches"> {
  /** At least as many as were asked for, if there are so many. */
  hits: Ranked[];
}

/** Puts the matching pages in their final order. The order never depends on how many are wanted, so paging is stable. */
export class Ranker {
  readonly #searcher: Searcher;
  readonly #plan: Plan;
  readonly #request: SearchRequest;
  readonly #judge: Judge;

  constructor(searcher: Searcher, plan: Plan, request: SearchRequest) {
    this.#searcher = searcher;
    this.#plan = plan;
    this.#request = request;
    this.#judge = new Judge(plan, request.match === "auto");
  }

  rank(): Ranking {
    const { offset, limit, sort, facets } = this.#request;
    let depth = TUNING.rerankDepth;
    const { matches, ...totals } = this.#retrieve(this.#plan, { size: depth, facets });
    const reranks = sort === "relevance" && this.#plan.items.length > 0;
    const best = this.#judged(matches);
    const head = reranks ? [...best, ...this.#fromOtherHosts(best)] : best;
    if (reranks) head.forEach(rescore);

    const folder = new CopyFolder();
    for (const hit of head.sort(bestFirst)) folder.add(hit, true);
    const first = reranks ? diversify(folder.hits) : folder.hits;
    const seen = new Set(head.map(({ page }) => page.url));
    for (let found = matches; found.length === depth && folder.hits.length < offset + limit && depth < MAX_DEPTH; ) {
      const known = depth;
      depth = Math.min(MAX_DEPTH, Math.max(4 * depth, offset + limit));
      found = this.#retrieve(this.#plan, { size: depth }).matches;
      for (const hit of this.#judged(found.slice(known))) if (!seen.has(hit.page.url)) folder.add(hit, false);
    }
    const hits = [...first, ...folder.hits.slice(first.length)];
    // A host's lowered hits may now score less than pages that were not reranked, and scores must never rise.
    for (let i = 1; i < hits.length && reranks; i++) hits[i].score = Math.min(hits[i].score, hits[i - 1].score);
    return this.#withPin({ ...totals, hits });
  }

  #retrieve(plan: Plan, retrieval: Omit<Retrieval, "needsAll" | "byDate">): Retrieved {
    const { match, sort } = this.#request;
    return this.#searcher.retrieve(plan, { ...retrieval, needsAll: match === "all", byDate: sort === "date" });
  }

  #withPin(ranking: Ranking): Ranking {
    const url = pinnedUrl(this.#plan, this.#request);
    const match = url === undefined ? undefined : this.#searcher.pageAt(url, this.#plan);
    if (!match) return ranking;
    const { hits, total } = ranking;
    const pinned = hits.find(({ page }) => page.url === url) ?? this.#judged([match])[0];
    const { hasItem } = pinned.judgement.evidence;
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

  #judged(matches: readonly Match[]): Ranked[] {
    return this.#searcher.evidenceOf(this.#plan, matches).map((evidence, i) => {
      const match = matches[i];
      return {
        match,
        score: match.score,
        key: match.key,
        page: this.#searcher.factsOf(match),
        judgement: this.#judge.judge(evidence),
        isReranked: false,
        copies: [],
        diversity: 1,
      };
    });
  }

  #fromOtherHosts(best: readonly Ranked[]): Ranked[] {
    if (best.length < TUNING.rerankDepth || !this.#searcher.hasManyHosts()) return [];
    const urls = best.map(({ page }) => page.url);
    const counts = new Map<string, number>();
    const host = urls.map(hostOf).find((name) => addTo(counts, name) >= CROWDED_SHARE * best.length);
    if (!host) return [];
    const elsewhere: Clause = { kind: "not", clause: { kind: "word", weight: 0, exact: [siteTerm(host)], stems: [] } };
    const plan = { ...this.#plan, conditions: [...this.#plan.conditions, elsewhere] };
    const { matches } = this.#retrieve(plan, { size: OTHER_HOSTS_DEPTH, countUpTo: 0 });
    return this.#judged(matches).filter(({ page }) => !urls.includes(page.url));
  }
}
