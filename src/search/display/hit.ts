import { compareText, sumOf } from "../../base/collections.ts";
import { countIn } from "../../index/fields.ts";
import { END } from "../../index/postings/format.ts";
import { newestFirst } from "../../url/variants.ts";
import type { PageText } from "../catalog.ts";
import { occurrencesIn } from "../position-runs.ts";
import { type QueryPlan, wordsOf } from "../query/clauses.ts";
import { isTranslated } from "../ranking/copies.ts";
import type { MeaningMatch } from "../ranking/neighbours.ts";
import { BONUS_NAMES, ownScoreOf, type RankedPage } from "../ranking/rerank.ts";
import { popularityFactor, qualityFactor } from "../scoring/bm25f.ts";
import type { PageFacts, Searcher } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import type { Explanation, Hit } from "../types.ts";
import { lineOf } from "./code-line.ts";
import type { Highlighter } from "./highlighter.ts";
import { findPassage } from "./snippet.ts";
import { headingOf, sectionTitleOf } from "./titles.ts";

const MAX_MORE_SECTIONS = 3;

/** A hit with all that does not depend on the query. */
export function plainHit(searcher: Searcher, { id, url, date }: PageFacts, { head }: PageText, score: number): Hit {
  return {
    url,
    title: head.title || url,
    score,
    type: head.type,
    language: head.language,
    date: date === null ? null : new Date(date).toISOString(),
    ...(head.sender !== undefined && { sender: head.sender }),
    sources: searcher.sourcesOf(id),
    meta: { ...head.meta },
    copies: [],
    variants: [],
    snippet: "",
    highlights: [],
    missing: [],
    matched: "words",
    section: null,
    moreSections: [],
    ...(head.nameOnly && { nameOnly: true }),
  };
}

/** Null if the page has gone since it was indexed. */
export function toHit(
  searcher: Searcher,
  plan: QueryPlan,
  highlighter: Highlighter,
  ranked: RankedPage,
  near?: MeaningMatch,
): Hit | null {
  const page = searcher.textOf(ranked.page.id);
  if (!page) return null;
  const { snippet, block, snippetBlock } = findPassage(page, plan, highlighter, ranked, near);
  const { url } = ranked.page;
  const copies = ranked.group
    .filter((copy) => copy.page.url !== url)
    .sort((a, b) => compareText(a.page.url, b.page.url));
  const section = pageOf(page, block ?? snippetBlock, url) ?? sectionOf(page, block, url);
  const weights = wordsOf(plan).map(({ weight }) => weight);
  const line = lineOf(page, { snippet, block: snippetBlock }, highlighter, weights);
  return {
    ...plainHit(searcher, ranked.page, page, ranked.score),
    copies: copies.map((copy) => copy.page.url),
    variants: variantsAmong(copies, ranked),
    snippet,
    highlights: highlighter.highlightsIn(snippet),
    missing: [...new Set(plan.items.filter((_, i) => !ranked.evidence.hasItem[i]).map(({ text }) => text))],
    matched: !near ? "words" : ranked.evidence.hasItem.includes(true) ? "both" : "meaning",
    section,
    moreSections: moreSectionsOf(page, ranked, section),
    ...(line !== undefined && { line }),
  };
}

/** Those with a heading or term that has one of the words, and a link of their own. */
function moreSectionsOf(text: PageText, { analysis, page }: RankedPage, shown: Hit["section"]): Hit["moreSections"] {
  const sections = analysis.sections();
  const others = sections
    .filter(({ score, isNamed }) => isNamed && score >= TUNING.sections.shownShare * sections[0].score)
    .flatMap(({ block }) => sectionOf(text, block, page.url) ?? []);
  const titles = new Set([shown?.title, text.head.title]);
  const isNew = ({ url, title }: Hit["moreSections"][number]): boolean =>
    url !== page.url && url !== shown?.url && !titles.has(title) && Boolean(titles.add(title));
  return others.filter(isNew).slice(0, MAX_MORE_SECTIONS);
}

/** The same version in each other language, and then each other version in the same language. */
function variantsAmong(copies: readonly RankedPage[], hit: RankedPage): Hit["variants"] {
  const describe = ({ page: { url }, traits, variant }: RankedPage): Hit["variants"][number] => ({
    url,
    language: traits.language,
    version: variant.version,
  });
  const own = describe(hit);
  // Of the pages in one language, the one at that language's own URL stays in the map.
  const all = copies
    .filter(({ traits }) => traits.base === hit.traits.base)
    .sort((a, b) => Number(isTranslated(a)) - Number(isTranslated(b)))
    .map(describe);
  const translations = all.filter(({ language, version }) => language !== own.language && version === own.version);
  const versions = all.filter(({ language, version }) => language === own.language && version !== own.version);
  return [
    ...[...new Map(translations.map((variant) => [variant.language, variant])).values()].sort((a, b) =>
      compareText(a.language, b.language),
    ),
    ...[...new Map(versions.map((variant) => [variant.version, variant])).values()].sort((a, b) =>
      newestFirst(a.version, b.version),
    ),
  ];
}

/** A hit in a PDF or a TIFF names the page of its snippet, even if the answer is the document as a whole. */
function pageOf(text: PageText, block: number, url: string): Hit["section"] {
  const page = text.block(block)?.page;
  return page === undefined ? null : pdfPageOf(url, page);
}

function sectionOf(page: PageText, block: number | null, url: string): Hit["section"] {
  const heading = headingOf(page, block);
  if (!heading) return null;
  // No fragment leads to a slide, a sheet or a chapter, but its name still tells the reader where to look.
  return { title: sectionTitleOf(heading.text), url: linkToAnchor(url, heading.anchor) };
}

/** The link to a heading or term, or to its page if no fragment leads there. */
export function linkToAnchor(url: string, anchor: string | undefined): string {
  if (anchor && /^[\w.:-]+$/.test(anchor) && /^https?:[^#]*$/.test(url)) return `${url}#${anchor}`;
  return (anchor && URL.parse(`#${anchor}`, url)?.href) || url;
}

export function pdfPageOf(url: string, page: number): { title: string; url: string } {
  return { title: `Page ${page}`, url: `${url}#page=${page}` };
}

const FIELD_NAMES = ["body", "title", "heading", "definition", "url"];

export function explainScore(searcher: Searcher, plan: QueryPlan, hit: RankedPage): Explanation {
  const { match, page, details } = hit;
  const occurrences = occurrencesIn(details.positions, 0, END);
  const bonuses = hit.bonuses.flatMap((value, i) => (value > 0 ? [[BONUS_NAMES[i], value]] : []));
  const factors = { pageRank: popularityFactor(page.popularity), quality: qualityFactor(page.quality), ...hit.factors };
  const own = ownScoreOf(hit);
  return {
    ...(hit.isPinned && { pinned: true }),
    parts: { bm25f: match.score / page.prior, ...Object.fromEntries(bonuses) },
    // A page takes the score of the copy that it stands for, and none scores more than the hit before it.
    factors: own > 0 && Math.abs(hit.score / own - 1) > 1e-9 ? { ...factors, place: hit.score / own } : factors,
    words: wordsOf(plan).map((word, i) => {
      return {
        word: word.text,
        weight: word.weight,
        fields: countsByField(searcher.occurrencesOf(word, match)),
        positions: occurrences.at.filter((_, j) => occurrences.words[j] === i),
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
