import { closeSync, fsyncSync, mkdirSync, openSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ItsyError } from "../../base/errors.ts";
import { Connection, hasContent } from "./connection.ts";
import { explain, isDamage } from "./errors.ts";
import { lockForCrawl } from "./lock.ts";

/** Writes one state of the file to `path`, which holds its old content until the copy is whole. */
export function backUp(c: Connection, path: string): void {
  if (hasContent(path)) {
    if (realpathSync(path) === realpathSync(c.path))
      throw new ItsyError("usage", `${path} is the database itself; name another file`);
    if (!isItsyFile(path))
      throw new ItsyError("input", `${path} exists and is not an itsy backup, so it was left alone; name another file`);
  }
  const partial = `${path}.${process.pid}.partial`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(partial, "", { mode: 0o600 });
    c.run("VACUUM INTO ?", partial);
    const descriptor = openSync(partial, "r+");
    fsyncSync(descriptor);
    closeSync(descriptor);
    for (const suffix of ["-wal", "-shm"]) rmSync(path + suffix, { force: true });
    renameSync(partial, path);
  } catch (error) {
    if (hasContent(partial)) rmSync(partial);
    throw explain(error, path);
  }
}

function isItsyFile(path: string): boolean {
  try {
    new Connection(path).close();
    return true;
  } catch (error) {
    return isDamage(error);
  }
}

/** Makes the file at `path` a copy of `backup`. It is one transaction, so that open readers see all of it or none. */
export async function restore(backup: Connection, path: string): Promise<void> {
  if (hasContent(path) && realpathSync(path) === realpathSync(backup.path)) {
    throw new ItsyError("usage", `${path} is the database itself; name the backup to bring back`);
  }
  let isUnreadable = false;
  try {
    new Connection(path).close();
  } catch (error) {
    if (!isDamage(error)) throw error;
    isUnreadable = true;
  }
  const unlock = lockForCrawl(path);
  try {
    if (isUnreadable) backUp(backup, path);
    else await backup.db.backup(path);
  } catch (error) {
    throw explain(error, path);
  } finally {
    unlock();
  }
}
