import { refuseUsage } from "../base/errors.ts";
import type { QueryVector } from "./meaning.ts";
import type { Visibility } from "./restricted/visibility.ts";
import { TUNING } from "./tuning.ts";
import type { SearchOptions, SearchSettings } from "./types.ts";

export const MAX_QUERY_LENGTH = 4096;
export const MAX_QUERY_WORDS = 512;
export const MAX_HITS = 1000;

/** A search with nothing left to default. */
export interface SearchRequest extends Required<Omit<SearchOptions, "meaning" | "question">>, Required<SearchSettings> {
  query: string;
  /** Without one, it goes by words alone. */
  vector?: QueryVector;
  /** That of the corrected spelling, once an earlier search has found one. */
  correctionVector?: QueryVector;
  givesChunks?: boolean;
  /** In lower case. */
  preferLanguage: string[];
  /** The blocked patterns. The index holds no blocked page, but its pages may show blocked images. */
  blocked?: readonly string[];
  /** The part of `filter` that says which pages exist for this reader. Spelling knows only their words. */
  scope?: string;
  /** The pages that exist for the visitor. Without it, all do. */
  visibility?: Visibility;
  /** How many of the first stage's pages are reranked. */
  rerankDepth: number;
}

export function checkText(text: string, what: string): void {
  if (typeof text !== "string") refuseUsage(`the ${what} must be a string`);
  if (text.length > MAX_QUERY_LENGTH)
    refuseUsage(`the ${what} is longer than the limit of ${MAX_QUERY_LENGTH} characters; shorten it`);
  if ((text.match(/\S+/g)?.length ?? 0) > MAX_QUERY_WORDS)
    refuseUsage(`the ${what} has more than the limit of ${MAX_QUERY_WORDS} words; shorten it`);
}

export function toRequest(
  query: string,
  options: SearchOptions,
  { synonyms = [], pins = {}, boost = {} }: SearchSettings,
): SearchRequest {
  const { limit = 10, offset = 0, match = "auto", filter = "", sort = "relevance" } = options;
  const { correct = true, prefix = false, images = false, facets = false, explain = false } = options;
  checkText(query, "query");
  checkText(filter, "filter");
  for (const [name, value] of Object.entries({ limit, offset })) {
    if (!Number.isInteger(value) || value < 0) refuseUsage(`${name} must be a whole number from 0 up, not ${value}`);
  }
  if (limit + offset > MAX_HITS)
    refuseUsage(`limit and offset may add up to ${MAX_HITS} at most; narrow the query to see further`);
  if (!["auto", "all", "any"].includes(match)) refuseUsage(`match must be auto, all or any, not "${match}"`);
  if (!["relevance", "date"].includes(sort)) refuseUsage(`sort must be relevance or date, not "${sort}"`);
  const preferLanguage = languageTagsOf(options.preferLanguage ?? []);
  const flags = { correct, prefix, images, facets, explain };
  return {
    query,
    limit,
    offset,
    match,
    filter,
    sort,
    preferLanguage,
    ...flags,
    synonyms,
    pins,
    boost,
    rerankDepth: TUNING.rerankDepth,
  };
}

/** Fills in what a search leaves open with the owner's choices. */
export function withOwnerDefaults(
  options: SearchOptions,
  { limit, match, preferLanguage = [] }: Pick<SearchOptions, "limit" | "match" | "preferLanguage">,
): SearchOptions {
  return {
    ...options,
    limit: options.limit ?? limit,
    match: options.match ?? match,
    // The owner's languages serve a reader in whose own there is no translation.
    preferLanguage: [options.preferLanguage ?? [], preferLanguage].flat(),
  };
}

/** The share of its weight that a clause earns by matching at all. */
export function presenceOf({ match }: SearchRequest): number {
  return match === "auto" ? TUNING.presence : 0;
}

function languageTagsOf(given: string | string[]): string[] {
  const tags = String(given)
    .toLowerCase()
    .replaceAll("_", "-")
    .split(/[\s,]+/)
    .filter(Boolean);
  const wrong = tags.find((tag) => !/^[a-z]{2,3}(?:-[a-z\d]{1,8})*$/.test(tag));
  if (wrong !== undefined) refuseUsage(`prefer-language takes tags such as de or pt-BR, not "${wrong.slice(0, 40)}"`);
  return tags;
}
