import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ItsyError } from "../base/errors.ts";
import { checkIndex } from "../indexing/check-index.ts";
import { EmbeddedIndex } from "../indexing/embedded-index.ts";
import { Indexer } from "../indexing/indexer.ts";
import { Connection, hasContent, IS_BACKUP } from "../store/sqlite/connection.ts";
import { explain, isDamage, lockedFile, readOnlyFile } from "../store/sqlite/errors.ts";
import { lockForCrawl } from "../store/sqlite/lock.ts";
import { BUSY_TIMEOUT_MS, isWritable, ReadOnlyFile } from "../store/sqlite/read-only-file.ts";
import { isItsyDatabase, peek } from "../store/sqlite/signature.ts";
import { copyTo, replaceWithCopy, withStaging } from "../store/sqlite/staging.ts";
import { SqliteStore } from "../store/sqlite/store.ts";
import { BLOCKED_TEXTS, type BlockedText } from "../store/visibility.ts";
import { Workers } from "../workers/workers.ts";

const RETRY_MS = 50;

/**
 * Replaces the database at `to` with a backup, and keeps its blocks. It works on paths and not on an open engine, as
 * that file may be too damaged to open. All is prepared in a copy, so the backup is only read.
 */
export async function restoreFile(from: string, to: string, notify = (_message: string): void => {}): Promise<void> {
  if (!hasContent(from)) throw new ItsyError("not-found", `there is no backup at ${from}; check the path`);
  if (hasContent(to) && realpathSync(to) === realpathSync(from))
    throw new ItsyError("usage", `${to} is the database itself; name the backup to bring back`);
  if (!isWritable(to)) throw readOnlyFile(to);
  try {
    await withStaging(dirname(to), async (staged) => {
      const copy = await verifiedCopy(from, staged);
      await replace(to, copy, notify).finally(() => copy.close());
    });
  } catch (error) {
    throw explain(error, to);
  }
}

async function verifiedCopy(from: string, staged: string): Promise<SqliteStore> {
  let backup: ReadOnlyFile | undefined;
  let copy: SqliteStore | undefined;
  try {
    backup = new ReadOnlyFile(from);
    if (!isItsyDatabase(from)) throw new ItsyError("database", "it is not an itsy database");
    copyTo(backup.db, staged);
    copy = new SqliteStore(staged);
    const { segments, connection: c } = copy;
    const [problem] = [...(await copy.check()), ...segments.read(() => checkIndex(segments))];
    if (problem) throw new ItsyError("database", problem);
    c.write(() => c.setSetting(IS_BACKUP, 0));
    return copy;
  } catch (cause) {
    await copy?.close();
    const error = explain(cause, backup ? staged : from);
    if (!(error instanceof ItsyError)) throw error;
    const problem = error.message.split(";", 1)[0].replace(staged, "its copy");
    throw new ItsyError("input", `${from} was not restored, and nothing was changed: ${problem}`);
  } finally {
    backup?.close();
  }
}

async function replace(path: string, copy: SqliteStore, notify: (message: string) => void): Promise<void> {
  const { db } = copy.connection;
  const isWhole = opens(path);
  const unlock = lockForCrawl(path);
  try {
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; Date.now() < deadline; await sleep(RETRY_MS)) {
      if (!(await carryBlocks(path, copy)))
        notify(
          `the blocks in ${path} are too damaged to read, so only those in the backup hold; "itsy status" lists them`,
        );
      if (!isWhole) return replaceWithCopy(db, path);
      // It is one transaction, so open readers see all of it or none. While another is under way it copies no page.
      if ((await db.backup(path)).totalPages > 0) return;
    }
    throw lockedFile(path);
  } finally {
    unlock();
  }
}

/** False if it is damaged. It throws if the file is not itsy's. */
function opens(path: string): boolean {
  try {
    new Connection(path).close();
    return true;
  } catch (error) {
    if (!isDamage(error)) throw error;
    return false;
  }
}

/** Blocks in `copy` all that is blocked in the file at `path`, also while this runs. False if that cannot be read. */
async function carryBlocks(path: string, copy: SqliteStore): Promise<boolean> {
  for (;;) {
    const known = new Set(await copy.pages.blockedPatterns());
    const patterns = peek(path, (db) => db.prepare<[], string>("SELECT pattern FROM blocked_patterns").pluck().all());
    const later = patterns?.filter((pattern) => !known.has(pattern)) ?? [];
    if (later.length === 0) return patterns !== undefined;
    for (const pattern of later) {
      const texts = peek(path, (db) =>
        db.prepare<[string], BlockedText>(`${BLOCKED_TEXTS} WHERE pattern = ?`).all(pattern),
      );
      await copy.pages.setBlocked(pattern, true, texts);
    }
    const workers = new Workers();
    const index = new EmbeddedIndex(copy.segments, workers);
    await index.resetIfUnusable(false);
    await new Indexer(copy.pages, index).analyse(true).finally(() => workers.stop());
  }
}
