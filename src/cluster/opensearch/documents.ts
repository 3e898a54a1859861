// From stored pages to the documents that OpenSearch is sent. It runs in a worker thread.

import { FIELD_COUNT } from "../../index/field-format.ts";
import { LENGTHS, lengthCode } from "../../index/fields.ts";
import { type PageTerms, readPageTerms } from "../../index/page-terms.ts";
import { IMPACT_SCALE } from "../../index/page-terms-format.ts";
import { BY_COUNT, weightingOf } from "../../index/postings/weights.ts";
import { isKeyword } from "../../index/terms/format.ts";
import { toIndexDocuments } from "../../indexing/index-document.ts";
import type { LinkSignals } from "../../indexing/link-signals.ts";
import { valuesIn, WORD_LISTS } from "../../search/page-facts.ts";
import { addressOf } from "../../search/query/conditions.ts";
import { clauseScore, priorOf, qualityFactor } from "../../search/scoring/bm25f.ts";
import { TUNING } from "../../search/tuning.ts";
import type { StoredPage } from "../../storage/pages.ts";
import { hostOf, pathAndQueryOf, unescaped } from "../../url/parts.ts";
import type { RankingInputs } from "../postgres/index-metadata.ts";
import { JsonLineWriter, type JsonPart } from "./json-lines.ts";
import { ADDRESS_END, featureOf, ID_BLOCK_SIZE, storedTerm, toColumn, wellFormed } from "./mapping.ts";

/** Lucene takes a term of up to 32,766 bytes. */
const MAX_TERM_LENGTH = 10_000;
const UNIT_WEIGHT = { weight: 1, floor: TUNING.presence };
/** A popular page is also found by the terms that it stresses, as its title does: by up to so many for the most popular. */
const STRESSED = { leastFrequency: 2, most: 64 };

type PageToIndex = StoredPage & RankingInputs & { isTextIndexed: boolean };

/** Each is a line of JSON. Null says that there is to be no such document, and one that is left out stays as it is. */
export interface PageDocuments {
  text?: Uint8Array | null;
  links?: Uint8Array | null;
}

interface DocumentsJob {
  pages: PageToIndex[];
  /** The average length of each field. */
  averages: number[];
}

interface ReadPage extends PageToIndex {
  terms: PageTerms;
  language: string;
  date: number | null;
  quality: number;
  keywords: string[];
}

export async function averageLengthsOf(pages: readonly StoredPage[]): Promise<number[]> {
  const totals = new Array<number>(FIELD_COUNT).fill(0);
  for (const lengths of readPageTerms(await toIndexDocuments(pages), BY_COUNT, ({ layout }) => layout.lengths))
    for (const [field, length] of lengths.entries()) totals[field] += length;
  return [...weightingOf(TUNING, totals, pages.length).averages];
}

export async function documentsOf({ pages, averages }: DocumentsJob): Promise<PageDocuments[]> {
  const documents = await toIndexDocuments(pages);
  const lines = new JsonLineWriter();
  return readPageTerms(documents, { ...TUNING, averages }, (terms, i) => {
    const { language, date } = documents[i];
    const quality = Math.round(terms.layout.quality * 255);
    const page = { ...pages[i], terms, language, date, quality, keywords: [...new Set(terms.keywords.map(termOf))] };
    const text = page.isTextIndexed ? undefined : lines.write(textDocumentOf(page));
    const links = page.signals ? linkDocumentOf(page, page.signals) : undefined;
    return { text, links: links && lines.write(links) };
  });
}

/** BM25F is worked out here, so that a search only adds up, and can skip as it does for any term. */
function textDocumentOf(page: ReadPage): JsonPart[] {
  const { id, url, date, language, quality, keywords, terms } = page;
  const prior = qualityFactor(quality);
  const ofImages = keywords.flatMap((term) => (isKeyword(term, "image") ? impactMember(term, 1, prior) : []));
  const lengthCodes = terms.layout.lengths.map(lengthCode);
  const rest = JSON.stringify({
    ...idPartsOf(id),
    lists: Object.fromEntries(WORD_LISTS.map((list) => [list, valuesIn(keywords, list)])),
    url: termOf(url),
    site: termOf(hostOf(url)) || undefined,
    type: valuesIn(keywords, "type"),
    language: valuesIn(keywords, "language"),
    ...filteredOf(page, keywords),
    prior,
    lengths: { ...lengthCodes.map((code) => LENGTHS[code]) },
    facts: toColumn([id, url, date, quality, language, lengthCodes, terms.outline()]),
  });
  const { impacts, buckets, ...texts } = terms.write(prior, prior * TUNING.presence, TUNING.saturation);
  const words = buckets.flatMap((bucket, i) => (bucket ? `"${i}":"${bucket}"` : []));
  return [
    `{"impacts":{${ofImages}${ofImages.length > 0 && impacts.length > 0 ? "," : ""}`,
    impacts,
    "},",
    ...Object.entries(texts).flatMap(([name, text]) => [`"${name}":"`, text, '",']),
    `"words":{${words}},${rest.slice(1)}`,
  ];
}

function linkDocumentOf(page: ReadPage, { popularity, anchors }: LinkSignals): JsonPart[] | null {
  if (popularity === 0 && anchors.length === 0) return null;
  const { id, keywords } = page;
  const prior = priorOf(page.quality, popularity);
  const count = Math.ceil((STRESSED.most * popularity) / 255);
  const { called, stressed } = page.terms.list(anchors, { ...STRESSED, count });
  const impacts = [...new Set([...called, ...stressed])].map(({ term, frequency, inAnchors }) =>
    impactMember(term, frequency + TUNING.anchorWeight * inAnchors, prior),
  );
  const ownImpacts = stressed.map(({ term, frequency }) => impactMember(term, frequency, prior));
  const rest = JSON.stringify({
    ...filteredOf(
      page,
      keywords.filter((keyword) => !isKeyword(keyword, "image")),
    ),
    anchorOnly: called.flatMap(({ term, frequency }) => (frequency > 0 ? [] : storedTerm(term))),
    prior,
    signals: toColumn([id, popularity, called.map(({ term, inAnchors }) => `\n${term}\t${inAnchors}`).join("")]),
  });
  const links = `{"impacts":{${impacts}},"ownImpacts":{${ownImpacts}},${rest.slice(1)}`;
  // If some documents had no length of text, Lucene would search a list for the length at each posting that it writes.
  return [`{"links":${links},${JSON.stringify({ ...idPartsOf(id), text: "" }).slice(1)}`];
}

function filteredOf({ id, url, sources, date }: ReadPage, keywords: readonly string[]): object {
  return {
    id,
    keywords: keywords.filter((term) => !WORD_LISTS.some((list) => isKeyword(term, list))),
    address: termOf(addressOf(url)) + ADDRESS_END,
    path: termOf(unescaped(pathAndQueryOf(url))),
    sources,
    date,
  };
}

function idPartsOf(id: number): object {
  return { idBlock: Math.floor(id / ID_BLOCK_SIZE), idInBlock: id % ID_BLOCK_SIZE };
}

/** The JSON is written directly, as an object with so many new keys is slow to make. A feature must be above 0. */
function impactMember(term: string, frequency: number, prior: number): string {
  const impact = Math.max(1, Math.floor(IMPACT_SCALE * prior * clauseScore(UNIT_WEIGHT, frequency)));
  return `${JSON.stringify(featureOf(term))}:${impact}`;
}

function termOf(text: string): string {
  return wellFormed(text.slice(0, MAX_TERM_LENGTH));
}
