import { Wakeup } from "../base/wakeup.ts";
import type { CrawlStore, Offer, Receipt, Visit } from "../store/crawl.ts";

/** The longest that an outcome waits for others to share its transaction, and so about the most that a kill repeats. */
const GATHER_MS = 100;
const MAX_BATCH = 200;

export type VisitResult = Receipt["visits"][number];

interface Pending {
  visits: readonly Visit[];
  offers: readonly Offer[];
  resolve(results: VisitResult[]): void;
  reject(error: unknown): void;
}

/** Gathers the outcomes of visits into batches, and stores one batch at a time. */
export class Committer {
  readonly #store: CrawlStore;
  readonly #expected: () => number;
  readonly #onStored: (visits: readonly Visit[], receipt: Receipt) => Promise<void>;
  readonly #due = new Wakeup();
  readonly #pending: Pending[] = [];
  #isRunning = false;

  /** `expected` says how many visits are under way. Once all of them are waiting here, waiting longer gains nothing. */
  constructor(
    store: CrawlStore,
    expected: () => number,
    onStored: (visits: readonly Visit[], receipt: Receipt) => Promise<void>,
  ) {
    this.#store = store;
    this.#expected = expected;
    this.#onStored = onStored;
  }

  /** Resolves when they are in the store. */
  add(visits: readonly Visit[], offers: readonly Offer[]): Promise<VisitResult[]> {
    return new Promise((resolve, reject) => {
      this.#pending.push({ visits, offers, resolve, reject });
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
      // Visits that need no network would otherwise keep signals and timers from ever being heard.
      await new Promise(setImmediate);
      if (!this.#isFull()) await this.#due.wait(GATHER_MS);
      const batch = this.#pending.splice(0);
      try {
        const visits = batch.flatMap((pending) => pending.visits);
        const receipt = await this.#store.commit(
          visits,
          batch.flatMap(({ offers }) => offers),
        );
        await this.#onStored(visits, receipt);
        for (const pending of batch) pending.resolve(receipt.visits.splice(0, pending.visits.length));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.#isRunning = false;
  }
}
