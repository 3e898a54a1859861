import { closeSync, openSync, readSync } from "node:fs";
import type Database from "#sqlite";
import { codeOf } from "../../base/errors.ts";
import { isOnNetworkDrive } from "./network-drive.ts";

/** Where an SQLite file's header has its read version, which is 2 in WAL mode. */
const READ_VERSION_OFFSET = 19;
const RETRY_MS = 20;

/**
 * WAL needs memory that all users of the file share, which two machines cannot have. So a file on a network drive gets
 * a rollback journal, as https://sqlite.org/useovernet.html advises.
 */
export function chooseJournal(db: Database.Database): void {
  const isRemote = !db.memory && isOnNetworkDrive(db.name);
  if (isRemote) db.pragma("journal_mode = DELETE");
  else switchToWal(db);
  // With a rollback journal, anything less than FULL risks damage at a power cut.
  db.pragma(`synchronous = ${isRemote ? "FULL" : "NORMAL"}`);
}

/** The switch turns a read into a write, so SQLite fails at once if another process is writing, whatever the timeout. */
function switchToWal(db: Database.Database): void {
  for (const started = Date.now(); ; pauseBeforeRetry()) {
    try {
      db.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      const timeoutMs = Number(db.pragma("busy_timeout", { simple: true }));
      if (codeOf(error) !== "SQLITE_BUSY" || Date.now() - started >= timeoutMs) throw error;
    }
  }
}

/** Blocks the thread, as SQLite does when it waits for a lock. */
export function pauseBeforeRetry(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
}

/** Closing a file drops all of a process's locks on it, so this is only for one that has no `-wal` file beside it. */
export function isInWalMode(path: string): boolean {
  const header = Buffer.alloc(READ_VERSION_OFFSET + 1);
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, header);
  } finally {
    closeSync(descriptor);
  }
  return header[READ_VERSION_OFFSET] === 2;
}
