import { dirname } from "node:path";
import { DocSet } from "../index/doc-set.ts";
import { mergeSegments } from "../index/merge.ts";
import { readLinkGraph } from "../indexing/graph/link-graph.ts";
import { TUNING } from "../search/tuning.ts";
import { checkReplaceable } from "../storage/sqlite/backup.ts";
import { hasContent, IS_BACKUP } from "../storage/sqlite/connection.ts";
import { copyTo, replaceWithCopy, withStaging } from "../storage/sqlite/copy.ts";
import { explainSqliteError, missingFile } from "../storage/sqlite/errors.ts";
import type { Database } from "./database.ts";
import { type FileBackend, withFile } from "./file-backend.ts";
import { backupPathOf } from "./location.ts";

/** Writes one state of a database to `path`, with no trace of what has been removed from it. */
export async function backUp(database: Database, path: string): Promise<void> {
  const from = backupPathOf(database.location);
  if (!hasContent(from)) throw missingFile(from);
  const { connection: source } = ((await database.openOrCreate()) as FileBackend).store;
  try {
    await checkReplaceable(path, source.path);
    // The first copy still has those traces, so it stays off the backups' disk if it can.
    await withStaging(dirname(source.isReadOnly ? path : source.path), async (staged) => {
      source.readOne(() => copyTo(source.db, staged));
      await withFile(staged, async (copy) => {
        await purge(copy);
        const c = copy.store.connection;
        c.write(() => c.setSetting(IS_BACKUP, 1));
        replaceWithCopy(c.db, path);
      });
    });
  } catch (error) {
    throw explainSqliteError(error, path);
  }
}

/** Deletes all that only removed pages have left: their URLs and hosts, their links' texts, and their words. */
async function purge({ store, index, indexer }: FileBackend): Promise<void> {
  const { analysis, segments } = store;
  await store.purgeRemoved();
  if (await index.startRebuildIfNeeded(true)) await indexer.analyse();
  await indexer.catchUp();
  const { current, analysed } = await analysis.editions();
  if (current !== analysed) await index.setLinkSignals((await readLinkGraph(analysis)).signalsOf);
  for (const segment of segments.read(() => segments.list())) {
    segments.write(() => {
      const { content, linkLayer } = mergeSegments([segment], TUNING, { purges: true });
      segments.remove(segment);
      segments.add(content, linkLayer, new DocSet(content.header.docCount));
    });
    await new Promise(setImmediate);
  }
}
