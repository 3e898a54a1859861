import { SqliteStore } from "../storage/sqlite/store.ts";
import type { Store } from "../storage/store.ts";

/** To count a file's pages is to read a row for each, so the count is kept until something is written to the file. */
export class PageCounter {
  #known: { db: unknown; stamp: unknown; pages: number } | undefined;

  async count(store: Store): Promise<number> {
    if (!(store instanceof SqliteStore)) return store.pages.count();
    const { connection } = store;
    // The first number changes with other connections' writes, and the second with this one's.
    const sql = "SELECT data_version || ' ' || total_changes() FROM pragma_data_version";
    const stamp = connection.readOne(() => connection.value(sql));
    const { db } = connection;
    if (this.#known?.db !== db || this.#known.stamp !== stamp)
      this.#known = { db, stamp, pages: await store.pages.count() };
    return this.#known.pages;
  }
}
