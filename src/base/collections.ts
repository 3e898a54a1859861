/** The value of `key`, which `create` makes on first use. */
export function entryOf<K, V>(map: Map<K, V>, key: K, create: (key: K) => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create(key);
    map.set(key, value);
  }
  return value;
}

export function addTo<K>(counts: Map<K, number>, key: K, amount = 1): number {
  const total = (counts.get(key) ?? 0) + amount;
  counts.set(key, total);
  return total;
}

export function sumOf<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

/** Orders by UTF-16 unit, as `<` does, whatever the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The first index in `[0, count)` that fails `isBefore`, or `count`. All that pass must come first. */
export function partitionPoint(count: number, isBefore: (index: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A binary heap. `precedes(a, b)` says that `a` comes out before `b`. */
export class Heap<T> {
  readonly #items: T[] = [];
  readonly #precedes: (a: T, b: T) => boolean;

  constructor(precedes: (a: T, b: T) => boolean) {
    this.#precedes = precedes;
  }

  get size(): number {
    return this.#items.length;
  }

  peek(): T | undefined {
    return this.#items[0];
  }

  push(item: T): void {
    const items = this.#items;
    let at = items.length;
    while (at > 0 && this.#precedes(item, items[(at - 1) >> 1])) {
      items[at] = items[(at - 1) >> 1];
      at = (at - 1) >> 1;
    }
    items[at] = item;
  }

  pop(): T | undefined {
    const first = this.#items[0];
    const last = this.#items.pop();
    if (last !== undefined && this.#items.length > 0) this.replaceFirst(last);
    return first;
  }

  /** The heap must not be empty. */
  replaceFirst(item: T): void {
    const items = this.#items;
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && this.#precedes(items[child + 1], items[child])) child++;
      if (!this.#precedes(items[child], item)) break;
      items[at] = items[child];
      at = child;
    }
    items[at] = item;
  }

  /** Empties the heap, in order. */
  drain(): T[] {
    const sorted: T[] = [];
    for (let item = this.pop(); item !== undefined; item = this.pop()) sorted.push(item);
    return sorted;
  }
}
