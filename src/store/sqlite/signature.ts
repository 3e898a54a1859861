import Database from "better-sqlite3";
import { APPLICATION_ID } from "./schema.ts";

/** It changes nothing, and is false for a file that is missing or is no SQLite file. */
export function isItsyDatabase(path: string): boolean {
  let db: Database.Database | undefined;
  try {
    db = new Database(path, { readonly: true });
    return db.pragma("application_id", { simple: true }) === APPLICATION_ID;
  } catch {
    return false;
  } finally {
    db?.close();
  }
}
