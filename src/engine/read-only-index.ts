import { EmbeddedIndex } from "../indexing/embedded-index.ts";
import { SqliteStore } from "../store/sqlite/store.ts";
import type { Workers } from "../workers/workers.ts";

/** The index of a file that cannot be written. One that needs rebuilding is rebuilt in a temporary copy of the file. */
export class ReadOnlyIndex extends EmbeddedIndex {
  readonly #store: SqliteStore;
  readonly #workers: Workers;
  readonly #notify: (message: string) => void;

  constructor(store: SqliteStore, workers: Workers, notify: (message: string) => void) {
    super(store.segments, workers);
    this.#store = store;
    this.#workers = workers;
    this.#notify = notify;
  }

  override async resetIfUnusable(): Promise<boolean> {
    const { segments, connection } = this.#store;
    if (segments.read(() => segments.isCurrent() && !segments.isRebuilding())) return false;
    this.#notify(
      `${connection.path} is read-only, so its index is built anew for this run alone; "itsy reindex" where it can be written does it once`,
    );
    const { Indexer } = await import("../indexing/indexer.ts");
    const copy = new SqliteStore(connection.switchToCopy());
    try {
      const index = new EmbeddedIndex(copy.segments, this.#workers);
      await index.resetIfUnusable(false);
      await new Indexer(copy.pages, index).analyse(true);
    } finally {
      await copy.close();
    }
    return false;
  }
}
