import { accessSync, constants, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "#sqlite";
import { entryOf } from "../../base/collections.ts";
import { codeOf } from "../../base/errors.ts";
import type { SessionDatabase } from "../session-database.ts";
import type { Rendering, Sql } from "../sql.ts";
import { explainSqliteError } from "./errors.ts";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS account_sessions (
    id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL, sealed TEXT NOT NULL, locked_until INTEGER NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS tokens (
    hash TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, principals TEXT NOT NULL, created_at INTEGER NOT NULL) STRICT`;

interface Connection {
  db: Database.Database;
  statements: Map<string, Database.Statement>;
  /** Null if it is in memory. */
  inode: bigint | null;
}

export function sessionsPath(databasePath: string): string {
  return `${databasePath.replace(/\.db$/, "")}.sessions.db`;
}

export class SqliteSessionDatabase implements SessionDatabase {
  readonly #path: string;
  readonly #onUnwritable: (path: string) => void;
  #connection?: Connection;

  /** Unless `onUnwritable` throws, memory stands in for a file that cannot be written. */
  constructor(path: string, onUnwritable: (path: string) => void) {
    this.#path = path;
    this.#onUnwritable = onUnwritable;
  }

  async all<Row>(statement: Sql): Promise<Row[]> {
    const rendering: Rendering = { dialect: "sqlite", values: [] };
    const text = statement.render(rendering);
    if (text === "") return [];
    try {
      const { db, statements } = this.#connect();
      const prepared = entryOf(statements, text, () => db.prepare(text));
      if (prepared.reader) return prepared.all(rendering.values) as Row[];
      prepared.run(rendering.values);
      return [];
    } catch (error) {
      throw explainSqliteError(error, this.#path);
    }
  }

  async close(): Promise<void> {
    this.#connection?.db.close();
    this.#connection = undefined;
  }

  /** A file that was deleted or replaced is let go, so that deleting it ends every session and token at once. */
  #connect(): Connection {
    const current = this.#connection;
    if (current && (current.inode === null || current.inode === this.#inode())) return current;
    void this.close();
    const isWritable = this.#createFile();
    if (!isWritable) this.#onUnwritable(this.#path);
    const inode = isWritable ? this.#inode() : null;
    const db = new Database(isWritable ? this.#path : ":memory:");
    try {
      db.exec(SCHEMA);
    } catch (error) {
      db.close();
      throw error;
    }
    this.#connection = { db, statements: new Map(), inode };
    return this.#connection;
  }

  #inode(): bigint {
    return statSync(this.#path, { bigint: true, throwIfNoEntry: false })?.ino ?? -1n;
  }

  /** False if it cannot be written. Such a file is not read either, as a session in it could never be ended. */
  #createFile(): boolean {
    try {
      accessSync(dirname(this.#path), constants.W_OK);
      writeFileSync(this.#path, "", { flag: "a", mode: 0o600 });
      return true;
    } catch (error) {
      if (["EACCES", "EPERM", "EROFS", "ENOENT"].includes(codeOf(error))) return false;
      throw error;
    }
  }
}
