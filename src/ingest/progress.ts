import { entryOf, sumOf } from "../base/collections.ts";
import { grouped } from "../base/format.ts";
import type { EmbedOptions } from "../config/option-types.ts";
import type { EmbeddingProgress } from "../indexing/embedder.ts";
import { type CommitResult, hasFailed, type Visit } from "../storage/visits.ts";

export interface EmbeddingSummary {
  model: string;
  /** How many passages are searchable by meaning, and how many this run has given to the model. */
  passages: number;
  embedded: number;
  /** Why it stopped short. Words are searchable all the same, and the next crawl carries on. */
  error: string | null;
}

export interface ScanSummary {
  /** How many files this run has read in full, and how many have a page that it could not read. */
  read: number;
  failed: number;
  /** How many are left, and how many of those for want of `ocr`. */
  unread: number;
  needsOcr: number;
  /** How many pages this run has given to Tesseract. */
  pages: number;
  /** What must be installed. The rest is searchable all the same, and the next crawl carries on. */
  error: string | null;
}

/** It counts the pages of scans. */
export type OcrProgress = EmbeddingProgress;

export interface CrawlProgress {
  /** After `crawling`, the index is brought up to date and ranks are worked out. `ocr` and `embedding` follow on request. */
  phase: "crawling" | "indexing" | "ocr" | "embedding";
  ocr?: OcrProgress;
  embedding?: EmbeddingProgress;
  /** URLs that have answered, or failed to, in this run. */
  fetched: number;
  queued: number;
  failed: number;
  /** Searchable pages, of all sources. */
  pages: number;
  seconds: number;
}

export interface CrawlSummary {
  /** Searchable pages afterwards, of all sources, copies included. */
  pages: number;
  added: number;
  updated: number;
  unchanged: number;
  removed: number;
  failed: number;
  /** The pages of these sources that are found by their names alone. Files that failed are among them. */
  nameOnly: number;
  /** URLs by reason. */
  skipped: Record<string, number>;
  seconds: number;
  /** A source that fails does not stop the others, and has its `error` here. */
  sources: { name: string; pages: number; error: string | null }[];
  /** It is set if there were scans that had not been read. */
  scans?: ScanSummary;
  /** It is set if the database is embedded. */
  embedding?: EmbeddingSummary;
}

export interface ReindexOptions extends EmbedOptions {
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
  onProgress?: (progress: EmbeddingProgress) => void;
}

export type Reindexed = Pick<CrawlSummary, "pages" | "embedding">;

export const describeEmbedding = (progress: EmbeddingProgress): string => describeWork(progress, "passages embedded");
export const describeOcr = (progress: OcrProgress): string => describeWork(progress, "scanned pages read");

function describeWork({ done, total, secondsLeft }: EmbeddingProgress, units: string): string {
  const minutes = Math.round((secondsLeft ?? 0) / 60);
  const left = minutes < 2 ? `${secondsLeft} s` : minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
  return `${grouped(done)} of ${grouped(total)} ${units}${secondsLeft === null ? "" : ` · about ${left} left`}`;
}

export type WatchedChanges = Pick<CrawlSummary, "added" | "updated" | "removed" | "failed">;

const REPORT_INTERVAL_MS = 200;

type Changes = Pick<CrawlSummary, "added" | "updated" | "unchanged">;

/** Counts what a crawl does, and reports it as it goes. */
export class ProgressMeter {
  removed = 0;
  /** Lines of record files that could not be read. */
  badLines = 0;
  readonly #progress: CrawlProgress = { phase: "crawling", fetched: 0, queued: 0, failed: 0, pages: 0, seconds: 0 };
  readonly #changes = new Map<number, Changes>();
  readonly #started = performance.now();
  readonly #onProgress: ((progress: CrawlProgress) => void) | undefined;
  #reportedAt = Number.NEGATIVE_INFINITY;
  #later: NodeJS.Timeout | undefined;

  constructor(onProgress: ((progress: CrawlProgress) => void) | undefined) {
    this.#onProgress = onProgress;
  }

  get seconds(): number {
    return Math.round(performance.now() - this.#started) / 1000;
  }

  get changes(): Changes {
    const total = (name: keyof Changes): number => sumOf(this.#changes.values(), (changes) => changes[name]);
    return { added: total("added"), updated: total("updated"), unchanged: total("unchanged") };
  }

  get failed(): number {
    return this.#progress.failed;
  }

  set(values: Partial<CrawlProgress>): void {
    Object.assign(this.#progress, values);
    this.#report();
  }

  count(visits: readonly Visit[], committed: CommitResult): void {
    const progress = this.#progress;
    for (const [i, { entry, outcome }] of visits.entries()) {
      const { change } = committed.visits[i];
      if (change) this.#changesOf(entry.source)[change]++;
      if (change === "added") progress.pages++;
      if (outcome && entry.role !== "guess") progress.fetched++;
      if (outcome && hasFailed(outcome) && entry.role !== "guess") progress.failed++;
    }
    progress.pages -= committed.stagedPageSources.length;
    progress.queued += committed.queueGrowth;
    if (performance.now() - this.#reportedAt >= REPORT_INTERVAL_MS || progress.fetched <= 1) this.#report();
    // The next visit may be long in coming.
    else this.#later ??= setTimeout(() => this.#report(), REPORT_INTERVAL_MS);
  }

  /** For pages that are known to be unchanged without a visit. */
  countUnread(source: number, count: number): void {
    this.#changesOf(source).unchanged += count;
  }

  countQueued(growth: number): void {
    this.#progress.queued += growth;
  }

  /** For changes that were counted, and then not kept. In a shared crawl, another worker may have counted them. */
  correct(source: number, { added = 0, updated = 0, unchanged = 0 }: Partial<Changes>): void {
    const changes = this.#changesOf(source);
    changes.added = Math.max(0, changes.added + added);
    changes.updated = Math.max(0, changes.updated + updated);
    changes.unchanged = Math.max(0, changes.unchanged + unchanged);
  }

  /** A refresh that was taken back has changed nothing. */
  discount(source: number): void {
    Object.assign(this.#changesOf(source), { added: 0, updated: 0 });
  }

  #changesOf(source: number): Changes {
    return entryOf(this.#changes, source, () => ({ added: 0, updated: 0, unchanged: 0 }));
  }

  #report(): void {
    clearTimeout(this.#later);
    this.#later = undefined;
    this.#reportedAt = performance.now();
    this.#onProgress?.({ ...this.#progress, seconds: this.seconds });
  }
}
