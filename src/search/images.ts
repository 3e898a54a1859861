import { stemLanguage } from "../analysis/stem.ts";
import { tokensOf } from "../analysis/tokens.ts";
import { compareText, sumOf } from "../base/collections.ts";
import type { Image } from "../document/document.ts";
import { blockTest } from "../url/glob.ts";
import { Highlighter } from "./display/highlighter.ts";
import { plainHit } from "./display/hit.ts";
import { imageTerm, imageTexts } from "./page-facts.ts";
import { type QueryItem, type QueryPlan, wordsOf } from "./query/clauses.ts";
import { MAX_HITS, type SearchRequest } from "./request.ts";
import type { PageFacts, Searcher } from "./searcher.ts";
import { TUNING } from "./tuning.ts";
import type { Hit, SearchHits } from "./types.ts";

interface Match {
  page: PageFacts;
  image: Image;
  score: number;
  missing: string[];
}

/** Finds the pages whose images have the query's words, and then ranks those images one by one. */
export function findImages(searcher: Searcher, plan: QueryPlan, request: SearchRequest): SearchHits {
  const { languages } = searcher.vocabulary.statistics;
  const toImageItem = (item: QueryItem): QueryItem => {
    const exact = item.words.flatMap(({ text, forms }) =>
      [text, ...forms].flatMap((token) => languages.map((language) => imageTerm(token, language))),
    );
    return { ...item, clause: { kind: "word", weight: item.weight, exact: [...new Set(exact)], stems: [] } };
  };
  const pagePlan = {
    items: plan.items.map(toImageItem),
    extras: [],
    conditions: plan.conditions.filter((clause) => plan.items.length === 0 || !isWordExclusion(clause)),
  };
  const pages = searcher.retrieve(pagePlan, {
    size: MAX_HITS,
    needsAll: request.match === "all",
    facets: request.facets,
    isReranked: false,
  });

  const isBlocked = blockTest(request.blocked ?? []);
  const best = new Map<string, Match>();
  const excluded = plan.conditions.flatMap((clause) => (isWordExclusion(clause) ? clause.clause.exact : []));
  for (const page of pages.matches.map((match) => searcher.factsOf(match))) {
    const text = searcher.textOf(page.id);
    for (const image of text?.images() ?? []) {
      if (isBlocked(image.url)) continue;
      const match = scoreImage(page, image, plan.items, excluded, stemLanguage(text?.head.language ?? ""), request);
      if (match && match.score > (best.get(image.url)?.score ?? -1)) best.set(image.url, match);
    }
  }
  const dateOf = ({ page }: Match): number => (request.sort === "date" ? (page.date ?? -1e18) : 0);
  const matches = [...best.values()].sort(
    (a, b) => dateOf(b) - dateOf(a) || b.score - a.score || compareText(a.image.url, b.image.url),
  );
  const highlighter = new Highlighter(wordsOf(plan));
  return {
    total: matches.length,
    totalIsExact: pages.total <= MAX_HITS,
    hits: matches
      .slice(request.offset, request.offset + request.limit)
      .flatMap((match) => toImageHit(searcher, highlighter, match) ?? []),
    facets: pages.facets,
  };
}

/** `-word` is about each image, and not about its page. */
function isWordExclusion(
  clause: QueryPlan["conditions"][number],
): clause is { kind: "not"; clause: Extract<QueryItem["clause"], { kind: "word" }> } {
  return clause.kind === "not" && clause.clause.kind === "word";
}

function scoreImage(
  page: PageFacts,
  image: Image,
  items: readonly QueryItem[],
  excluded: readonly string[],
  language: string,
  { match }: SearchRequest,
): Match | null {
  const texts = imageTexts(image).map(
    (text) => new Set(tokensOf(text).map((token) => imageTerm(token.text, language))),
  );
  const worthOf = (tokens: readonly string[]): number =>
    TUNING.images.textWeights[
      texts.findIndex((terms) => tokens.some((token) => terms.has(imageTerm(token, language))))
    ] ?? 0;
  if (worthOf(excluded) > TUNING.images.textWeights[3]) return null;
  const worths = items.map(({ words, clause }) => {
    const each = words.map(({ text, forms }) => worthOf([text, ...forms]));
    // Any side of an OR will do, and a phrase or name needs all its words.
    return clause.kind === "any" || (clause.kind === "best" && words.some(({ follows }) => !follows))
      ? Math.max(...each)
      : Math.min(...each);
  });
  const missing = items.filter((_, i) => worths[i] === 0).map(({ text }) => text);
  if (missing.length > 0 && (match === "all" || missing.length === items.length)) return null;
  const sum = items.length === 0 ? 1 : sumOf(items.keys(), (i) => items[i].weight * worths[i]);
  return {
    page,
    image,
    missing,
    score: sum * (match === "auto" && missing.length === 0 ? TUNING.images.fullMatch : 1) * page.prior,
  };
}

function toImageHit(searcher: Searcher, highlighter: Highlighter, { page, image, score, missing }: Match): Hit | null {
  const text = searcher.textOf(page.id);
  if (!text) return null;
  const hit = plainHit(searcher, page, text, score);
  const snippet = [...new Set([image.alt, image.caption])].filter(Boolean).join(" — ") || image.nearby;
  return {
    ...hit,
    url: image.url,
    pageUrl: hit.url,
    alt: image.alt,
    snippet,
    highlights: highlighter.highlightsIn(snippet),
    missing,
  };
}
