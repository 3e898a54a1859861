import { Wakeup } from "../base/wakeup.ts";
import type { Indexer } from "./indexer.ts";
import type { SearchIndex } from "./search-index.ts";

const FLUSH_INTERVAL_MS = 1500;
/** A batch is what this machine indexes in so long. More holds the crawl back, so that Ctrl-C has little left to do. */
const BATCH_MS = 1000;
/** Of stored, compressed documents. */
const BATCH_BYTES = { least: 2 ** 19, most: 4 * 2 ** 20 };
const FIRST_ANALYSIS_PAGES = 30;
const ANALYSIS_GROWTH = 2;
/** The passes rest for so many times as long as they took. Only a crawl that nothing holds back doubles sooner. */
const ANALYSIS_REST = 15;

/** Keeps the index close behind a running crawl, and runs the passes over all pages each time that they have doubled. */
export class LiveIndexer {
  readonly #indexer: Indexer;
  readonly #index: SearchIndex;
  readonly #signal: AbortSignal;
  readonly #onError: (error: unknown) => void;
  readonly #due = new Wakeup();
  readonly #taken = new Wakeup();
  readonly #flushing: Promise<void>;
  #upkeep: Promise<void> | null = null;
  #urls: string[] = [];
  #bytes = 0;
  #batchBytes = BATCH_BYTES.least;
  #pageCount: number;
  #nextAnalysis: number;
  #restsUntil = 0;
  #stopping = false;

  /** `signal` stops the upkeep, and never the indexing of new pages. */
  constructor(
    indexer: Indexer,
    index: SearchIndex,
    pageCount: number,
    signal: AbortSignal,
    onError: (error: unknown) => void,
  ) {
    this.#indexer = indexer;
    this.#index = index;
    this.#signal = signal;
    this.#onError = onError;
    this.#pageCount = pageCount;
    this.#nextAnalysis = Math.max(FIRST_ANALYSIS_PAGES, ANALYSIS_GROWTH * pageCount);
    this.#startUpkeep(() => indexer.catchUp(signal));
    this.#flushing = this.#flush().catch((error) => {
      this.#stopping = true;
      this.#taken.wake();
      onError(error);
    });
  }

  /** Hears of pages that were just stored. It resolves late if the index has fallen behind. */
  async notice(pages: readonly { url: string; bytes: number; isNew: boolean }[]): Promise<void> {
    for (const { url, bytes, isNew } of pages) {
      this.#urls.push(url);
      this.#bytes += bytes;
      this.#pageCount += Number(isNew);
    }
    if (this.#bytes >= this.#batchBytes) this.#due.wake();
    while (this.#bytes >= this.#batchBytes && !this.#stopping) await this.#taken.wait();
  }

  /** Resolves once all that it has heard of is searchable. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#due.wake();
    await Promise.all([this.#flushing, this.#upkeep, this.#indexer.indexUrls(this.#take())]);
  }

  #take(): string[] {
    this.#bytes = 0;
    this.#taken.wake();
    return this.#urls.splice(0);
  }

  async #flush(): Promise<void> {
    while (!this.#stopping) {
      if (this.#bytes < this.#batchBytes) await this.#due.wait(FLUSH_INTERVAL_MS);
      await this.#indexBatch();
      if (this.#upkeep || this.#stopping) continue;
      const isDue = this.#pageCount >= this.#nextAnalysis && performance.now() >= this.#restsUntil;
      this.#startUpkeep(() => (isDue ? this.#analyse() : this.#index.tidy(false, this.#signal)));
    }
  }

  async #indexBatch(): Promise<void> {
    const [bytes, started] = [this.#bytes, performance.now()];
    await this.#indexer.indexUrls(this.#take());
    // A small batch tells little of the pace.
    if (bytes < BATCH_BYTES.least) return;
    const fitting = (bytes * BATCH_MS) / (performance.now() - started);
    this.#batchBytes = Math.min(BATCH_BYTES.most, Math.max(BATCH_BYTES.least, (this.#batchBytes + fitting) / 2));
  }

  async #analyse(): Promise<void> {
    const started = performance.now();
    this.#nextAnalysis = ANALYSIS_GROWTH * this.#pageCount;
    await this.#indexer.analyse(false, this.#signal);
    this.#restsUntil = performance.now() + ANALYSIS_REST * (performance.now() - started);
  }

  #startUpkeep(work: () => Promise<void>): void {
    this.#upkeep = work()
      .catch((error) => {
        if (!this.#signal.aborted) this.#onError(error);
      })
      .finally(() => {
        this.#upkeep = null;
      });
  }
}
