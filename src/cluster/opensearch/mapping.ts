// How a page lies in OpenSearch. Its words are split, folded and stemmed by itsy, and OpenSearch only stores the terms.

import { createHash } from "node:crypto";
import { WORD_LISTS } from "../../search/page-facts.ts";
import { MAX_RETRIEVED } from "../../search/ranking/candidates.ts";
import { TUNING } from "../../search/tuning.ts";
import { MAX_URL_LENGTH } from "../../url/normalize.ts";
import { BUCKET_COUNT } from "./term-vector.ts";

/** Rises with every change to the formats here or in term-vector.ts. It is part of an index's name. */
export const MAPPING_VERSION = 3;

/** In the fields of type text: between positions, between the terms at one position, and at a position with no word. */
export const NEXT_POSITION = "\n";
export const SAME_POSITION = "\t";
export const NO_WORD = "-";

/** What the field `facts` holds, as JSON. The outline is in base64. */
export type Facts = [
  id: number,
  url: string,
  date: number | null,
  quality: number,
  popularity: number,
  outline: string,
];

const TERMS = { type: "keyword", doc_values: false };
const POSITIONS = { type: "text", analyzer: "itsy", similarity: "itsy" };
/** To give one stored field, Lucene would unpack all of the page's. A column is read alone. */
const COLUMN = { type: "binary", doc_values: true };

/** Shards and replicas are left out, for an index template on `itsy-*` to set. */
export const INDEX_BODY = {
  settings: {
    // Without this an idle shard stops refreshing, and the next search waits for it.
    refresh_interval: "1s",
    max_result_window: MAX_RETRIEVED,
    max_regex_length: 4 * MAX_URL_LENGTH,
    // For so long a late write cannot bring back a deleted page.
    gc_deletes: "1h",
    similarity: { itsy: { type: "BM25", k1: TUNING.saturation, b: TUNING.lengthEffects[0] } },
    analysis: {
      tokenizer: { positions: { type: "simple_pattern_split", pattern: NEXT_POSITION } },
      filter: {
        terms: { type: "pattern_capture", patterns: [`([^${SAME_POSITION}]+)`], preserve_original: false },
        gaps: { type: "stop", stopwords: [NO_WORD] },
      },
      analyzer: { itsy: { tokenizer: "positions", filter: ["terms", "gaps"] } },
    },
  },
  mappings: {
    dynamic: "strict",
    // PostgreSQL has the pages.
    _source: { enabled: false },
    properties: {
      /** By term: what it earns this page, for each unit of its weight in a query. */
      impacts: { type: "rank_features" },
      /** The words of the whole page, of its title with their stems, and the parts of its camel-case words. */
      text: POSITIONS,
      title: POSITIONS,
      parts: POSITIONS,
      /** Stem terms and keywords. */
      terms: TERMS,
      /** The keywords whose values a search must list, which only an aggregation can do. */
      lists: { properties: Object.fromEntries(WORD_LISTS.map((list) => [list, { type: "keyword", index: false }])) },
      /** For a visitor's bitmap, which OpenSearch takes only for this type. */
      id: { type: "integer" },
      url: { type: "keyword" },
      address: TERMS,
      path: TERMS,
      site: { type: "keyword", index: false },
      type: { type: "keyword", index: false },
      language: { type: "keyword", index: false },
      sources: { type: "keyword" },
      date: { type: "long" },
      prior: { type: "float", index: false },
      facts: COLUMN,
      words: { properties: Object.fromEntries(Array.from({ length: BUCKET_COUNT }, (_, bucket) => [bucket, COLUMN])) },
    },
  },
};

/** An id may have 512 bytes, and a URL more. */
export function documentId(url: string): string {
  return createHash("sha256").update(url).digest().toString("base64url", 0, 18);
}

/** The name of a feature may have no dot. */
export function featureOf(term: string): string {
  return term.includes(".") ? term.replaceAll(".", "\u0003") : term;
}

/** A long token may have been cut in the middle of a character, and a name or term must be whole UTF-8. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd");
}

export function toColumn(text: string): string {
  return Buffer.from(text).toString("base64");
}

export function fromColumn(value: string): string {
  return Buffer.from(value, "base64").toString();
}
