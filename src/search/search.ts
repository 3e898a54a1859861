import type { Catalog } from "./catalog.ts";
import { explain } from "./display/explain.ts";
import { toHit } from "./display/hit.ts";
import { Marker } from "./display/marks.ts";
import { countFacets } from "./facets.ts";
import { Lexicon } from "./lexicon.ts";
import { planQuery } from "./query/plan.ts";
import { wordsOf } from "./ranking/evidence.ts";
import { Ranker } from "./ranking/rank.ts";
import type { SearchRequest } from "./request.ts";
import { Compiler } from "./scoring/compile.ts";
import type { Snapshot } from "./snapshot.ts";
import { TUNING } from "./tuning.ts";
import type { SearchResult } from "./types.ts";

type Found = Pick<SearchResult, "total" | "totalIsExact" | "hits" | "facets">;

/** The stemmers of the snapshot's languages must be loaded. */
export function search(snapshot: Snapshot, catalog: Catalog, request: SearchRequest): Omit<SearchResult, "tookMs"> {
  const compiler = new Compiler(new Lexicon(snapshot), catalog, request.match === "auto" ? TUNING.presence : 0);
  return { query: request.query, correction: null, corrected: false, ...findPages(compiler, catalog, request) };
}

function findPages(compiler: Compiler, catalog: Catalog, request: SearchRequest): Found {
  const { lexicon } = compiler;
  const plan = planQuery(lexicon, request);
  const { hits: ranked, total, totalIsExact, matches } = new Ranker(compiler, plan, request).rank();
  // Lowering a host's further hits may leave them below pages that were not reranked. Scores must still never rise.
  for (let i = 1; i < ranked.length && request.sort === "relevance"; i++)
    ranked[i].score = Math.min(ranked[i].score, ranked[i - 1].score);
  const marker = new Marker(wordsOf(plan));
  const hits = ranked.slice(request.offset, request.offset + request.limit).flatMap((page) => {
    const hit = toHit(catalog, plan, marker, page);
    return hit && request.explain ? { ...hit, explain: explain(lexicon, plan, page) } : (hit ?? []);
  });
  return {
    total,
    totalIsExact,
    hits,
    ...(request.facets && { facets: countFacets(lexicon.snapshot, catalog, matches) }),
  };
}
