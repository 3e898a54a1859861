import { accessSync, constants, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "#sqlite";
import { codeOf } from "../../base/errors.ts";
import type { SessionStore } from "../sessions.ts";
import { explainSqliteError } from "./errors.ts";

const SCHEMA = "CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT";

/** Sessions lie beside the database, so that restoring a backup brings back none that has ended. */
export function sessionsPath(databasePath: string): string {
  return `${databasePath.replace(/\.db$/, "")}.sessions.db`;
}

/** The file is opened for each call, so that deleting it signs everyone out at once. */
export class SqliteSessionStore implements SessionStore {
  readonly #path: string;
  readonly #notify: (message: string) => void;
  #inMemory: Database.Database | undefined;

  constructor(path: string, notify: (message: string) => void) {
    this.#path = path;
    this.#notify = notify;
  }

  async add(id: string, expiresAt: number): Promise<void> {
    this.#use((db) => {
      db.prepare("DELETE FROM sessions WHERE expires_at <= ?").run(Date.now());
      db.prepare("INSERT INTO sessions VALUES (?, ?)").run(id, expiresAt);
    });
  }

  async has(id: string): Promise<boolean> {
    const query = "SELECT 1 FROM sessions WHERE id = ? AND expires_at > ?";
    return this.#use((db) => db.prepare(query).get(id, Date.now()) !== undefined);
  }

  async delete(id: string): Promise<void> {
    this.#use((db) => db.prepare("DELETE FROM sessions WHERE id = ?").run(id));
  }

  async close(): Promise<void> {
    this.#inMemory?.close();
  }

  #use<Result>(work: (db: Database.Database) => Result): Result {
    let db: Database.Database | undefined;
    try {
      db = this.#inMemory ?? this.#open();
      return work(db.exec(SCHEMA));
    } catch (error) {
      throw explainSqliteError(error, this.#path);
    } finally {
      if (db !== this.#inMemory) db?.close();
    }
  }

  /** A file that cannot be written is not read either, as a session in it could never be ended. */
  #open(): Database.Database {
    try {
      accessSync(dirname(this.#path), constants.W_OK);
      writeFileSync(this.#path, "", { flag: "a", mode: 0o600 });
      return new Database(this.#path);
    } catch (error) {
      if (!["EACCES", "EPERM", "EROFS", "ENOENT"].includes(codeOf(error))) throw error;
      this.#notify(`${this.#path} cannot be written, so a sign-in lasts only until this server stops`);
      this.#inMemory = new Database(":memory:");
      return this.#inMemory;
    }
  }
}
