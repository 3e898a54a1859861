import { accessSync, constants, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "#sqlite";
import { codeOf } from "../../base/errors.ts";
import type { SessionStore } from "../sessions.ts";
import { explainSqliteError } from "./errors.ts";

const SCHEMA = "CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT";
const FIND_LIVE = "SELECT 1 FROM sessions WHERE id = ? AND expires_at > ?";

/** Sessions lie beside the database, so that restoring a backup brings back none that has ended. */
export function sessionsPath(databasePath: string): string {
  return `${databasePath.replace(/\.db$/, "")}.sessions.db`;
}

/** The file is opened for each call, so that deleting it signs everyone out at once. */
export function sqliteSessionStore(path: string, notify: (message: string) => void): SessionStore {
  let inMemory: Database.Database | undefined;

  /** A file that cannot be written is not read either, as a session in it could never be ended. */
  function open(): Database.Database {
    try {
      accessSync(dirname(path), constants.W_OK);
      writeFileSync(path, "", { flag: "a", mode: 0o600 });
      return new Database(path);
    } catch (error) {
      if (!["EACCES", "EPERM", "EROFS", "ENOENT"].includes(codeOf(error))) throw error;
      notify(`${path} cannot be written, so a sign-in lasts only until this server stops`);
      inMemory = new Database(":memory:");
      return inMemory;
    }
  }

  async function use<Result>(work: (db: Database.Database) => Result): Promise<Result> {
    let db: Database.Database | undefined;
    try {
      db = inMemory ?? open();
      return work(db.exec(SCHEMA));
    } catch (error) {
      throw explainSqliteError(error, path);
    } finally {
      if (db !== inMemory) db?.close();
    }
  }

  return {
    add: (id, expiresAt) =>
      use((db) => {
        db.prepare("DELETE FROM sessions WHERE expires_at <= ?").run(Date.now());
        db.prepare("INSERT INTO sessions VALUES (?, ?)").run(id, expiresAt);
      }),
    has: (id) => use((db) => db.prepare(FIND_LIVE).get(id, Date.now()) !== undefined),
    delete: (id) => use((db) => db.prepare("DELETE FROM sessions WHERE id = ?").run(id)),
    close: async () => inMemory?.close(),
  };
}
