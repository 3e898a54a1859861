// From stored pages to the documents that OpenSearch is sent. It runs in a worker thread.

import { startsWithSign } from "../../analysis/characters.ts";
import { fold } from "../../analysis/fold.ts";
import { stemsOf } from "../../analysis/stem.ts";
import { tokenize } from "../../analysis/tokenize.ts";
import { entryOf } from "../../base/collections.ts";
import { hashText } from "../../base/hash.ts";
import { SubstringCache } from "../../base/substring-cache.ts";
import { FIELD_COUNT, TITLE } from "../../index/field-format.ts";
import { lengthCode, withOccurrence } from "../../index/fields.ts";
import type { TermConsumer } from "../../index/kernel.ts";
import { layOut } from "../../index/layout.ts";
import { Bm25fFieldWeigher, weightingOf } from "../../index/postings/weights.ts";
import { hasPositions, stemTerm } from "../../index/terms/format.ts";
import { FIRST_WORD } from "../../index/terms/row-format.ts";
import { toIndexDocuments } from "../../indexing/index-document.ts";
import { isKeyword, valuesIn, WORD_LISTS } from "../../search/page-facts.ts";
import { addressOf } from "../../search/query/conditions.ts";
import { clauseScore, priorOf } from "../../search/scoring/bm25f.ts";
import { TUNING } from "../../search/tuning.ts";
import type { StoredPage } from "../../storage/pages.ts";
import { hostOf, pathAndQueryOf, unescaped } from "../../url/parts.ts";
import type { RankingInputs } from "../postgres/index-metadata.ts";
import { type Facts, featureOf, NEXT_POSITION, NO_WORD, SAME_POSITION, toColumn, wellFormed } from "./mapping.ts";
import { TermVectorWriter, type WordEntry } from "./term-vector.ts";

/** Lucene takes a term of up to 32,766 bytes. */
const MAX_TERM_LENGTH = 10_000;
const UNIT_WEIGHT = { weight: 1, floor: TUNING.presence };

interface DocumentsJob {
  pages: (StoredPage & RankingInputs)[];
  /** The average length of each field. */
  averages: number[];
}

export async function averageLengthsOf(pages: readonly StoredPage[]): Promise<number[]> {
  const totals = new Array<number>(FIELD_COUNT).fill(0);
  for (const document of await toIndexDocuments(pages))
    for (const [field, length] of layOut(document).lengths.entries()) totals[field] += length;
  return [...weightingOf(TUNING, totals, pages.length).averages];
}

