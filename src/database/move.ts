import { refuseUsage } from "../base/errors.ts";
import { loadFile } from "../cluster/postgres/load-file.ts";
import { SqliteConnection } from "../storage/sqlite/connection.ts";
import { Database } from "./database.ts";
import type { Location } from "./location.ts";

/** Copies one state of a file to an empty cluster, and indexes it there. */
export async function moveToCluster(source: Database, to: Location, signal: AbortSignal): Promise<{ pages: number }> {
  const { path, store: fileStore } = await source.openExisting();
  if (path === "") refuseUsage("this copies a file to a cluster; give --db FILE and --to postgres://…");
  return fileStore.locked(async () => {
    const target = new Database({ location: to, config: undefined, notify: source.notify });
    const file = new SqliteConnection(path);
    try {
      const { store, index, indexer } = await target.openOrCreate();
      // An OpenSearch that is out of reach is reported now, and not after the copy.
      await index.startRebuildIfNeeded(false);
      await file.scan(async (rowsOf) => loadFile((await target.cluster()).db, rowsOf, signal));
      source.notify(
        `The pages are in PostgreSQL. If their indexing is cut short, "itsy reindex --missed" there carries on.`,
      );
      await indexer.analyse({ signal });
      return { pages: await store.pages.count() };
    } finally {
      file.close();
      await target.close();
    }
  });
}
