// The function that a `BackgroundCheckpointer` runs in its thread.
import Database from "#sqlite";

/** Copies the WAL into the file, as far as that is possible without waiting for any reader or writer. */
export function checkpoint(path: string): void {
  const db = new Database(path, { fileMustExist: true });
  try {
    db.pragma("wal_checkpoint(PASSIVE)");
  } finally {
    db.close();
  }
}
