import { ByteReader } from "../base/bytes.ts";
import { Outline } from "./outline.ts";
import type { SortedTableReader } from "./table/reader.ts";

export interface DocumentRow {
  key: string;
  outline: Outline;
}

/** For all segments together. When it is spent every cache starts again, which costs less than keeping an order. */
const BUDGET_BYTES = 16 * 2 ** 20;
/** What a row costs besides its key and its record. */
const OVERHEAD_BYTES = 700;

let caches = new WeakMap<SortedTableReader, Map<number, DocumentRow>>();
let spentBytes = 0;

/** A segment's documents by their numbers. The same pages are among the best for many queries, so rows are kept. */
export class OutlineCache {
  readonly #table: SortedTableReader;

  constructor(table: SortedTableReader) {
    this.#table = table;
  }

  get(doc: number): DocumentRow {
    return caches.get(this.#table)?.get(doc) ?? this.#read(doc);
  }

  #read(doc: number): DocumentRow {
    const cursor = this.#table.cursor().moveTo(doc);
    // Copied, as a view would keep the whole leaf in memory.
    const record = cursor.valueBytes().slice();
    const row = { key: cursor.key, outline: new Outline(new ByteReader(record), record.length) };
    spentBytes += OVERHEAD_BYTES + record.length + row.key.length;
    if (spentBytes > BUDGET_BYTES) [caches, spentBytes] = [new WeakMap(), 0];
    caches.set(this.#table, (caches.get(this.#table) ?? new Map()).set(doc, row));
    return row;
  }
}
