import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ItsyError } from "../base/errors.ts";
import { withAdded } from "../search/curation-id.ts";
import type { Curation } from "../search/curations.ts";
import type { BlockedText } from "../storage/blocks.ts";
import { hasContent, IS_BACKUP, SqliteConnection } from "../storage/sqlite/connection.ts";
import { copyTo, replaceWithCopy, withStaging } from "../storage/sqlite/copy.ts";
import { explainSqliteError, isDamage, lockedFile, readOnlyFile } from "../storage/sqlite/errors.ts";
import { lockForCrawl } from "../storage/sqlite/lock.ts";
import {
  BUSY_TIMEOUT_MS,
  isItsyDatabase,
  isWritable,
  peek,
  ReadOnlySqliteFile,
} from "../storage/sqlite/read-only-file.ts";
import { carryRules } from "./carried-rules.ts";
import { type FileBackend, openFile } from "./file-backend.ts";
import { backupPathOf, type Location } from "./location.ts";

const RETRY_MS = 50;

/**
 * Replaces the database at `to` with a backup, and keeps its blocks, rules and curations. It works on paths and not on
 * an open engine, as that file may be too damaged to open. All is prepared in a copy, so the backup is only read.
 */
export async function restoreFile(
  backup: string,
  location: Location,
  notify: (message: string) => void,
): Promise<void> {
  const [from, to] = [resolve(backup), backupPathOf(location)];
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
    throw explainSqliteError(error, to);
  }
}

async function verifiedCopy(from: string, staged: string): Promise<FileBackend> {
  let backup: ReadOnlySqliteFile | undefined;
  let copy: FileBackend | undefined;
  try {
    backup = new ReadOnlySqliteFile(from);
    if (!isItsyDatabase(from)) throw new ItsyError("database", "it is not an itsy database");
    copyTo(backup.db, staged);
    copy = openFile(staged);
    const { connection: c } = copy.store;
    const [problem] = [...(await copy.store.check()), ...(await copy.index.check())];
    if (problem) throw new ItsyError("database", problem);
    c.write(() => c.setSetting(IS_BACKUP, 0));
    return copy;
  } catch (cause) {
    await copy?.close();
    const error = explainSqliteError(cause, backup ? staged : from);
    if (!(error instanceof ItsyError)) throw error;
    const problem = error.message.split(";", 1)[0].replace(staged, "its copy");
    throw new ItsyError("input", `${from} was not restored, and nothing was changed: ${problem}`);
  } finally {
    backup?.close();
  }
}

async function replace(path: string, copy: FileBackend, notify: (message: string) => void): Promise<void> {
  const { db } = copy.store.connection;
  const isWhole = opens(path);
  const unlock = lockForCrawl(path);
  try {
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; Date.now() < deadline; await sleep(RETRY_MS)) {
      if (!(await carryBlocks(path, copy)))
        notify(
          `the blocks in ${path} are too damaged to read, so only those in the backup hold; "itsy status" lists them`,
        );
      await carryRules(path, copy.store);
      await carryCurations(path, copy);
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
    new SqliteConnection(path).close();
    return true;
  } catch (error) {
    if (!isDamage(error)) throw error;
    return false;
  }
}

/** Blocks in `copy` all that is blocked in the file at `path`, also while this runs. False if that cannot be read. */
async function carryBlocks(path: string, copy: FileBackend): Promise<boolean> {
  for (;;) {
    const known = new Set(await copy.store.blocks.patterns());
    const patterns = peek(path, (db) => db.prepare<[], string>("SELECT pattern FROM blocked_patterns").pluck().all());
    const later = patterns?.filter((pattern) => !known.has(pattern)) ?? [];
    if (later.length === 0) return patterns !== undefined;
    for (const pattern of later) {
      const query = "SELECT text_hash AS textHash, exact_hash AS exactHash FROM blocked_texts WHERE pattern = ?";
      const texts = peek(path, (db) => db.prepare<[string], BlockedText>(query).all(pattern));
      await copy.store.blocks.set(pattern, true, texts);
    }
    await copy.indexer.update();
  }
}

/** An index that was built elsewhere knows nothing of the synonyms, pins and boosts that were added in the admin. */
async function carryCurations(path: string, copy: FileBackend): Promise<void> {
  const list = peek(path, (db) => db.prepare<[], string>("SELECT list FROM curations").pluck().get());
  if (list !== undefined)
    await copy.store.curations.update((older) => (JSON.parse(list) as Curation[]).reduce(withAdded, [...older]));
}
