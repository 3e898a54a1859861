import type { PageText } from "../catalog.ts";
import { type Plan, wordsOf } from "../query/clauses.ts";
import type { Ranked } from "../ranking/rerank.ts";
import type { PageFacts, Searcher } from "../searcher.ts";
import type { Hit } from "../types.ts";
import type { Marker } from "./marks.ts";
import { findPassage } from "./passage.ts";
import { linkToAnchor, pdfPageOf } from "./section-links.ts";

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
export function toHit(searcher: Searcher, plan: Plan, marker: Marker, ranked: Ranked): Hit | null {
  const page = searcher.textOf(ranked.page.id);
  if (!page) return null;
  const { snippet, block, snippetBlock } = findPassage(page, wordsOf(plan), marker, ranked.judgement);
  return {
    ...plainHit(searcher, ranked.page, page, ranked.score),
    copies: ranked.copies.toSorted(),
    snippet,
    highlights: marker.highlightsIn(snippet),
    missing: [...new Set(plan.items.filter((_, i) => !ranked.judgement.evidence.hasItem[i]).map(({ text }) => text))],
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
