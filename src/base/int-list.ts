/** A growing list of 32-bit integers, at four bytes each. */
export class IntList {
  values: Int32Array = new Int32Array(256);
  length = 0;

  push(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  /** Makes room for `count` more, and returns `values`. */
  reserve(count: number): Int32Array {
    if (this.length + count > this.values.length) this.#grow(count);
    return this.values;
  }

  #grow(count: number): void {
    const grown = new Int32Array(Math.max(2 * this.values.length, this.length + count));
    grown.set(this.values);
    this.values = grown;
  }

  view(): Int32Array {
    return this.values.subarray(0, this.length);
  }
}

/** Items sorted by key: those of key `k` are `order[starts[k]]` up to `order[starts[k + 1]]`, in their first order. */
export interface Grouping {
  starts: Int32Array;
  order: Int32Array;
}

/** A counting sort of `items`, or else of their indexes, by `keys`, each of which lies in `[0, keyCount)`. */
export function groupByKey(keys: Int32Array, keyCount: number, items?: Int32Array): Grouping {
  const starts = new Int32Array(keyCount + 1);
  for (let i = 0; i < keys.length; i++) starts[keys[i] + 1]++;
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
  const next = starts.slice();
  const order = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) order[next[keys[i]]++] = items ? items[i] : i;
  return { starts, order };
}
