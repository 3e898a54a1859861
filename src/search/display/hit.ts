import { sumOf } from "../../base/collections.ts";
import { countIn } from "../../index/fields.ts";
import type { PageText } from "../catalog.ts";
import { type QueryPlan, wordsOf } from "../query/clauses.ts";
import { BONUS_NAMES, type RankedPage } from "../ranking/rerank.ts";
import { popularityFactor, qualityFactor } from "../scoring/bm25f.ts";
import type { PageFacts, Searcher } from "../searcher.ts";
import type { Explanation, Hit } from "../types.ts";
import type { Highlighter } from "./highlighter.ts";
import { findPassage } from "./snippet.ts";

const MAX_SECTION_TITLE = 120;

/** A hit with all that does not depend on the query. */
export function plainHit(searcher: Searcher, { id, url, date }: PageFacts, { head }: PageText, score: number): Hit {
  return {
    url,
    title: head.title || url,
    score,
    type: head.type,
    language: head.language,
    date: date === null ? null : new Date(date).toISOString(),
    sources: searcher.sourcesOf(id),
    meta: head.meta,
    copies: [],
    snippet: "",
    highlights: [],
    missing: [],
    section: null,
  };
}

/** Null if the page has gone since it was indexed. */
export function toHit(searcher: Searcher, plan: QueryPlan, highlighter: Highlighter, ranked: RankedPage): Hit | null {
  const page = searcher.textOf(ranked.page.id);
  if (!page) return null;
  const { snippet, block, snippetBlock } = findPassage(page, wordsOf(plan), highlighter, ranked.features);
  return {
    ...plainHit(searcher, ranked.page, page, ranked.score),
    copies: ranked.copies.toSorted(),
    snippet,
    highlights: highlighter.highlightsIn(snippet),
    missing: [...new Set(plan.items.filter((_, i) => !ranked.features.evidence.hasItem[i]).map(({ text }) => text))],
    section: pageOf(page, block ?? snippetBlock, ranked.page.url) ?? sectionOf(page, block, ranked.page.url),
  };
}

/** A PDF's hit names the page of its snippet, even if the answer is the document as a whole. */
function pageOf(text: PageText, block: number, url: string): Hit["section"] {
  const page = text.head.type === "pdf" ? text.block(block)?.page : undefined;
  return page === undefined ? null : pdfPageOf(url, page);
}

function sectionOf(page: PageText, block: number | null, url: string): Hit["section"] {
  const index = block === null ? undefined : page.block(block)?.section;
  const heading = index === undefined ? undefined : page.block(index);
  if (!heading || heading.text === page.head.title) return null;
  const title =
    heading.text.length > MAX_SECTION_TITLE
      ? `${[...heading.text].slice(0, MAX_SECTION_TITLE).join("")}…`
      : heading.text;
  // No fragment leads to a slide, a sheet or a chapter, but its name still tells the reader where to look.
  return { title, url: linkToAnchor(url, heading.anchor) };
}

/** The link to a heading or term, or to its page if no fragment leads there. */
export function linkToAnchor(url: string, anchor: string | undefined): string {
  return (anchor && URL.parse(`#${anchor}`, url)?.href) || url;
}

export function pdfPageOf(url: string, page: number): { title: string; url: string } {
  return { title: `Page ${page}`, url: `${url}#page=${page}` };
}

const FIELD_NAMES = ["body", "title", "heading", "definition", "url"];

export function explainScore(searcher: Searcher, plan: QueryPlan, hit: RankedPage): Explanation {
  const { match, page, features } = hit;
  const bonuses = features.bonuses.flatMap((value, i) =>
    hit.isReranked && value > 0 ? [[BONUS_NAMES[i], value]] : [],
  );
  return {
    ...(hit.isPinned && { pinned: true }),
    parts: { bm25f: match.score / page.prior, ...Object.fromEntries(bonuses) },
    factors: {
      pageRank: popularityFactor(page.popularity),
      quality: qualityFactor(page.quality),
      diversity: hit.diversity,
    },
    words: wordsOf(plan).map((word, i) => {
      return {
        word: word.text,
        weight: word.weight,
        fields: countsByField(searcher.occurrencesOf(word, match)),
        positions: [...features.evidence.positions[i]],
      };
    }),
  };
}

function countsByField({ inContent, inAnchors }: ReturnType<Searcher["occurrencesOf"]>): Record<string, number> {
  const counts = FIELD_NAMES.map((name, field): [string, number] => [
    name,
    sumOf(inContent, ({ count, marks }) => countIn(field, count, marks)),
  ]);
  return Object.fromEntries([...counts, ["anchor", inAnchors] as const].filter(([, count]) => count > 0));
}
