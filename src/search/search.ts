import type { Catalog } from "./catalog.ts";
import { explain } from "./display/explain.ts";
import { toHit } from "./display/hit.ts";
import { Marker } from "./display/marks.ts";
import { countFacets } from "./facets.ts";
import { findImages } from "./images.ts";
import { Lexicon } from "./lexicon.ts";
import type { Plan } from "./query/clauses.ts";
import { planQuery } from "./query/plan.ts";
import { Synonyms } from "./query/synonyms.ts";
import { parseQuery } from "./query/syntax.ts";
import { wordsOf } from "./ranking/evidence.ts";
import { pinnedUrl } from "./ranking/pins.ts";
import { Ranker } from "./ranking/rank.ts";
import type { SearchRequest } from "./request.ts";
import { Compiler } from "./scoring/compile.ts";
import { hasFullMatch } from "./scoring/retrieve.ts";
import type { Snapshot } from "./snapshot.ts";
import { TUNING } from "./tuning.ts";
import type { Found, SearchResult } from "./types.ts";
import { correctionOf } from "./words/spelling.ts";
import { endsMidWord } from "./words/suggest.ts";

/** The stemmers of the snapshot's languages must be loaded. */
export function search(snapshot: Snapshot, catalog: Catalog, request: SearchRequest): Omit<SearchResult, "tookMs"> {
  const { query } = request;
  const lexicon = new Lexicon(snapshot);
  const compiler = new Compiler(lexicon, catalog, request.match === "auto" ? TUNING.presence : 0);
  const planOf = (text: string): Plan => planQuery(lexicon, { ...request, query: text });
  const find = (plan: Plan): Found => (request.images ? findImages : findPages)(compiler, catalog, plan, request);

  const typed = planOf(query);
  const synonyms = new Synonyms(request.synonyms);
  const isPinned = pinnedUrl(typed, request) !== undefined;
  const star = request.prefix && !isPinned && endsMidWord(compiler, request, synonyms) ? "*" : "";
  const plan = star ? planOf(query + star) : typed;
  const occurTogether = (forms: readonly string[]): boolean => hasFullMatch(compiler, planOf(forms.join(" ")));
  const correction = isPinned
    ? null
    : correctionOf(query, parseQuery(query + star), {
        lexicon,
        occurTogether,
        isDefined: (form) => synonyms.has(form),
      });
  if (correction !== null && request.correct && !hasFullMatch(compiler, plan)) {
    const found = find(planOf(correction + star));
    // An image's words are in no dictionary of words, so a query for them only looks misspelt.
    if (found.total > 0 && !(request.images && find(plan).hits.some(({ missing }) => missing.length === 0)))
      return { query, correction, corrected: true, ...found };
  }
  return { query, correction, corrected: false, ...find(plan) };
}

function findPages(compiler: Compiler, catalog: Catalog, plan: Plan, request: SearchRequest): Found {
  const { lexicon } = compiler;
  const { hits: ranked, total, totalIsExact, matches } = new Ranker(compiler, plan, request).rank();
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
