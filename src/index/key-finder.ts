import { hashText } from "../base/hash.ts";
import { DocSet } from "./doc-set.ts";
import type { SortedTableReader } from "./table/reader.ts";

const FILTER_BITS_PER_KEY = 32;
/** Reading so many keys in order costs about as much as looking one up. */
const KEYS_PER_LOOKUP = 8;

/**
 * Finds a table's rows by keys that it mostly lacks, as when a crawl asks each segment for each new page. Once the lookups
 * have cost as much as reading all keys would, it makes a Bloom filter of them.
 */
export class KeyFinder {
  readonly #table: SortedTableReader;
  readonly #rowCount: number;
  #lookups = 0;
  #filter: DocSet | undefined;

  constructor(table: SortedTableReader, rowCount: number) {
    this.#table = table;
    this.#rowCount = rowCount;
  }

  /** The rows of those keys that the table has. `hashes` has the `hashText` of each key. */
  rowsOf(keys: readonly string[], hashes: readonly number[]): number[] {
    this.#lookups += keys.length;
    if (this.#lookups * KEYS_PER_LOOKUP >= this.#rowCount) this.#filter ??= this.#buildFilter();
    const [filter, cursor] = [this.#filter, this.#table.cursor()];
    const rows: number[] = [];
    for (const [i, key] of keys.entries())
      if (filter?.has(this.#bitOf(hashes[i])) !== false && this.#table.get(key) && cursor.find(key))
        rows.push(cursor.row);
    return rows;
  }

  #buildFilter(): DocSet {
    const filter = new DocSet(FILTER_BITS_PER_KEY * this.#rowCount);
    for (const cursor = this.#table.cursor(); cursor.next(); ) filter.add(this.#bitOf(hashText(cursor.key)));
    return filter;
  }

  #bitOf(hash: number): number {
    return (hash >>> 0) % (FILTER_BITS_PER_KEY * this.#rowCount);
  }
}
