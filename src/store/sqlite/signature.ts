import type Database from "#sqlite";
import { ReadOnlyFile } from "./read-only-file.ts";
import { APPLICATION_ID } from "./schema.ts";

/** Reads what it can of a file that may be cut short, and changes nothing. Undefined if SQLite cannot read that. */
export function peek<Result>(path: string, read: (db: Database.Database) => Result): Result | undefined {
  let file: ReadOnlyFile | undefined;
  try {
    file = new ReadOnlyFile(path, { toleratesDamage: true });
    return read(file.db);
  } catch {
    return undefined;
  } finally {
    file?.close();
  }
}

export function isItsyDatabase(path: string): boolean {
  return peek(path, (db) => db.pragma("application_id", { simple: true })) === APPLICATION_ID;
}
