import type { SourceOptions } from "../crawl/options.ts";

export interface CrawlProgress {
  /** After `crawling`, the index is brought up to date and ranks are worked out. */
  phase: "crawling" | "indexing";
  /** URLs that have answered, or failed to, in this run. */
  fetched: number;
  queued: number;
  failed: number;
  /** Searchable pages, of all sources. */
  pages: number;
  seconds: number;
}

export interface CrawlOptions extends SourceOptions {
  /** Files that list more sources, one a line or as OPML. */
  seeds?: string[];
  /** @internal URLs with a password, for the sources that were given so before. */
  logins?: string[];
  /** @internal Seeds to pass over, among the sources and in the lists. */
  except?: string[];
  /** Requests in flight in all. */
  concurrency?: number;
  /** Allow a refresh that removes or overwrites much of a source. */
  force?: boolean;
  /** Forget the options that the sources remember. */
  reset?: boolean;
  /** For this run, keep every linked file in scope, also of types that cannot be read. */
  downloads?: boolean;
  /** After the crawl, follow changes to its folders until `signal` aborts. */
  watch?: boolean;
  /** Stops the crawl, which then rejects with the signal's reason. What was fetched is searchable, and the same call resumes. */
  signal?: AbortSignal;
  onProgress?: (progress: CrawlProgress) => void;
  /** Hears things that a person would want to know, such as a source's scope, or why it has so few pages. */
  onNotice?: (message: string) => void;
  /** With `watch`: hears the crawl's summary, before the watching starts. */
  onCrawled?: (summary: CrawlSummary) => void;
  /** With `watch`: hears of changes once they are searchable. */
  onChange?: (changes: WatchedChanges) => void;
}

export type WatchedChanges = Pick<CrawlSummary, "added" | "updated" | "removed" | "failed">;

export interface CrawlSummary {
  /** Searchable pages afterwards, of all sources, copies included. */
  pages: number;
  added: number;
  updated: number;
  unchanged: number;
  removed: number;
  failed: number;
  /** URLs by reason. */
  skipped: Record<string, number>;
  seconds: number;
  /** A source that fails does not stop the others, and has its `error` here. */
  sources: { name: string; pages: number; error: string | null }[];
}
