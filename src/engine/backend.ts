import type { SearchIndex } from "../indexing/search-index.ts";
import type { Member } from "../store/crew.ts";
import type { Store } from "../store/store.ts";
import type { Workers } from "../workers/workers.ts";

/** The two seams, filled, with the threads that serve them. */
export interface Backend {
  /** Of the database, or "" if that is no file. */
  path: string;
  store: Store;
  index: SearchIndex;
  workers: Workers;
  /** Set if many processes can share a crawl. What it gives writes only for as long as the member's lease lasts. */
  join?(signal: AbortSignal, notify: (message: string) => void): Promise<Backend & { member: Member }>;
}
