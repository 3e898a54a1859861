import { closeSync, openSync, readSync } from "node:fs";

import type Database from "#sqlite";
import { isOnNetworkDrive } from "./network-drive.ts";

/** Where an SQLite file's header has its read version, which is 2 in WAL mode. */
const READ_VERSION_OFFSET = 19;

/**
 * WAL needs memory that all users of the file share, which two machines cannot have. So a file on a network drive gets
 * a rollback journal, as https://sqlite.org/useovernet.html advises.
 */
export function chooseJournal(db: Database.Database): void {
  const isRemote = !db.memory && isOnNetworkDrive(db.name);
  db.pragma(`journal_mode = ${isRemote ? "DELETE" : "WAL"}`);
  // With a rollback journal, anything less than FULL risks damage at a power cut.
  db.pragma(`synchronous = ${isRemote ? "FULL" : "NORMAL"}`);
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
