/** While its input keeps changing, a large scan is repeated for at most this share of the time. */
const TIME_SHARE = 0.1;
/** A scan that is due is waited for if it takes no longer. */
const MAX_WAIT_MS = 250;
/** A result that is older than both of these is not used while its successor is made. */
const MAX_LAG = { ms: 60_000, inScans: 100 };

interface Scanned<Value> {
  value: Value;
  stamp: unknown;
  endedAt: number;
  costMs: number;
}

/**
 * The result of a scan of all pages or files. Once its input has changed, a small scan is repeated at once. A large one
 * would hold up every search during a crawl, so it is repeated now and then, and its result lags a little.
 */
export class ScanCache<Value> {
  readonly #scan: () => Promise<Value>;
  readonly #isSmall: (value: Value) => boolean;
  #known: Scanned<Value> | undefined;
  #running: { stamp: unknown; result: Promise<Value> } | undefined;

  constructor(scan: () => Promise<Value>, isSmall: (value: Value) => boolean) {
    this.#scan = scan;
    this.#isSmall = isSmall;
  }

  /** `stamp` stands for the input as it is now. */
  async get(stamp: unknown): Promise<Value> {
    for (;;) {
      const [known, running] = [this.#known, this.#running];
      if (known && known.stamp === stamp) return known.value;
      if (known && !this.#isSmall(known.value)) {
        const age = performance.now() - known.endedAt;
        const isDue = age > known.costMs / TIME_SHARE;
        if (!isDue || (known.costMs > MAX_WAIT_MS && age < Math.max(MAX_LAG.ms, MAX_LAG.inScans * known.costMs))) {
          // A failure is met again by the search that has to wait for the scan.
          if (!running && isDue) this.#start(stamp).catch(() => {});
          return known.value;
        }
      }
      if (!running) return this.#start(stamp);
      if (running.stamp === stamp) return running.result;
      // That scan began before the change. All who wait for it share the next.
      await running.result.catch(() => {});
      if (this.#running) return this.#running.result;
    }
  }

  #start(stamp: unknown): Promise<Value> {
    const startedAt = performance.now();
    const result = this.#scan()
      .then((value) => {
        this.#known = { value, stamp, endedAt: performance.now(), costMs: performance.now() - startedAt };
        return value;
      })
      .finally(() => (this.#running = undefined));
    this.#running = { stamp, result };
    return result;
  }
}
