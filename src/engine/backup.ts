import { dirname } from "node:path";
import { readLinkGraph } from "../graph/link-graph.ts";
import { DocSet } from "../index/doc-set.ts";
import { mergeSegments } from "../index/merge.ts";
import { EmbeddedIndex } from "../indexing/embedded-index.ts";
import { Indexer } from "../indexing/indexer.ts";
import { TUNING } from "../search/tuning.ts";
import { checkReplaceable } from "../store/sqlite/backup.ts";
import { type Connection, IS_BACKUP } from "../store/sqlite/connection.ts";
import { explain } from "../store/sqlite/errors.ts";
import { forgetUnlinked, forgetUnusedHosts } from "../store/sqlite/leftovers.ts";
import { copyTo, replaceWithCopy, withStaging } from "../store/sqlite/staging.ts";
import { SqliteStore } from "../store/sqlite/store.ts";
import type { Workers } from "../workers/workers.ts";

/** Writes one state of a database to `path`, with no trace of what has been removed from it. */
export async function backUp(source: Connection, path: string, workers: Workers): Promise<void> {
  try {
    await checkReplaceable(path, source.path);
    // The first copy still has those traces, so it stays off the backups' disk if it can.
    await withStaging(dirname(source.isReadOnly ? path : source.path), async (staged) => {
      source.glance(() => copyTo(source.db, staged));
      const store = new SqliteStore(staged);
      try {
        await purge(store, workers);
        const c = store.connection;
        c.write(() => c.setSetting(IS_BACKUP, 1));
        replaceWithCopy(c.db, path);
      } finally {
        await store.close();
      }
    });
  } catch (error) {
    throw explain(error, path);
  }
}

/** Deletes all that only removed pages have left: their URLs and hosts, their links' texts, and their words. */
async function purge(store: SqliteStore, workers: Workers): Promise<void> {
  const { connection: c, pages, segments } = store;
  c.write(() => forgetUnlinked(c));
  await store.crawl.sweep();
  c.write(() => forgetUnusedHosts(c));

  const index = new EmbeddedIndex(segments, workers);
  const indexer = new Indexer(pages, index);
  if (await index.resetIfUnusable(true)) await indexer.analyse(true);
  await indexer.catchUp();
  const { current, analysed } = await pages.editions();
  if (current !== analysed) await index.setStandings((await readLinkGraph(pages)).standingOf);

  for (const segment of segments.read(() => segments.list())) {
    segments.write(() => {
      const { content, reputation } = mergeSegments([segment], TUNING, { purges: true });
      segments.remove(segment);
      segments.add(content, reputation, new DocSet(content.header.docCount));
    });
    await new Promise(setImmediate);
  }
}
