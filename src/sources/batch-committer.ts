import { ConditionVariable } from "../base/async.ts";
import type { CrawlStore } from "../storage/crawl.ts";
import type { CommitResult, DiscoveredUrl, Visit, VisitResult } from "../storage/visits.ts";

/** The longest that an outcome waits for others to share its transaction, and so about the most that a kill repeats. */
const BATCH_DELAY_MS = 100;
const MAX_BATCH = 200;

export type OnStored = (visits: readonly Visit[], committed: CommitResult) => Promise<void>;

interface Pending {
  visits: readonly Visit[];
  discovered: readonly DiscoveredUrl[];
  resolve(results: VisitResult[]): void;
  reject(error: unknown): void;
}

/** Gathers the outcomes of visits into batches, and stores one batch at a time. */
export class VisitBatchCommitter {
  readonly #store: CrawlStore;
  readonly #expected: () => number;
  readonly #onStored: OnStored;
  readonly #due = new ConditionVariable();
  readonly #pending: Pending[] = [];
  #isRunning = false;

  /** `expected` says how many visits are under way. Once all of them are waiting here, waiting longer gains nothing. */
  constructor(store: CrawlStore, expected: () => number, onStored: OnStored) {
    this.#store = store;
    this.#expected = expected;
    this.#onStored = onStored;
  }

  /** Resolves when they are in the store. */
  add(visits: readonly Visit[], discovered: readonly DiscoveredUrl[]): Promise<VisitResult[]> {
    return new Promise((resolve, reject) => {
      this.#pending.push({ visits, discovered, resolve, reject });
      if (!this.#isRunning) void this.#run();
      else if (this.#isFull()) this.#due.wake();
    });
  }

  #isFull(): boolean {
    return this.#pending.length >= Math.min(MAX_BATCH, this.#expected());
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#pending.length > 0) {
      // Visits that need no network would otherwise starve signals and timers.
      await new Promise(setImmediate);
      if (!this.#isFull()) await this.#due.wait(BATCH_DELAY_MS);
      const batch = this.#pending.splice(0);
      try {
        const visits = batch.flatMap((pending) => pending.visits);
        const discovered = batch.flatMap((pending) => pending.discovered);
        const committed = await this.#store.commit(visits, discovered);
        await this.#onStored(visits, committed);
        for (const pending of batch) pending.resolve(committed.visits.splice(0, pending.visits.length));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.#isRunning = false;
  }
}
