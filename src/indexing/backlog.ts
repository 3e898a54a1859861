import { setTimeout as sleep } from "node:timers/promises";
import { Wakeup } from "../base/wakeup.ts";
import type { Indexer } from "./indexer.ts";
import { IndexUnavailable } from "./search-index.ts";

const BATCH_PAGES = 200;
const REST_MS = { idle: 1000, unavailable: 3000 };
/** The process that claimed a change may have died. */
const OTHERS = { patienceMs: 3000, pollMs: 50 };

/**
 * Indexes the changes of a shared crawl, whoever made them. It never holds the crawl back: while the index is slow or
 * down, they wait in the store.
 */
export class Backlog {
  readonly #claim: (count: number) => Promise<string[]>;
  readonly #indexer: Indexer;
  readonly #onUnavailable: (error: IndexUnavailable) => void;

  /** `claim` gives URLs that no other process is indexing. */
  constructor(
    claim: (count: number) => Promise<string[]>,
    indexer: Indexer,
    onUnavailable: (error: IndexUnavailable) => void,
  ) {
    this.#claim = claim;
    this.#indexer = indexer;
    this.#onUnavailable = onUnavailable;
  }

  /** Indexes one batch. Returns how long to rest before the next. */
  async step(): Promise<number> {
    try {
      const urls = await this.#claim(BATCH_PAGES);
      if (urls.length === 0) return REST_MS.idle;
      await this.#indexer.indexUrls(urls);
      return urls.length < BATCH_PAGES ? REST_MS.idle : 0;
    } catch (error) {
      if (!(error instanceof IndexUnavailable)) throw error;
      this.#onUnavailable(error);
      return error.isAbsent ? Number.POSITIVE_INFINITY : REST_MS.unavailable;
    }
  }

  /** Indexes until no change is left that is not another process's, and gives those a moment to be done. */
  async drain(countChanges: () => Promise<number>, signal: AbortSignal): Promise<void> {
    for (let deadline = performance.now() + OTHERS.patienceMs; performance.now() < deadline; ) {
      signal.throwIfAborted();
      const urls = await this.#claim(BATCH_PAGES);
      if (urls.length > 0) {
        await this.#indexer.indexUrls(urls);
        deadline = performance.now() + OTHERS.patienceMs;
      } else if ((await countChanges()) === 0) return;
      else await sleep(OTHERS.pollMs);
    }
  }

  /** Keeps indexing for as long as `work` lasts. */
  async during<Result>(work: Promise<Result>, onError: (error: unknown) => void): Promise<Result> {
    const ended = new Wakeup();
    let isWorking = true;
    const follow = async (): Promise<void> => {
      while (isWorking) {
        const restMs = await this.step();
        if (isWorking) await ended.wait(Number.isFinite(restMs) ? restMs : undefined);
      }
    };
    const following = follow().catch(onError);
    return work.finally(() => {
      isWorking = false;
      ended.wake();
      return following;
    });
  }
}
