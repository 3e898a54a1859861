import { Highlighter } from "./display/highlighter.ts";
import { explainScore, toHit } from "./display/hit.ts";
import { withSiblings } from "./facet-choices.ts";
import { findImages } from "./images.ts";
import type { QueryVector } from "./meaning.ts";
import { type QueryPlan, wordsOf } from "./query/clauses.ts";
import { excludedIn, optionsIn } from "./query/exclusions.ts";
import { planQuery, SynonymMap } from "./query/plan.ts";
import { parseQuery } from "./query/syntax.ts";
import { CandidateRetriever } from "./ranking/candidates.ts";
import { SemanticNeighbours } from "./ranking/neighbours.ts";
import { pinnedUrl, Ranker } from "./ranking/rank.ts";
import type { SearchRequest } from "./request.ts";
import type { Searcher } from "./searcher.ts";
import { correctionOf } from "./spelling.ts";
import { endsMidWord } from "./suggest.ts";
import type { Facets, SearchHits, SearchResult } from "./types.ts";

export function search(searcher: Searcher, request: SearchRequest): Omit<SearchResult, "tookMs"> {
  const { query } = request;
  const { vocabulary } = searcher;
  const options = optionsIn(searcher, request);
  const excluded = [...new Set(excludedIn(parseQuery(query, options)))];
  const planOf = (text: string): QueryPlan => planQuery(vocabulary, { ...request, query: text }, options);
  const find = (plan: QueryPlan, neighbours?: SemanticNeighbours): SearchHits =>
    request.images ? findImages(searcher, plan, request) : findPages(searcher, plan, request, neighbours);

  const typed = planOf(query);
  const synonyms = SynonymMap.of(request.synonyms);
  const isPinned = pinnedUrl(vocabulary, typed, request) !== undefined;
  const star = request.prefix && !isPinned && endsMidWord(searcher, request, synonyms) ? "*" : "";
  const plan = star ? planOf(query + star) : typed;
  const occurTogether = (forms: readonly string[]): boolean => searcher.hasFullMatch(planOf(forms.join(" ")));
  const isInScope = (form: string): boolean =>
    !request.scope ||
    searcher.hasFullMatch(planQuery(vocabulary, { ...request, query: `"${form}"`, filter: request.scope }));
  const isKnown = (form: string): boolean => vocabulary.isOnAnyPage(form) && isInScope(form);
  const context = { vocabulary, isKnown, occurTogether, isDefined: (form: string) => synonyms.has(form) };
  const respelling = isPinned ? null : correctionOf(query, parseQuery(query + star), context);
  // Half a word means nothing to a model.
  const neighboursOf = (one: QueryPlan, vector?: QueryVector): SemanticNeighbours | undefined =>
    vector && !star && one.items.length > 0 ? new SemanticNeighbours(searcher, one, request, vector) : undefined;
  const neighbours = neighboursOf(plan, request.vector);
  const respelt = respelling === null ? undefined : planOf(respelling + star);
  const others = respelt && neighboursOf(respelt, request.correctionVector);
  const correction = others && neighbours?.isMeantRatherThan(others) ? null : respelling;
  const completed = (found: SearchHits, one: QueryPlan, vector?: QueryVector): SearchHits => {
    const count = (wider: QueryPlan): Facets | undefined =>
      request.images ? find(wider).facets : facetsOfPages(searcher, wider, request, neighboursOf(wider, vector));
    return found.facets ? { ...found, facets: withSiblings(vocabulary, one, request, found.facets, count) } : found;
  };
  if (correction !== null && respelt && request.correct && !searcher.hasFullMatch(plan)) {
    const found = find(respelt, others);
    // An image's words are in no dictionary of words, so a query for them only looks misspelt.
    if (found.total > 0 && !(request.images && find(plan).hits.some(({ missing }) => missing.length === 0)))
      return { query, correction, corrected: true, excluded, ...completed(found, respelt, request.correctionVector) };
  }
  return { query, correction, corrected: false, excluded, ...completed(find(plan, neighbours), plan, request.vector) };
}

function facetsOfPages(
  searcher: Searcher,
  plan: QueryPlan,
  request: SearchRequest,
  neighbours?: SemanticNeighbours,
): Facets | undefined {
  const retriever = new CandidateRetriever(searcher, plan, request, neighbours?.matchingUrls ?? []);
  return retriever.retrieve({ size: 1, facets: true, isReranked: false }).facets;
}

function findPages(
  searcher: Searcher,
  plan: QueryPlan,
  request: SearchRequest,
  neighbours?: SemanticNeighbours,
): SearchHits {
  const { hits: ranked, ...totals } = new Ranker(searcher, plan, request, neighbours).rank();
  const highlighter = new Highlighter(wordsOf(plan));
  const hits = ranked.flatMap((page) => {
    const hit = toHit(searcher, plan, highlighter, page, neighbours?.matchOf(page));
    if (hit && request.givesChunks) hit.chunks = neighbours?.chunksOf(hit.url);
    return hit && request.explain ? { ...hit, explain: explainScore(searcher, plan, page) } : (hit ?? []);
  });
  return { ...totals, hits };
}
