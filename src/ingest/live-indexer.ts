import { ConditionVariable } from "../base/async.ts";
import type { IndexUnavailable } from "../indexing/search-index.ts";
import type { Backend } from "./backend.ts";
import { type AnalystRole, analyseWhileCrawling } from "./live-analyser.ts";

const FLUSH_INTERVAL_MS = 1500;
/** A batch is what this machine indexes in so long. More holds the crawl back, so that Ctrl-C has little left to do. */
const BATCH_MS = 1000;
/** Of stored, compressed documents. */
const BATCH_BYTES = { least: 2 ** 21, most: 4 * 2 ** 20 };
/** So many pages whose template has changed join the next batch. Any others wait for the next analysis. */
const MAX_REINDEXED_PAGES = 1000;
const CLAIM = { pages: 500, idleMs: 2000, unavailableMs: 3000 };

/** The change log of a crawl that several workers share. */
export interface SharedChanges {
  /** URLs that no other worker is indexing. */
  claim(count: number): Promise<string[]>;
  /** Rethrows the error, unless it only says that the index is unavailable. */
  tolerate(error: unknown): IndexUnavailable;
  analyst: AnalystRole;
}

/**
 * Keeps the index close behind a running crawl, and has the site analysed as it grows. A crawl that is alone indexes its
 * own pages, and waits for an index that lags. A shared one indexes whatever it can claim, and never waits.
 */
export class LiveIndexer {
  readonly #backend: Backend;
  readonly #shared: SharedChanges | undefined;
  readonly #due = new ConditionVariable();
  readonly #taken = new ConditionVariable();
  readonly #urls: string[] = [];
  #bytes = 0;
  #batchBytes = BATCH_BYTES.least;
  #pageCount = 0;
  #isFollowing = false;
  #following = Promise.resolve();
  /** A merge that is running, or the indexing of what an earlier crawl left. */
  #upkeep: Promise<void> | undefined;

  constructor(backend: Backend, shared?: SharedChanges) {
    this.#backend = backend;
    this.#shared = shared;
  }

  /**
   * Indexes for as long as `work` lasts. If `stop` aborts, the pages that it was told of are searchable when this ends.
   * Otherwise `flush` waits for the last of them.
   */
  async during(work: () => Promise<unknown>, stop: AbortController): Promise<void> {
    const onError = (error: unknown): void => stop.abort(error);
    this.#pageCount = await this.#backend.store.pages.count();
    this.#isFollowing = true;
    this.#following = this.#follow(stop);
    const following = this.#following.catch(onError);
    const crawling = new AbortController();
    const analysing = this.#analyse(crawling.signal).catch(onError);
    let batch: Promise<unknown> | undefined;
    const indexRest = (): void => {
      crawling.abort();
      this.#stopFollowing();
      if (!this.#shared) batch = this.indexBatch().catch(onError);
    };
    // When the crawl is stopped, the index works off what it has while the last visits are stored.
    stop.signal.addEventListener("abort", indexRest);
    await work().catch(onError);
    stop.signal.removeEventListener("abort", indexRest);
    crawling.abort();
    this.#stopFollowing();
    await Promise.all([analysing, this.#shared ? following : this.#upkeep]);
    if (!stop.signal.aborted) return;
    // Waiting for the thread of the abort's batch is quicker than starting another for what is left.
    await batch;
    indexRest();
    await Promise.all([batch, following]);
    stop.signal.throwIfAborted();
  }

  /** Indexes what `during` has left, unless site analysis has done so since. */
  async flush(): Promise<void> {
    await this.#following;
    await this.indexBatch();
  }

  /** Takes pages that were just stored. It resolves late if the index has fallen behind. */
  async add(pages: readonly { url: string; bytes: number; isNew: boolean }[]): Promise<void> {
    for (const { url, bytes, isNew } of this.#shared ? [] : pages) {
      this.#urls.push(url);
      this.#bytes += bytes;
      this.#pageCount += Number(isNew);
    }
    if (this.#bytes >= this.#batchBytes) this.#due.wake();
    while (this.#bytes >= this.#batchBytes && this.#isFollowing) await this.#taken.wait();
  }

  /** Returns how long to rest before the next batch. */
  async indexBatch(): Promise<number> {
    if (this.#shared) {
      try {
        return (await this.indexClaimed()) < CLAIM.pages ? CLAIM.idleMs : 0;
      } catch (error) {
        return this.#shared.tolerate(error).isAbsent ? Number.POSITIVE_INFINITY : CLAIM.unavailableMs;
      }
    }
    const [bytes, started] = [this.#bytes, performance.now()];
    this.#bytes = 0;
    this.#taken.wake();
    await this.#backend.indexer.indexUrls(this.#urls.splice(0));
    const fitting = (this.#batchBytes + (bytes * BATCH_MS) / (performance.now() - started)) / 2;
    // A small batch tells little of the pace.
    if (bytes >= BATCH_BYTES.least) this.#batchBytes = Math.min(BATCH_BYTES.most, Math.max(BATCH_BYTES.least, fitting));
    // What filled a batch of the old size may leave room in one of the new.
    this.#taken.wake();
    return FLUSH_INTERVAL_MS;
  }

  /** Indexes one batch of a shared crawl's changes. Returns how many there were. */
  async indexClaimed(): Promise<number> {
    const urls = (await this.#shared?.claim(CLAIM.pages)) ?? [];
    await this.#backend.indexer.indexUrls(urls);
    return urls.length;
  }

  #stopFollowing(): void {
    this.#isFollowing = false;
    this.#due.wake();
  }

  async #follow(stop: AbortController): Promise<void> {
    const { index, indexer } = this.#backend;
    const startUpkeep = (work: () => Promise<void>): void => {
      if (this.#shared || !this.#isFollowing) return;
      this.#upkeep ??= work()
        .catch((error) => stop.abort(error))
        .then(() => (this.#upkeep = undefined));
    };
    startUpkeep(() => indexer.catchUp(stop.signal));
    for (let restMs = this.#shared ? 0 : FLUSH_INTERVAL_MS, hasIndexed = false; this.#isFollowing; ) {
      if (this.#bytes < this.#batchBytes) await this.#due.wait(Number.isFinite(restMs) ? restMs : undefined);
      // A long crawl's last pages are indexed while its templates are learnt. A short one's wait for their template.
      const takesRest = hasIndexed && !this.#shared && !stop.signal.aborted;
      hasIndexed ||= this.#urls.length > 0;
      if (this.#isFollowing || takesRest) restMs = await this.indexBatch();
      startUpkeep(() => index.optimize(false, stop.signal));
    }
  }

  #analyse(signal: AbortSignal): Promise<void> {
    const [backend, role] = [this.#backend, this.#shared?.analyst];
    const countPages = (): number | Promise<number> => (role ? backend.store.pages.count() : this.#pageCount);
    const onTemplates = (urls: string[]): void => {
      if (!role) this.#urls.push(...urls.slice(0, MAX_REINDEXED_PAGES));
    };
    return analyseWhileCrawling({ backend, role, countPages, onTemplates }, signal);
  }
}
