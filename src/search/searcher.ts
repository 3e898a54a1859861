// What a search asks of an index. All that decides the order and the look of hits is written against this.

import type { Outline } from "../index/outline.ts";
import type { PageText } from "./catalog.ts";
import type { NearPage, QueryVector } from "./meaning.ts";
import type { WordList } from "./page-facts.ts";
import type { Clause, QueryPlan, QueryWord } from "./query/clauses.ts";
import type { CollectionStatistics } from "./statistics.ts";
import type { Facets } from "./types.ts";

/** Up to this many, every match is counted, and so nothing is pruned. */
export const EXACT_TOTAL = 1000;

/** The words of an index. */
export interface Vocabulary {
  readonly statistics: CollectionStatistics;
  docFrequency(term: string): number;
  /** The words that have this stem term. */
  formsOf(stem: string): readonly string[];
  /** The words that start with `prefix`, each with its document frequency, the commonest first. */
  completionsOf(prefix: string): [word: string, docFrequency: number][];
  /** The first of those, or perhaps another or none if it is on fewer than `least` pages. */
  commonestCompletionOf(prefix: string, least: number): [word: string, docFrequency: number] | undefined;
  /** The words of titles or of headings that start with `prefix`, each with the count of its pages. */
  listedWords(list: WordList, prefix: string): ReadonlyMap<string, number>;
  /** The long words that have `part` in them, from pages in languages that make compounds. The shortest are first. */
  compoundsWith(part: string): string[];
  /** The words that start with `prefix` and are within `edits` of `typed`. Some may be on hidden pages alone. */
  nearWords(typed: string, edits: number, prefix: string): string[];
  /** Whether a searchable page has this very word, or is linked to by it. */
  isOnAnyPage(form: string): boolean;
}

/** A page that the first stage found. Only the searcher that found it can say more. */
export interface Match {
  score: number;
  /** What it is sorted by, greatest first: its score or its date. */
  key: number;
}

export interface PageFacts {
  id: number;
  url: string;
  date: number | null;
  /** Each from 0 to 255. */
  quality: number;
  popularity: number;
  /** What those two multiply its score by. */
  prior: number;
}

/** What it takes to group a page with its copies, and to choose among those. */
export interface MatchEvidence {
  outline: Outline;
  /** By item of the plan, whether the page has it. */
  hasItem: boolean[];
}

/** Where the query's words are in one page. */
export interface MatchDetails {
  /** By item of the plan: whether the page has its exact form, and how much the links to it have that in their text. */
  hasExact: boolean[];
  inAnchors: number[];
  /** As a `PositionRunsWriter` wrote them. */
  positions: Int32Array;
}

/** How often one form of a word is in a page. `count` is for all fields, and `marks` packs the counts outside the body. */
export interface Occurrence {
  count: number;
  marks: number;
}

export interface RetrievalOptions {
  size: number;
  needsAll: boolean;
  byDate?: boolean;
  facets?: boolean;
  /** How many matches to count at least. */
  countUpTo?: number;
  /** False if no evidence will be asked for. */
  isReranked?: boolean;
}

export interface Retrieved {
  /** The best first. Ties go by URL. */
  matches: Match[];
  total: number;
  totalIsExact: boolean;
  facets?: Facets;
  /** With `facets`, how many of the matches have a date. */
  dated?: number;
}

/** One search's view of an index. */
export interface Searcher {
  readonly vocabulary: Vocabulary;
  /** The first stage: the best pages by BM25F and their priors. */
  retrieve(plan: QueryPlan, retrieval: RetrievalOptions): Retrieved;
  /** Whether any page has all of the plan's items. */
  hasFullMatch(plan: QueryPlan): boolean;
  /** The page at `url`, if it passes the plan's conditions. It need not have the plan's words. */
  pageAt(url: string, plan: QueryPlan): Match | undefined;
  /** The pages whose chunks are nearest to a vector, among those that match all `conditions`. The nearest are first. */
  nearest(query: QueryVector, conditions: readonly Clause[]): NearPage[];
  hasManyHosts(): boolean;

  factsOf(match: Match): PageFacts;
  evidenceOf(plan: QueryPlan, matches: readonly Match[]): MatchEvidence[];
  detailsOf(plan: QueryPlan, matches: readonly Match[]): MatchDetails[];
  occurrencesOf(word: QueryWord, match: Match): { inContent: Occurrence[]; inAnchors: number };
  /** Null if the page has gone since it was indexed. */
  textOf(id: number): PageText | null;
  sourcesOf(id: number): string[];
}
