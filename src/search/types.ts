import type { NearChunk } from "./meaning.ts";

type MatchMode = "auto" | "all" | "any";

export interface SearchOptions {
  /** Default 10. With `offset`, at most 1,000. */
  limit?: number;
  offset?: number;
  /** `all` needs every word, `any` adds up whichever match, and `auto` (the default) favours fuller matches. */
  match?: MatchMode;
  /** A query that hits must match, and that is neither scored nor marked. */
  filter?: string;
  /** `date` is newest first, undated last. */
  sort?: "relevance" | "date";
  /** False to never search for a corrected spelling. */
  correct?: boolean;
  /** For a search box that is being typed in: complete a last word that looks unfinished. */
  prefix?: boolean;
  /** Which translation stands for a page: tags such as `de`, the most wanted first, in a list or between commas. */
  preferLanguage?: string | string[];
  /** False to go by words alone, in a database that is embedded. */
  meaning?: boolean;
  /** @internal The text whose meaning is searched for, if it is not the query. Each hit then has its `chunks`. */
  question?: string;
  images?: boolean;
  facets?: boolean;
  explain?: boolean;
}

/** An owner's settings, which hold for every search. */
export interface SearchSettings {
  /** Groups of words or phrases that stand for each other. */
  synonyms?: string[][];
  /** From a query to the URL of the page that comes first for it. */
  pins?: Record<string, string>;
  /** From a glob to a factor for the scores of the pages that it matches. */
  boost?: Record<string, number>;
}

export interface Explanation {
  /** Set if the owner has put it first, whatever it scores. */
  pinned?: boolean;
  /** These add up to the score before its factors. */
  parts: Record<string, number>;
  /** The sum is multiplied by each of these. */
  factors: Record<string, number>;
  words: { word: string; weight: number; fields: Record<string, number>; positions: number[] }[];
}

export interface Hit {
  url: string;
  title: string;
  score: number;
  type: string;
  language: string;
  date: string | null;
  /** Of a message, as in `Ann Lee <ann@example.com>`. */
  sender?: string;
  sources: string[];
  meta: Record<string, string>;
  /** The matching pages that were folded into this hit: its duplicates, versions and translations. */
  copies: string[];
  /** Of those, one for each other language and one for each other version. `version` is "" where a URL names none. */
  variants: { url: string; language: string; version: string }[];
  /** Plain text. */
  snippet: string;
  /** UTF-16 ranges of `snippet`. */
  highlights: [start: number, end: number][];
  /** The query's words that the page lacks. */
  missing: string[];
  /** Whether the page has words of the query, a passage that is near it in meaning, or both. */
  matched: "words" | "meaning" | "both";
  /** @internal */
  chunks?: NearChunk[];
  section: { title: string; url: string } | null;
  /** A few more of the page's sections that answer nearly as well. */
  moreSections: { title: string; url: string }[];
  /** In source code, the line of the snippet that has the query's words, from 1. */
  line?: number;
  /** Set if only the file's name is searchable, and not its text. */
  nameOnly?: true;
  /** In an image search `url` is the image, and this is the page that shows it. `section` then leads to its place there. */
  pageUrl?: string;
  alt?: string;
  explain?: Explanation;
}

/** How many matching pages or images have each value, the most common first. A facet is not narrowed by its own `filter`. */
export type Facets = Record<"site" | "source" | "type" | "language", Record<string, number>>;

export interface SearchResult {
  query: string;
  /** A likelier spelling, if a word of the query is on no page. */
  correction: string | null;
  /** Whether the hits are for `correction`. */
  corrected: boolean;
  /** The words and phrases whose pages were left out, as `-word` asks. */
  excluded: string[];
  /** Matching pages, before copies fold. Past 1,000 it may be a lower bound. */
  total: number;
  totalIsExact: boolean;
  tookMs: number;
  hits: Hit[];
  facets?: Facets;
  /** With `facets`, how many of the matches have a date. */
  dated?: number;
  /** It is set if the hits are by words alone because the model is unavailable. */
  notice?: string;
}

export type SearchHits = Pick<SearchResult, "total" | "totalIsExact" | "hits" | "facets" | "dated">;
