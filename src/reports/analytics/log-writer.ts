import { Piscina } from "piscina";
import { packageFile } from "../../base/package.ts";
import type { LoggedSearch } from "../../storage/sqlite/search-log.ts";
import type { LogBatch } from "./log-thread.ts";

const FLUSH_INTERVAL_MS = 250;
const EXPIRY_INTERVAL_MS = 3600_000;
/** While the log cannot keep up, searches past this many go unrecorded. */
const MAX_WAITING = 20_000;

/** Writes the log from a thread of its own, so that a slow, locked or full disk never holds up or fails a search. */
export class SearchLogWriter {
  readonly #target: Omit<LogBatch, "searches">;
  readonly #onError: (error: unknown) => void;
  readonly #thread = new Piscina({
    filename: packageFile("dist/reports/analytics/log-thread.js"),
    minThreads: 1,
    maxThreads: 1,
    recordTiming: false,
  });
  readonly #waiting = new Set<LoggedSearch>();
  readonly #timers: NodeJS.Timeout[];
  #writing: Promise<void> | null = null;
  #isFailing = false;

  /** `onError` is called once for each run of failures. */
  constructor(target: Omit<LogBatch, "searches">, onError: (error: unknown) => void) {
    this.#target = target;
    this.#onError = onError;
    this.#timers = [
      setInterval(() => this.#waiting.size > 0 && this.#write(), FLUSH_INTERVAL_MS),
      setInterval(() => this.#write(), EXPIRY_INTERVAL_MS),
    ];
    void this.#write();
  }

  add(search: LoggedSearch): void {
    if (this.#waiting.size < MAX_WAITING) this.#waiting.add(search);
  }

  async flush(): Promise<void> {
    await this.#writing;
    if (this.#waiting.size > 0) await this.#write();
  }

  async close(): Promise<void> {
    this.#timers.forEach(clearInterval);
    await this.flush();
    await this.#thread.destroy();
  }

  #write(): Promise<void> {
    this.#writing ??= this.#send().finally(() => (this.#writing = null));
    return this.#writing;
  }

  async #send(): Promise<void> {
    const batch: LogBatch = { ...this.#target, searches: [...this.#waiting] };
    this.#waiting.clear();
    try {
      await this.#thread.run(batch);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing) this.#onError(error);
      this.#isFailing = true;
    }
  }
}