/** Each page as a line of JSON. */
export async function documentsOf({ pages, averages }: DocumentsJob): Promise<string[]> {
  const lengthCodes = new Uint8Array(FIELD_COUNT);
  const weigher = new Bm25fFieldWeigher(lengthCodes, { ...TUNING, averages });
  const spellings = new Map<string, ReturnType<typeof spellingsIn>>();
  const lines: string[] = [];
  for (const [i, document] of (await toIndexDocuments(pages)).entries()) {
    const page = pages[i];
    const terms = new PageTermCollector(entryOf(spellings, document.language, spellingsIn));
    const { outline, lengths, quality: ownQuality } = layOut(document, terms);
    for (const [text, weight] of page.anchors) terms.addAnchor(text, weight);
    lengthCodes.set(lengths.map(lengthCode));

    const { id, url, popularity, sources } = page;
    const { date } = document;
    const keywords = terms.keywords.map(termOf);
    const quality = Math.round(ownQuality * 255);
    const prior = priorOf(quality, popularity);
    const facts: Facts = [id, url, date, quality, popularity, Buffer.from(outline).toString("base64")];
    const ownStems = [...terms.stems].filter(([, { count }]) => count > 0).map(([stem]) => stem);
    const rest = JSON.stringify({
      ...terms.fields(),
      terms: [...new Set(keywords.filter((term) => !WORD_LISTS.some((list) => isKeyword(term, list)))), ...ownStems],
      lists: Object.fromEntries(WORD_LISTS.map((list) => [list, valuesIn(keywords, list)])),
      id,
      url: termOf(url),
      address: termOf(addressOf(url)),
      path: termOf(unescaped(pathAndQueryOf(url))),
      site: termOf(hostOf(url)) || undefined,
      type: valuesIn(keywords, "type"),
      language: valuesIn(keywords, "language"),
      sources,
      date,
      prior,
      facts: toColumn(JSON.stringify(facts)),
      words: termVectorOf(terms),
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
function impactsOf(
  terms: PageTermCollector,
  keywords: readonly string[],
  weigher: Bm25fFieldWeigher,
  prior: number,
): string {
  const impacts = new Map<number, string>();
  const impactOf = (frequency: number): string => (prior * clauseScore(UNIT_WEIGHT, frequency)).toPrecision(4);
  const members: string[] = [];
  const add = (term: string, frequency: number): void =>
    void members.push(`${JSON.stringify(featureOf(term))}:${entryOf(impacts, frequency, impactOf)}`);
  for (const group of [terms.words, terms.stems])
    for (const [term, { count, marks, inAnchors }] of group)
      add(term, weigher.weigh(0, count, marks) + TUNING.anchorWeight * inAnchors);
  for (const term of new Set(keywords.filter((keyword) => isKeyword(keyword, "image")))) add(term, 1);
  return `{${members.join()}}`;
}

function termVectorOf({ words, stems }: PageTermCollector): Record<number, string> {
  const termVector = new TermVectorWriter();
  for (const [form, word] of words) termVector.addWord(form, word, word.relatives);
  for (const [stem, { relatives }] of stems) if (relatives.size > 0) termVector.addStem(stem, relatives);
  return Object.fromEntries(Object.entries(termVector.buckets).map(([bucket, lines]) => [bucket, toColumn(lines)]));
}

/** With more, one page could outgrow the 100 MB that OpenSearch takes in a request. */
const MAX_POSITIONS = 500_000;

interface Spelling {
  form: string;
  stems: string[];
  hash: number;
}

interface PageTerm extends WordEntry {
  /** A word's stems, or a stem's words, as the page itself has them. */
  relatives: Set<string>;
}

/** Folds and stems each spelling once for many pages. */
function spellingsIn(language: string): SubstringCache<Spelling> {
  return new SubstringCache((token) => {
    const form = fold(token);
    const stems = stemsOf(token, form, language).map((stem) => stemTerm(language, stem));
    return { form: wellFormed(form), stems, hash: hashText(form) >> 1 };
  });
}

/** Gathers the terms of one page. */
class PageTermCollector implements TermConsumer {
  readonly keywords: string[] = [];
  readonly words = new Map<string, PageTerm>();
  readonly stems = new Map<string, PageTerm>();
  readonly #spellings: SubstringCache<Spelling>;
  /** By position, the terms that stand there. */
  readonly #text: string[] = [];
  readonly #title: string[] = [];
  /** By each word that has parts, those in their order. */
  readonly #parts = new Map<string, string[]>();
  #word = { form: "", start: 0, end: 0, position: -1, isNew: false };

  constructor(spellings: SubstringCache<Spelling>) {
    this.#spellings = spellings;
  }

  addToken(text: string, start: number, end: number, position: number, field: number): number {
    const { form, stems, hash } = this.#spellings.get(text, start, end);
    if (form < FIRST_WORD || position >= MAX_POSITIONS) return hash;
    const word = count(this.words, form, field);
    if (hasPositions(form)) word.positions.push(position);
    for (const stem of stems) {
      count(this.stems, stem, field).relatives.add(form);
      word.relatives.add(stem);
    }
    place(this.#text, position, form);
    if (field === TITLE) for (const term of [form, ...stems]) place(this.#title, position, term);
    if (!startsWithSign(form)) this.#notePart(form, start, end, position);
    return hash;
  }

  addKeyword(term: string): void {
    this.keywords.push(term);
  }

  addAnchor(text: string, weight: number): void {
    tokenize(text, 0, (start, end) => {
      const { form, stems } = this.#spellings.get(text, start, end);
      if (form >= FIRST_WORD) entryOf(this.words, form, newTerm).inAnchors += weight;
      for (const stem of stems) entryOf(this.stems, stem, newTerm).inAnchors += weight;
    });
  }

  fields(): { text: string; title: string; parts: string } {
    const joined = (slots: readonly string[]): string =>
      Array.from(slots, (slot) => slot ?? NO_WORD).join(NEXT_POSITION);
    const parts = [...this.#parts.values()].flatMap((forms) => [...forms, NO_WORD]);
    return { text: joined(this.#text), title: joined(this.#title), parts: joined(parts) };
  }

  /** A word's parts come straight after it, and lie within it. */
  #notePart(form: string, start: number, end: number, position: number): void {
    const word = this.#word;
    if (position > word.position) this.#word = { form, start, end, position, isNew: !this.#parts.has(form) };
    else if (word.isNew && position === word.position && start >= word.start && end <= word.end)
      entryOf(this.#parts, word.form, () => []).push(form);
  }
}

function newTerm(): PageTerm {
  return { count: 0, marks: 0, inAnchors: 0, positions: [], relatives: new Set() };
}

function count(terms: Map<string, PageTerm>, key: string, field: number): PageTerm {
  const term = entryOf(terms, key, newTerm);
  term.count++;
  term.marks = withOccurrence(term.marks, field);
  return term;
}

function place(slots: string[], position: number, term: string): void {
  slots[position] = position in slots ? slots[position] + SAME_POSITION + term : term;
}
