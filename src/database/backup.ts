import { createHash } from "node:crypto";
import { createReadStream, existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import Sqlite from "#sqlite";
import { codeOf, ItsyError } from "../base/errors.ts";
import { DocSet } from "../index/doc-set.ts";
import { mergeSegments } from "../index/merge.ts";
import { updateChunks } from "../indexing/chunking.ts";
import { TUNING } from "../search/tuning.ts";
import { hasContent, IS_BACKUP } from "../storage/sqlite/connection.ts";
import { copyTo, replaceWithCopy, withStaging } from "../storage/sqlite/copy.ts";
import { explainSqliteError, isDamage, missingFile } from "../storage/sqlite/errors.ts";
import { isInWalMode } from "../storage/sqlite/journal.ts";
import { isItsyDatabase, isWritable, ReadOnlySqliteFile } from "../storage/sqlite/read-only-file.ts";
import type { Database } from "./database.ts";
import { type FileBackend, withFile } from "./file-backend.ts";
import { backupPathOf } from "./location.ts";

/** The header has counters and the journal mode, which change when a file is merely opened. */
const HEADER_BYTES = 100;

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

/** Deletes all that only removed pages have left: their URLs and hosts, their links' texts, their words and their vectors. */
async function purge({ store, index, indexer }: FileBackend): Promise<void> {
  const { segments } = store;
  await store.purgeRemoved();
  await store.passes.deleteAll();
  await index.startRebuildIfNeeded(true);
  await indexer.analyse();
  await updateChunks(store);
  for (const segment of segments.read(() => segments.list())) {
    segments.write(() => {
      const { content, linkLayer } = mergeSegments([segment], TUNING, { purges: true });
      segments.remove(segment);
      segments.add(content, linkLayer, new DocSet(content.header.docCount));
    });
    await new Promise(setImmediate);
  }
}

/** Throws unless `path` is free, or is a backup that nothing has written to and nothing has open. */
async function checkReplaceable(path: string, database: string): Promise<void> {
  const refuse = (what: string): ItsyError =>
    new ItsyError("input", `${path} ${what}, so it was left alone; name another file`);
  if (existsSync(path) && !statSync(path).isFile()) throw refuse("is a folder or a device");
  if (!hasContent(path)) return;
  if (realpathSync(path) === realpathSync(database))
    throw new ItsyError("usage", `${path} is the database itself; name another file`);
  if (!isItsyDatabase(path)) throw refuse("exists and is not an itsy backup");
  if (isOpen(path)) throw refuse("is a database that is in use");
  if (!(await isBackup(path))) throw refuse("is a live database and not a backup");
}

/** A killed process leaves a `-wal` file too, so only a lock tells. */
function isOpen(path: string): boolean {
  if (!existsSync(`${realpathSync(path)}-wal`)) return false;
  if (!isWritable(path)) return true;
  const db = new Sqlite(path, { timeout: 0 });
  try {
    db.pragma("locking_mode = EXCLUSIVE");
    db.pragma("user_version");
    return false;
  } catch (error) {
    return codeOf(error).startsWith("SQLITE_BUSY");
  } finally {
    db.close();
  }
}

async function isBackup(path: string): Promise<boolean> {
  let file: ReadOnlySqliteFile | undefined;
  try {
    file = new ReadOnlySqliteFile(path);
    const mark = file.db.prepare("SELECT value FROM settings WHERE name = ?").pluck().get(IS_BACKUP);
    if (mark !== undefined) return mark === 1;
    // Release 0.1.0 made no mark. Its backups are in WAL mode only if they have been opened, if only to be checked.
    return !isInWalMode(path) || (await isFreshlyVacuumed(file.db, path));
  } catch (error) {
    if (!isDamage(error)) throw error;
    return !isInWalMode(path);
  } finally {
    file?.close();
  }
}

/** A backup is written by VACUUM, which gives the same bytes again until something is changed. */
function isFreshlyVacuumed(db: Sqlite.Database, path: string): Promise<boolean> {
  return withStaging(dirname(path), async (copy) => {
    copyTo(db, copy);
    return (await hashOfPages(copy)) === (await hashOfPages(path));
  });
}

async function hashOfPages(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path, { start: HEADER_BYTES }), hash);
  return hash.digest("hex");
}
