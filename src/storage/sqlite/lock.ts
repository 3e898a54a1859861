import { realpathSync, rmSync, statSync } from "node:fs";
import Database from "#sqlite";
import { codeOf, ItsyError } from "../../base/errors.ts";
import { explainSqliteError } from "./errors.ts";

/**
 * Takes the right to crawl into the file at `path`, and returns the function that gives it up. The lock is SQLite's own,
 * on an empty file beside it, so the system frees it when this process dies.
 */
export function lockForCrawl(path: string): () => void {
  const lockPath = `${realpathSync(path)}-lock`;
  const identity = (): number | undefined => statSync(lockPath, { throwIfNoEntry: false })?.ino;
  for (;;) {
    const before = identity();
    const holder = tryLock(lockPath, path);
    // The last holder deletes the file, and a lock on a deleted file would keep nobody out.
    if (before !== undefined && before === identity()) {
      return () => {
        // Windows cannot delete an open file, and there it stays.
        if (process.platform !== "win32") rmSync(lockPath, { force: true });
        holder.close();
      };
    }
    holder.close();
  }
}

/** It reads the lock's file, which only the holder can keep it from. */
export function isLockedForCrawl(path: string): boolean {
  let probe: Database.Database | undefined;
  try {
    probe = new Database(`${realpathSync(path)}-lock`, { readonly: true, timeout: 0 });
    probe.pragma("user_version");
    return false;
  } catch (error) {
    return codeOf(error) === "SQLITE_BUSY";
  } finally {
    probe?.close();
  }
}

function tryLock(lockPath: string, path: string): Database.Database {
  let holder: Database.Database | undefined;
  try {
    // Long enough for another process that is only asking whether the lock is held.
    holder = new Database(lockPath, { timeout: 200 });
    holder.pragma("journal_mode = MEMORY");
    holder.exec("BEGIN EXCLUSIVE");
    return holder;
  } catch (error) {
    holder?.close();
    if (codeOf(error) !== "SQLITE_BUSY") throw explainSqliteError(error, lockPath);
    throw new ItsyError(
      "busy",
      `another crawl is already running on ${path}; wait for it to end, or name another file with --db`,
    );
  }
}
