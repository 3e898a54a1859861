import { addTo } from "../../base/collections.ts";
import { keywordTerm } from "../../index/terms.ts";
import { hostOf } from "../../url/parts.ts";
import { siteTerm } from "../page-facts.ts";
import type { Clause, Plan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import { type Candidate, precedes, urlOf } from "../scoring/collector.ts";
import type { Compiler } from "../scoring/compile.ts";
import { type Retrieved, retrieve } from "../scoring/retrieve.ts";
import { TUNING } from "../tuning.ts";
import { CopyFolder } from "./copies.ts";
import { diversify } from "./diversity.ts";
import { gatherEvidence } from "./evidence.ts";
import { pinnedPage } from "./pins.ts";
import { Judge, type Ranked, rescore } from "./rerank.ts";

/** How far down a search goes for hits when most pages are copies. */
const MAX_DEPTH = 25_000;
/** When one host has this share of the best pages, the best of the other hosts are reranked too. */
const CROWDED_SHARE = 0.9;
const OTHER_HOSTS_DEPTH = 20;

export interface Ranking extends Omit<Retrieved, "candidates"> {
  /** At least as many as were asked for, if there are so many. */
  hits: Ranked[];
}

/** Puts the matching pages in their final order. The order never depends on how many are wanted, so paging is stable. */
export class Ranker {
  readonly #compiler: Compiler;
  readonly #plan: Plan;
  readonly #request: SearchRequest;
  readonly #judge: Judge;

  constructor(compiler: Compiler, plan: Plan, request: SearchRequest) {
    this.#compiler = compiler;
    this.#plan = plan;
    this.#request = request;
    this.#judge = new Judge(plan, request.match === "auto");
  }

  rank(): Ranking {
    const { offset, limit, sort, facets, match } = this.#request;
    const fetch = (size: number): Retrieved =>
      retrieve(this.#compiler, this.#plan, match === "all", { size, byDate: sort === "date", keepAll: facets });
    let depth = TUNING.rerankDepth;
    const { candidates, ...totals } = fetch(depth);
    const reranks = sort === "relevance" && this.#plan.items.length > 0;
    const head = this.#judged(reranks ? [...candidates, ...this.#fromOtherHosts(candidates)] : candidates);
    if (reranks) head.forEach(rescore);

    const folder = new CopyFolder();
    for (const page of head.sort((a, b) => (precedes(a, b) ? -1 : 1))) folder.add(page, true);
    const first = reranks ? diversify(folder.hits) : folder.hits;
    const seen = new Set(head.map(({ url }) => url));
    for (let found = candidates; found.length === depth && folder.hits.length < offset + limit && depth < MAX_DEPTH; ) {
      const known = depth;
      depth = Math.min(MAX_DEPTH, Math.max(4 * depth, offset + limit));
      found = fetch(depth).candidates;
      for (const page of this.#judged(found.slice(known))) if (!seen.has(page.url)) folder.add(page, false);
    }
    const hits = [...first, ...folder.hits.slice(first.length)];
    // A host's lowered hits may now score less than pages that were not reranked, and scores must never rise.
    for (let i = 1; i < hits.length && reranks; i++) hits[i].score = Math.min(hits[i].score, hits[i - 1].score);
    return this.#withPin({ ...totals, hits });
  }

  #withPin(ranking: Ranking): Ranking {
    const page = pinnedPage(this.#compiler, this.#plan, this.#request);
    if (!page) return ranking;
    const { hits, total } = ranking;
    const pinned = hits.find(({ url }) => url === page.url) ?? this.#judged([page])[0];
    const { hasItem } = pinned.judgement.evidence;
    const wasCounted = this.#request.match === "all" ? !hasItem.includes(false) : hasItem.includes(true);
    const others = hits
      .filter((hit) => hit !== pinned)
      .map((hit) => ({ ...hit, copies: hit.copies.filter((url) => url !== page.url) }));
    return {
      ...ranking,
      total: total + Number(!wasCounted),
      hits: [{ ...pinned, score: hits[0]?.score ?? 1, isPinned: true }, ...others],
    };
  }

  #judged(candidates: readonly Candidate[]): Ranked[] {
    return gatherEvidence(this.#compiler, this.#plan, candidates).map((evidence, i) => {
      const { view, doc, score, key } = candidates[i];
      const judgement = this.#judge.judge(evidence);
      return {
        view,
        doc,
        score,
        key,
        url: urlOf(candidates[i]),
        judgement,
        firstScore: score,
        isReranked: false,
        copies: [],
        diversity: 1,
      };
    });
  }

  #fromOtherHosts(best: readonly Candidate[]): Candidate[] {
    if (best.length < TUNING.rerankDepth || !this.#hasManyHosts()) return [];
    const counts = new Map<string, number>();
    const host = best
      .map((candidate) => hostOf(urlOf(candidate)))
      .find((name) => addTo(counts, name) >= CROWDED_SHARE * best.length);
    if (!host) return [];
    const elsewhere: Clause = { kind: "not", clause: { kind: "word", weight: 0, exact: [siteTerm(host)], stems: [] } };
    const plan = { ...this.#plan, conditions: [...this.#plan.conditions, elsewhere] };
    const { candidates } = retrieve(this.#compiler, plan, this.#request.match === "all", {
      size: OTHER_HOSTS_DEPTH,
      countUpTo: 0,
    });
    return candidates.filter((other) => !best.some(({ view, doc }) => view === other.view && doc === other.doc));
  }

  #hasManyHosts(): boolean {
    const hosts = new Set<string>();
    for (const { segment } of this.#compiler.lexicon.snapshot.views) {
      for (const { term } of segment.content.dictionary.startingWith(keywordTerm("site", "")))
        if (hosts.add(term).size > 1) return true;
    }
    return false;
  }
}
