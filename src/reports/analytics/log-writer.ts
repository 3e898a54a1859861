import type { RevisedSearch } from "../../storage/sqlite/search-log.ts";
import type { LogTarget } from "./log.ts";

const FLUSH_INTERVAL_MS = 250;
const RETRY_INTERVAL_MS = 5000;
const EXPIRY_INTERVAL_MS = 3600_000;
/** While the log cannot keep up, searches past this many go unrecorded. */
const MAX_WAITING = 20_000;

/** Writes searches in batches, in the background, so that the log never holds up or fails a search. */
export class SearchLogWriter {
  readonly #target: LogTarget;
  readonly #keepMs: number;
  readonly #onError: (error: unknown) => void;
  readonly #waiting = new Set<RevisedSearch>();
  readonly #timers: NodeJS.Timeout[];
  #writing: Promise<void> | null = null;
  #isFailing = false;

  /** `onError` is called once for each run of failures. */
  constructor(target: LogTarget, keepMs: number, onError: (error: unknown) => void) {
    this.#target = target;
    this.#keepMs = keepMs;
    this.#onError = onError;
    this.#timers = [
      setInterval(() => !this.#isFailing && this.#waiting.size > 0 && this.#write(), FLUSH_INTERVAL_MS),
      setInterval(() => this.#isFailing && this.#write(), RETRY_INTERVAL_MS),
      setInterval(() => this.#write(), EXPIRY_INTERVAL_MS),
    ];
    void this.#write();
  }

  add(search: RevisedSearch): void {
    if (this.#waiting.size < MAX_WAITING) this.#waiting.add(search);
  }

  async flush(): Promise<void> {
    await this.#writing;
    if (this.#waiting.size > 0) await this.#write();
  }

  async close(): Promise<void> {
    this.#timers.forEach(clearInterval);
    await this.flush();
    await this.#target.close();
  }

  #write(): Promise<void> {
    this.#writing ??= this.#send().finally(() => (this.#writing = null));
    return this.#writing;
  }

  async #send(): Promise<void> {
    const searches = [...this.#waiting];
    this.#waiting.clear();
    try {
      await this.#target.write(searches, this.#keepMs);
      this.#isFailing = false;
    } catch (error) {
      for (const search of searches) this.add(search);
      if (!this.#isFailing) this.#onError(error);
      this.#isFailing = true;
    }
  }
}
