import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { entryOf } from "../../base/collections.ts";
import { ItsyError } from "../../base/errors.ts";
import { explain, foreignFile } from "./errors.ts";
import { APPLICATION_ID, FORMAT_VERSION, MIGRATIONS } from "./schema.ts";

export const IN_MEMORY = ":memory:";

const BUSY_TIMEOUT_MS = 60_000;
const BATCH_ROWS = 500;

/** Whether there is anything at `path`. An empty file, as `mktemp` leaves, counts as nothing. */
export function hasContent(path: string): boolean {
  try {
    return statSync(path).size > 0;
  } catch {
    return false;
  }
}

/** One open itsy file. No transaction is ever left open across an `await`, so all of a process can share it. */
export class Connection {
  readonly path: string;
  readonly db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #transaction: Database.Transaction<(work: () => unknown) => unknown>;

  /** Creates the file if there is none. */
  constructor(path: string) {
    this.path = path;
    let db: Database.Database | undefined;
    try {
      if (path !== IN_MEMORY) createPrivately(path);
      db = new Database(path, { timeout: BUSY_TIMEOUT_MS });
      prepare(db, path);
    } catch (error) {
      db?.close();
      throw explain(error, path);
    }
    this.db = db;
    this.#transaction = db.transaction((work) => work());
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#statement(sql).get(...values) as Row | undefined;
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...values: unknown[]): Value | undefined {
    return this.#statement(sql)
      .pluck()
      .get(...values) as Value | undefined;
  }

  /** The first column of each row. */
  column<Value>(sql: string, ...values: unknown[]): Value[] {
    return this.#statement(sql)
      .pluck()
      .all(...values) as Value[];
  }

  run(sql: string, ...values: unknown[]): Database.RunResult {
    return this.#statement(sql).run(...values);
  }

  setting(name: string): number {
    return this.value<number>("SELECT value FROM settings WHERE name = ?", name) ?? 0;
  }

  setSetting(name: string, value: number): void {
    this.run("REPLACE INTO settings VALUES (?, ?)", name, value);
  }

  /** Runs `work` on one state of the file. */
  read<Result>(work: () => Result): Result {
    return this.#explained(() => this.#transaction.deferred(work) as Result);
  }

  /** For `work` of one statement, which needs no transaction to see one state. */
  glance<Result>(work: () => Result): Result {
    return this.#explained(work);
  }

  /** Makes all of `work`'s changes, or none. */
  write<Result>(work: () => Result): Result {
    return this.#explained(() => this.#transaction.immediate(work) as Result);
  }

  /**
   * All the rows of a query, with no statement left open between batches. Its last parameter is the `key` to start
   * after, and it must be ordered by that column.
   */
  async *batches<Row extends { key: number | string }>(
    sql: string,
    start: Row["key"],
    ...values: unknown[]
  ): AsyncGenerator<Row[]> {
    for (let after = start; ; ) {
      const rows = this.read(() => this.all<Row>(`${sql} LIMIT ${BATCH_ROWS}`, ...values, after));
      if (rows.length === 0) return;
      after = rows[rows.length - 1].key;
      yield rows;
      // A long scan must not hold up timers, signals and searches.
      await new Promise(setImmediate);
    }
  }

  /** Lets `work` read whole tables of one state of the file, over time. Nothing else may use the connection meanwhile. */
  async scan(work: (rowsOf: (table: string) => Iterable<Record<string, unknown>>) => Promise<void>): Promise<void> {
    this.db.exec("BEGIN");
    try {
      await work((table) => this.db.prepare<[], Record<string, unknown>>(`SELECT * FROM ${table}`).iterate());
    } catch (error) {
      throw explain(error, this.path);
    } finally {
      this.db.exec("ROLLBACK");
    }
  }

  close(): void {
    this.db.close();
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw explain(error, this.path);
    }
  }

  #statement(sql: string): Database.Statement {
    return entryOf(this.#statements, sql, () => this.db.prepare(sql));
  }
}

// An index of an intranet is as secret as the intranet. SQLite gives its side files the same mode.
function createPrivately(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile())
    throw new ItsyError("database", `${path} is not a file; give --db a file's path, such as ${path}/itsy.db`);
  // SQLite takes a file of one byte for an empty database.
  if (stats?.size === 1) throw foreignFile(path);
  if (stats) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "", { flag: "a", mode: 0o600 });
}

function prepare(db: Database.Database, path: string): void {
  const formatVersion = (): number => {
    const isBlank = db.prepare("SELECT count(*) FROM sqlite_schema").pluck().get() === 0;
    const id = db.pragma("application_id", { simple: true });
    if (id !== APPLICATION_ID && !(isBlank && id === 0)) throw foreignFile(path);
    const version = Number(db.pragma("user_version", { simple: true }));
    if (version <= FORMAT_VERSION) return version;
    throw new ItsyError(
      "database",
      `${path} was written by a newer itsy (format ${version}; this one reads up to ${FORMAT_VERSION}); upgrade itsy`,
    );
  };
  if (db.transaction(formatVersion)() < FORMAT_VERSION) {
    db.pragma("page_size = 8192");
    db.transaction(() => {
      // Another process may have got here first.
      for (const migration of MIGRATIONS.slice(formatVersion())) db.exec(migration);
      db.pragma(`application_id = ${APPLICATION_ID}`);
      db.pragma(`user_version = ${FORMAT_VERSION}`);
    }).immediate();
  }
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = NORMAL");
  db.pragma("foreign_keys = ON");
  db.pragma("wal_autocheckpoint = 4000");
  db.pragma(`journal_size_limit = ${64 * 2 ** 20}`);
}
