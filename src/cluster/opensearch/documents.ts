// From stored pages to the documents that OpenSearch is sent. It runs in a worker thread.
import { entryOf } from "../../base/collections.ts";
import { FIELD_COUNT, lengthCode } from "../../index/fields.ts";
import { layOut } from "../../index/layout.ts";
import { Weigher, weightingOf } from "../../index/weigher.ts";
import { toIndexDocument } from "../../indexing/index-document.ts";
import { factIn, isImageTerm } from "../../search/page-facts.ts";
import { addressOf } from "../../search/query/conditions.ts";
import { earned, priorOf } from "../../search/scoring/bm25f.ts";
import { TUNING } from "../../search/tuning.ts";
import type { StoredPage } from "../../store/pages.ts";
import { hostOf, pathAndQueryOf, unescaped } from "../../url/parts.ts";
import type { Surroundings } from "../postgres/index-records.ts";
import { ConcordanceWriter } from "./concordance.ts";
import { type Facts, featureOf, toColumn, wellFormed } from "./mapping.ts";
import { PageTerms, spellingsIn } from "./page-terms.ts";

/** Lucene takes a term of up to 32,766 bytes. */
const MAX_TERM_LENGTH = 10_000;
const UNIT_STAKE = { weight: 1, floor: TUNING.presence };

export interface DocumentsJob {
  pages: (StoredPage & Surroundings)[];
  /** The average length of each field. */
  averages: number[];
}

export async function averageLengthsOf(pages: readonly StoredPage[]): Promise<number[]> {
  const totals = new Array<number>(FIELD_COUNT).fill(0);
  for (const page of pages) {
    const { lengths } = layOut(await toIndexDocument(page), { addToken: () => 0 });
    for (const [field, length] of lengths.entries()) totals[field] += length;
  }
  return [...weightingOf(TUNING, totals, pages.length).averages];
}

/** Each page as a line of JSON. */
export async function documentsOf({ pages, averages }: DocumentsJob): Promise<string[]> {
  const lengthCodes = new Uint8Array(FIELD_COUNT);
  const weigher = new Weigher(lengthCodes, { ...TUNING, averages });
  const spellings = new Map<string, ReturnType<typeof spellingsIn>>();
  const lines: string[] = [];
  for (const page of pages) {
    const document = await toIndexDocument(page);
    const terms = new PageTerms(entryOf(spellings, document.language, spellingsIn));
    const { outline, lengths } = layOut(document, terms);
    for (const [text, weight] of page.anchors) terms.addAnchor(text, weight);
    lengthCodes.set(lengths.map(lengthCode));

    const { id, url, popularity, sources } = page;
    const { date } = document;
    const keywords = document.keywords.map(termOf);
    const quality = Math.round(document.quality * 255);
    const prior = priorOf(quality, popularity);
    const facts: Facts = [id, url, date, quality, popularity, Buffer.from(outline).toString("base64")];
    const ownStems = [...terms.stems].filter(([, { count }]) => count > 0).map(([stem]) => stem);
    const rest = JSON.stringify({
      ...terms.fields(),
      terms: [...new Set(keywords), ...ownStems],
      url: termOf(url),
      address: termOf(addressOf(url)),
      path: termOf(unescaped(pathAndQueryOf(url))),
      site: termOf(hostOf(url)) || undefined,
      type: factIn(keywords, "type"),
      language: factIn(keywords, "language"),
      sources,
      date,
      prior,
      facts: toColumn(JSON.stringify(facts)),
      words: concordanceOf(terms),
    });
    lines.push(`{"impacts":${impactsOf(terms, keywords, weigher, prior)},${rest.slice(1)}`);
  }
  return lines;
}

function termOf(text: string): string {
  return wellFormed(text.slice(0, MAX_TERM_LENGTH));
}

/**
 * BM25F is worked out here, prior and all, so that a search only adds up, and can skip as it does for any term. The
 * JSON is written directly, as an object with so many new keys is slow to make.
 */
function impactsOf(terms: PageTerms, keywords: readonly string[], weigher: Weigher, prior: number): string {
  const impacts = new Map<number, string>();
  const impactOf = (frequency: number): string => (prior * earned(UNIT_STAKE, frequency)).toPrecision(4);
  const members: string[] = [];
  const add = (term: string, frequency: number): void =>
    void members.push(`${JSON.stringify(featureOf(term))}:${entryOf(impacts, frequency, impactOf)}`);
  for (const group of [terms.words, terms.stems])
    for (const [term, { count, marks, inAnchors }] of group)
      add(term, weigher.weigh(0, count, marks) + TUNING.anchorWeight * inAnchors);
  for (const term of new Set(keywords.filter(isImageTerm))) add(term, 1);
  return `{${members.join()}}`;
}

function concordanceOf({ words, stems }: PageTerms): Record<number, string> {
  const concordance = new ConcordanceWriter();
  for (const [form, word] of words) concordance.addWord(form, word, word.relatives);
  for (const [stem, { relatives }] of stems) if (relatives.size > 0) concordance.addStem(stem, relatives);
  return Object.fromEntries(Object.entries(concordance.shelves).map(([shelf, lines]) => [shelf, toColumn(lines)]));
}
