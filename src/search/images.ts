import { stemLanguage } from "../analysis/stem.ts";
import { tokensOf } from "../analysis/tokens.ts";
import { addTo, compareText, entryOf, sumOf } from "../base/collections.ts";
import { type Image, isDescribed } from "../document/document.ts";
import { blockTest } from "../url/glob.ts";
import { hostOf } from "../url/parts.ts";
import { variantOf } from "../url/variants.ts";
import type { PageText } from "./catalog.ts";
import { Highlighter } from "./display/highlighter.ts";
import { linkToAnchor, plainHit } from "./display/hit.ts";
import { repeatsTitle, sectionTitleOf } from "./display/titles.ts";
import { commonestFirst } from "./facets.ts";
import { imageTerm, imageTexts } from "./page-facts.ts";
import { type QueryItem, type QueryPlan, wordsOf } from "./query/clauses.ts";
import { MAX_HITS, type SearchRequest } from "./request.ts";
import type { PageFacts, Searcher } from "./searcher.ts";
import { TUNING } from "./tuning.ts";
import type { Facets, Hit, SearchHits } from "./types.ts";

const TEMPLATE_PAGES = 10;

/** An image on one page. */
interface Match {
  page: PageFacts;
  head: PageText["head"];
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
  const pages = searcher.retrieve(pagePlan, { size: MAX_HITS, needsAll: request.match === "all", isReranked: false });

  const isBlocked = blockTest(request.blocked ?? []);
  const excluded = plan.conditions.flatMap((clause) => (isWordExclusion(clause) ? clause.clause.exact : []));
  const matchesByUrl = new Map<string, Match[]>();
  for (const page of pages.matches.map((match) => searcher.factsOf(match))) {
    const text = searcher.textOf(page.id);
    if (!text) continue;
    for (const image of text.images()) {
      if (isBlocked(image.url)) continue;
      const match = scoreImage(page, text.head, image, plan.items, excluded, request);
      if (match) entryOf(matchesByUrl, image.url, () => []).push(match);
    }
  }
  const images = [...matchesByUrl.values()].filter((matches) => !isTemplate(matches));
  const dateOf = ({ page }: Match): number => (request.sort === "date" ? (page.date ?? -1e18) : 0);
  const best = images
    .map(bestOf)
    .sort((a, b) => dateOf(b) - dateOf(a) || b.score - a.score || compareText(a.image.url, b.image.url));
  const highlighter = new Highlighter(wordsOf(plan));
  return {
    total: best.length,
    totalIsExact: pages.total <= MAX_HITS,
    hits: best
      .slice(request.offset, request.offset + request.limit)
      .flatMap((match) => toImageHit(searcher, highlighter, match) ?? []),
    ...(request.facets && {
      facets: countImages(searcher, images),
      dated: images.filter((matches) => matches.some(({ page }) => page.date !== null)).length,
    }),
  };
}

/** Whether the image is a part of the site's frame: many different pages show it, and none says much of it. */
function isTemplate(matches: readonly Match[]): boolean {
  return (
    matches.length >= TEMPLATE_PAGES &&
    !matches.some(({ image }) => isDescribed(image)) &&
    new Set(matches.map(({ page }) => variantOf(page.url).base)).size >= TEMPLATE_PAGES
  );
}

/** Of the matches of one image. A page that shows a folder's picture says more of it than the file's own name does. */
function bestOf(matches: readonly Match[]): Match {
  const byScore = matches.toSorted((a, b) => b.score - a.score);
  return { ...(byScore.find(({ page, image }) => page.url !== image.url) ?? byScore[0]), score: byScore[0].score };
}

/** An image counts once for each value that one of its pages has. */
function countImages(searcher: Searcher, images: readonly Match[][]): Facets {
  const count = (valuesOf: (match: Match) => string | string[]): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const matches of images) for (const value of new Set(matches.flatMap(valuesOf))) addTo(counts, value);
    return commonestFirst([...counts]);
  };
  const sources = new Map<number, string[]>();
  return {
    site: count(({ page }) => hostOf(page.url) || []),
    source: count(({ page: { id } }) => entryOf(sources, id, () => searcher.sourcesOf(id))),
    type: count(({ head }) => head.type),
    language: count(({ head }) => head.language),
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
  head: PageText["head"],
  image: Image,
  items: readonly QueryItem[],
  excluded: readonly string[],
  { match }: SearchRequest,
): Match | null {
  const language = stemLanguage(head.language);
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
    head,
    image,
    missing,
    score: sum * (match === "auto" && missing.length === 0 ? TUNING.images.fullMatch : 1) * page.prior,
  };
}

function toImageHit(searcher: Searcher, highlighter: Highlighter, { page, image, score, missing }: Match): Hit | null {
  const text = searcher.textOf(page.id);
  if (!text) return null;
  const hit = plainHit(searcher, page, text, score);
  const { url, alt, caption, nearby, heading, anchor } = image;
  const label = caption.includes(alt) ? caption : alt.includes(caption) ? alt : `${alt} — ${caption}`;
  const snippet = label || (url !== page.url && nearby) || imageTexts(image)[2].replace(/[-_]+/g, " ");
  const title = heading && !repeatsTitle(heading, hit.title) ? heading : snippet;
  return {
    ...hit,
    url,
    pageUrl: hit.url,
    alt,
    snippet,
    highlights: highlighter.highlightsIn(snippet),
    missing,
    section: anchor ? { title: sectionTitleOf(title), url: linkToAnchor(hit.url, anchor) } : null,
  };
}
