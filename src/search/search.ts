import { explainScore } from "./display/explain.ts";
import { toHit } from "./display/hit.ts";
import { Marker } from "./display/marks.ts";
import { findImages } from "./images.ts";
import { type Plan, wordsOf } from "./query/clauses.ts";
import { planQuery } from "./query/plan.ts";
import { Synonyms } from "./query/synonyms.ts";
import { parseQuery } from "./query/syntax.ts";
import { pinnedUrl } from "./ranking/pins.ts";
import { Ranker } from "./ranking/rank.ts";
import type { SearchRequest } from "./request.ts";
import type { Searcher } from "./searcher.ts";
import type { Found, SearchResult } from "./types.ts";
import { correctionOf } from "./words/spelling.ts";
import { endsMidWord } from "./words/suggest.ts";

export function search(searcher: Searcher, request: SearchRequest): Omit<SearchResult, "tookMs"> {
  const { query } = request;
  const { vocabulary } = searcher;
  const planOf = (text: string): Plan => planQuery(vocabulary, { ...request, query: text });
  const find = (plan: Plan): Found => (request.images ? findImages : findPages)(searcher, plan, request);

  const typed = planOf(query);
  const synonyms = new Synonyms(request.synonyms);
  const isPinned = pinnedUrl(typed, request) !== undefined;
  const star = request.prefix && !isPinned && endsMidWord(searcher, request, synonyms) ? "*" : "";
  const plan = star ? planOf(query + star) : typed;
  const occurTogether = (forms: readonly string[]): boolean => searcher.hasFullMatch(planOf(forms.join(" ")));
  const correction = isPinned
    ? null
    : correctionOf(query, parseQuery(query + star), {
        vocabulary,
        occurTogether,
        isDefined: (form) => synonyms.has(form),
      });
  if (correction !== null && request.correct && !searcher.hasFullMatch(plan)) {
    const found = find(planOf(correction + star));
    // An image's words are in no dictionary of words, so a query for them only looks misspelt.
    if (found.total > 0 && !(request.images && find(plan).hits.some(({ missing }) => missing.length === 0)))
      return { query, correction, corrected: true, ...found };
  }
  return { query, correction, corrected: false, ...find(plan) };
}

function findPages(searcher: Searcher, plan: Plan, request: SearchRequest): Found {
  const { hits: ranked, ...totals } = new Ranker(searcher, plan, request).rank();
  const marker = new Marker(wordsOf(plan));
  const hits = ranked.slice(request.offset, request.offset + request.limit).flatMap((page) => {
    const hit = toHit(searcher, plan, marker, page);
    return hit && request.explain ? { ...hit, explain: explainScore(searcher, plan, page) } : (hit ?? []);
  });
  return { ...totals, hits };
}
