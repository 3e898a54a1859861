import { ScanCache } from "../base/scan-cache.ts";
import type { Store } from "../storage/store.ts";

const FEW_PAGES = 20_000;

/** To count the pages is to read a row for each, so the count is kept, and in a large database may lag a little. */
export class PageCounter {
  readonly #counts = new WeakMap<Store, ScanCache<number>>();

  async count(store: Store): Promise<number> {
    const counts =
      this.#counts.get(store) ??
      new ScanCache(
        () => store.pages.count(),
        (pages) => pages <= FEW_PAGES,
      );
    this.#counts.set(store, counts);
    return counts.get(await store.stamp());
  }
}
