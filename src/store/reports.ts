import type { Cause } from "./crawl.ts";

export type UrlState = "indexed" | "queued" | "skipped" | "failed";

export interface UrlReport {
  id: number;
  url: string;
  state: UrlState;
  /** For an indexed page, set if its last fetch went wrong. */
  reason: string | null;
  detail: string | null;
  status: number | null;
  redirect: string | null;
  /** Where it was first met. */
  foundOn: string | null;
}

/** How many distinct URLs are in each state, by reason. */
export interface Tally {
  pages: number;
  queued: number;
  skipped: Record<string, number>;
  failed: Record<string, number>;
}

/** What became of URLs. */
export interface ReportStore {
  url(url: string): Promise<UrlReport | null>;
  /** Every URL that was met, or every searchable one, in order. */
  urls(searchableOnly: boolean): AsyncIterable<string[]>;
  tally(sources: readonly number[]): Promise<Tally>;
  /** One URL that a source skipped or failed on for `reason`. */
  example(source: number, reason: string): Promise<string | null>;
  /** The URLs that failed, by id, each with its status or else its reason. */
  failures(): Promise<Map<number, string>>;
  /** The first URLs whose last fetch failed, by cause. */
  failed(limit: number): Promise<(Cause & { url: string })[]>;
  /** The URLs of the searchable pages with the most PageRank. */
  bestLinked(limit: number): Promise<string[]>;
  sizeInBytes(): Promise<number>;
}
