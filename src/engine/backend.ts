import type { SearchIndex } from "../indexing/search-index.ts";
import type { Store } from "../store/store.ts";
import type { Workers } from "../workers/workers.ts";

/** The two seams, filled, with the threads that serve them. */
export interface Backend {
  /** Of the database. */
  path: string;
  store: Store;
  index: SearchIndex;
  workers: Workers;
}
