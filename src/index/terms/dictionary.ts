// What a search asks of a segment's terms, wherever they are stored.
import type { PostingsCursor } from "../postings/cursor.ts";
import type { PostingList } from "../postings/posting-list.ts";

export interface Term {
  /** The word, keyword or stem. */
  readonly term: string;
  readonly docFrequency: number;
  /** For a stem, the words that have it. */
  readonly forms: readonly string[];
  list(): PostingList;
  cursor(): PostingsCursor;
}

export interface Dictionary {
  get(term: string): Term | undefined;
  /** The words or keywords that start with `prefix`. */
  startingWith(prefix: string): Iterable<Term>;
  /** The words that start with `prefix` and are in at least `least` documents. */
  commonWords(prefix: string, least: number): string[];
  /** The words that start with `prefix` and are within `edits` of `typed`. */
  nearWords(typed: string, edits: number, prefix: string): string[];
}
