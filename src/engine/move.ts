import { ItsyError } from "../base/errors.ts";
import { Indexer } from "../indexing/indexer.ts";
import { Connection } from "../store/sqlite/connection.ts";
import type { Backend } from "./backend.ts";
import { ClusterHome } from "./cluster-home.ts";
import { isCluster, type Location } from "./home.ts";

/** Copies one state of a file to a cluster, and indexes it there. The caller holds the file's crawl lock. */
export async function moveToCluster(
  { path, workers }: Backend,
  location: Location,
  signal: AbortSignal,
  notify: (message: string) => void,
): Promise<{ pages: number }> {
  if (path === "" || !isCluster(location.db))
    throw new ItsyError("usage", "this copies a file to a cluster; give --db FILE and --to postgres://…");
  const home = new ClusterHome({ location, mustExist: false, workers, notify });
  const file = new Connection(path);
  try {
    const { store, index } = await home.created();
    // An OpenSearch that is out of reach is heard of now, and not after the copy.
    await index.resetIfUnusable(false);
    await file.scan(async (rowsOf) => (await home.cluster()).load(rowsOf, signal));
    const pages = await store.pages.count();
    notify(`The pages are in PostgreSQL. If their indexing is cut short, "itsy reindex --missed" there carries on.`);
    await new Indexer(store.pages, index).analyse(true, signal);
    return { pages };
  } finally {
    file.close();
    await home.close();
  }
}
