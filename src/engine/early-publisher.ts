import type { Receipt } from "../store/crawl.ts";
import type { Chosen, Run } from "./run.ts";
import { verdictOn } from "./settle.ts";

/** Judging a refresh reads all of its entries, so it then rests for many times as long as that took. */
const REST = { leastMs: 2000, factor: 20 };

/**
 * Makes the new pages of a refresh searchable before it ends, once it has asked for every old page and done them no
 * harm. A source that was widened may go on for days.
 */
export class EarlyPublisher {
  readonly #run: Run;
  readonly #sources: Map<number, Chosen>;
  readonly #waiting = new Set<number>();
  #restMs = REST.leastMs;
  #timer: NodeJS.Timeout | undefined;
  #review = Promise.resolve();
  #isStopped = false;

  constructor(run: Run, sources: readonly Chosen[]) {
    this.#run = run;
    this.#sources = new Map(sources.map((chosen) => [chosen.profile.source.id, chosen]));
  }

  notice({ pending }: Pick<Receipt, "pending">): void {
    for (const source of pending) this.#waiting.add(source);
    if (this.#waiting.size === 0 || this.#isStopped) return;
    this.#timer ??= setTimeout(() => {
      this.#review = this.#publish().catch((error) => this.#run.stop.abort(error));
    }, this.#restMs);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    await this.#review;
  }

  async #publish(): Promise<void> {
    const { backend, indexer, meter, stop } = this.#run;
    const started = performance.now();
    const count = this.#waiting.size;
    for (const source of [...this.#waiting]) {
      const { isComplete, error, strays } = await verdictOn(this.#run, this.#sources.get(source) as Chosen);
      if (!isComplete || error !== null || strays.length > 0) continue;
      await backend.store.crawl.publishAdditions(source);
      this.#waiting.delete(source);
    }
    this.#restMs = Math.max(REST.leastMs, REST.factor * (performance.now() - started));
    if (this.#waiting.size < count) {
      meter.set({ pages: await backend.store.pages.count() });
      // In a shared crawl, the workers index whatever has changed by themselves.
      if (!backend.join) await indexer.catchUp(stop.signal);
    }
    this.#timer = undefined;
    this.notice({ pending: [] });
  }
}
