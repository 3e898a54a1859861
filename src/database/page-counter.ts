import { SqliteStore } from "../storage/sqlite/store.ts";
import type { Store } from "../storage/store.ts";

/** To count a file's pages is to read a row for each, so the count is kept until something is written to the file. */
export class PageCounter {
  #known: { state: object; pages: number } | undefined;

  async count(store: Store): Promise<number> {
    if (!(store instanceof SqliteStore)) return store.pages.count();
    const state = store.connection.readOne(() => store.segments.state());
    if (this.#known?.state !== state) this.#known = { state, pages: await store.pages.count() };
    return this.#known.pages;
  }
}
