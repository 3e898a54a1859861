/**
 * Keeps at least the `capacity` entries that were used last, and at most twice as many. A hit is one lookup in a `Map`,
 * with no order to keep up as in an LRU cache.
 */
export class GenerationalCache<Key, Value extends {}> {
  readonly #capacity: number;
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: Key): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    return old === undefined ? undefined : this.set(key, old);
  }

  /** Returns `value`. */
  set(key: Key, value: Value): Value {
    if (this.#young.set(key, value).size >= this.#capacity) [this.#old, this.#young] = [this.#young, new Map()];
    return value;
  }

  clear(): void {
    this.#young.clear();
    this.#old.clear();
  }
}
