// A search is written as if its index were at hand. On a remote index it is run again and again: each round notes what
// it lacked, and that is fetched in one request. Three rounds do for most queries.

/** A cache for one search, which collects its misses and then fetches them together. */
export class BatchLoader<Key, Value> {
  readonly #fetch: (keys: Key[]) => Promise<Value[]>;
  readonly #peek: (key: Key) => Value | undefined;
  readonly #known = new Map<Key, Value>();
  readonly lacking = new Set<Key>();

  /** `peek` gives a value that an earlier search has fetched, which saves a round. */
  constructor(fetch: (keys: Key[]) => Promise<Value[]>, peek: (key: Key) => Value | undefined = () => undefined) {
    this.#fetch = fetch;
    this.#peek = peek;
  }

  get(key: Key): Value | undefined {
    if (this.#known.has(key)) return this.#known.get(key);
    const value = this.#peek(key);
    if (value === undefined) this.lacking.add(key);
    else this.#known.set(key, value);
    return value;
  }

  values(): Value[] {
    return [...this.#known.values()];
  }

  async fill(): Promise<void> {
    const keys = [...this.lacking];
    if (keys.length > 0) for (const [i, value] of (await this.#fetch(keys)).entries()) this.#known.set(keys[i], value);
  }
}

export type Stage = readonly Pick<BatchLoader<unknown, unknown>, "lacking" | "fill">[];

/** What is asked for in a later stage depends on the earlier ones, so it is fetched only once those lack nothing. */
export async function runInRounds<Result>(work: () => Result, stages: readonly Stage[]): Promise<Result> {
  for (;;) {
    for (const { lacking } of stages.flat()) lacking.clear();
    const result = work();
    const stage = stages.find((lookups) => lookups.some(({ lacking }) => lacking.size > 0));
    if (!stage) return result;
    await Promise.all(stage.map((lookup) => lookup.fill()));
  }
}
