import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "#sqlite";
import { entryOf } from "../../base/collections.ts";
import { ItsyError } from "../../base/errors.ts";
import { hostnameOf } from "../../url/parts.ts";
import type { Rendering, Sql } from "../sql.ts";
import type { Steps } from "../sql-database.ts";
import { type BackgroundCheckpointer, CHECKPOINT_PAGES, type WalState } from "./checkpointer.ts";
import { explainSqliteError, foreignFile, readOnlyFile } from "./errors.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { chooseJournal } from "./journal.ts";
import { BUSY_TIMEOUT_MS, isWritable, ReadOnlySqliteFile } from "./read-only-file.ts";
import { APPLICATION_ID, FORMAT_VERSION, MIGRATIONS } from "./schema.ts";
import { SharedStatement } from "./shared-statement.ts";

export const IN_MEMORY = ":memory:";
/** The setting that is 1 in a backup, until something is written to it. */
export const IS_BACKUP = "is_backup";

/** Whether there is anything at `path`. An empty file, as `mktemp` leaves, counts as nothing. */
export function hasContent(path: string): boolean {
  try {
    return statSync(path).size > 0;
  } catch {
    return false;
  }
}

/** One open itsy file. No transaction is ever left open across an `await`, so all of a process can share it. */
export class SqliteConnection {
  readonly path: string;
  /** If so, it follows what others write to the file, and refuses every write of its own. */
  readonly isReadOnly: boolean;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #sharedStatements = new Map<string, SharedStatement>();
  readonly #checkpointer: BackgroundCheckpointer | undefined;
  #db!: Database.Database;
  #transaction!: Database.Transaction<(work: () => unknown) => unknown>;
  #readOnlyFile: ReadOnlySqliteFile | undefined;
  #hasWritten = false;

  /** Creates the file if there is none. */
  constructor(path: string, checkpointer?: BackgroundCheckpointer) {
    this.path = path;
    this.#checkpointer = checkpointer;
    this.isReadOnly = path !== IN_MEMORY && hasContent(path) && !isWritable(path);
    this.#explained(() => {
      if (path !== IN_MEMORY) createPrivately(path);
      if (this.isReadOnly) this.#openReadOnly();
      else this.#use(openWritable(path));
    });
  }

  get db(): Database.Database {
    return this.#db;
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

  /** Runs a statement that is written for both dialects. Returns its rows. */
  execute(statement: Sql): unknown[] {
    const rendering: Rendering = { dialect: "sqlite", values: [] };
    const text = statement.render(rendering);
    if (text === "") return [];
    return entryOf(this.#sharedStatements, text, () => new SharedStatement(this.db.prepare(text))).execute(rendering);
  }

  /** Runs the steps of a transaction that the caller has begun. */
  perform<Result>(steps: Steps<Result>): Result {
    let step = steps.next();
    while (!step.done) step = steps.next(this.execute(step.value));
    return step.value;
  }

  setting(name: string): number {
    return this.value<number>("SELECT value FROM settings WHERE name = ?", name) ?? 0;
  }

  setSetting(name: string, value: number): void {
    this.run("REPLACE INTO settings VALUES (?, ?)", name, value);
  }

  /** Runs `work` on one state of the file. */
  read<Result>(work: () => Result): Result {
    return this.readOne(() => this.#transaction.deferred(work) as Result);
  }

  /** For `work` of one statement, which needs no transaction to see one state. */
  readOne<Result>(work: () => Result): Result {
    const isFollowing = this.isReadOnly && !this.#db.inTransaction;
    return this.#explained(isFollowing ? () => this.#readLatest(work) : work);
  }

  /** Makes all of `work`'s changes, or none. */
  write<Result>(work: () => Result): Result {
    if (this.isReadOnly) throw readOnlyFile(this.path);
    const markedWork = (): Result => {
      if (!this.#hasWritten) this.setSetting(IS_BACKUP, 0);
      return work();
    };
    const isOutermost = !this.#db.inTransaction;
    const result = this.#explained(() => this.#transaction.immediate(isOutermost ? markedWork : work) as Result);
    this.#hasWritten ||= isOutermost;
    // This mode only reports the state of the WAL.
    if (isOutermost) this.#checkpointer?.afterCommit(this.get("PRAGMA wal_checkpoint(NOOP)") as WalState);
    return result;
  }

  /** Makes a read-only connection read a private copy of its file, until that file changes. Returns the copy's path. */
  switchToCopy(): string {
    return this.readOne(() => {
      const file = this.#readOnlyFile;
      if (!file) throw new Error("only a read-only file is read through a copy");
      file.switchToCopy();
      this.#use(file.db);
      return file.db.name;
    });
  }

  /** Lets `work` read whole tables of one state of the file, over time. Nothing else may use the connection meanwhile. */
  async scan(work: (rowsOf: (table: string) => Iterable<Record<string, unknown>>) => Promise<void>): Promise<void> {
    this.db.exec("BEGIN");
    try {
      await work((table) => this.db.prepare<[], Record<string, unknown>>(`SELECT * FROM ${table}`).iterate());
      if (this.#readOnlyFile?.isTorn())
        throw new ItsyError("busy", `${this.path} was changed while it was being read; try again`);
    } catch (error) {
      throw explainSqliteError(error, this.path);
    } finally {
      this.db.exec("ROLLBACK");
    }
  }

  close(): void {
    (this.#readOnlyFile ?? this.#db).close();
  }

  #openReadOnly(): void {
    const file = new ReadOnlySqliteFile(this.path);
    try {
      if (formatVersion(file.db, this.path) < FORMAT_VERSION) {
        file.switchToCopy();
        migrate(file.db, this.path);
      }
    } catch (error) {
      file.close();
      throw error;
    }
    this.#readOnlyFile?.close();
    this.#readOnlyFile = file;
    this.#use(file.db);
  }

  #use(db: Database.Database): void {
    this.#db = db;
    this.#statements.clear();
    this.#sharedStatements.clear();
    defineFunctions(db);
    this.#transaction = db.transaction((work) => work());
  }

  /** Runs `work` again if the file's owner wrote meanwhile. */
  #readLatest<Result>(work: () => Result): Result {
    for (;;) {
      if (this.#readOnlyFile?.isStale()) this.#openReadOnly();
      try {
        const result = work();
        if (!this.#readOnlyFile?.isTorn()) return result;
      } catch (error) {
        if (!this.#readOnlyFile?.isTorn()) throw error;
      }
    }
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw explainSqliteError(error, this.path);
    }
  }

  #statement(sql: string): Database.Statement {
    return entryOf(this.#statements, sql, () => this.db.prepare(sql));
  }
}

function defineFunctions(db: Database.Database): void {
  db.function("hostname_of", { deterministic: true }, (url) => hostnameOf(String(url)));
  db.function("fingerprint_of", { deterministic: true }, (url, seed) => fingerprintOf(String(url), Number(seed)));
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

function openWritable(path: string): Database.Database {
  const db = new Database(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    // What is removed must not linger in free pages.
    db.pragma("secure_delete = ON");
    const version = db.transaction(formatVersion)(db, path);
    if (version > 0 && db.pragma("journal_mode", { simple: true }) !== "wal") markOldBackup(db);
    if (version < FORMAT_VERSION) migrate(db, path);
    chooseJournal(db);
    db.pragma("foreign_keys = ON");
    db.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES.inCommit}`);
    db.pragma(`journal_size_limit = ${64 * 2 ** 20}`);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Release 0.1.0 marked no backup, but left only those outside WAL mode. Opening one is about to lose that sign. */
function markOldBackup(db: Database.Database): void {
  if (db.prepare("SELECT 1 FROM settings WHERE name = ?").get(IS_BACKUP) === undefined)
    db.prepare("INSERT OR IGNORE INTO settings VALUES (?, 1)").run(IS_BACKUP);
}

function formatVersion(db: Database.Database, path: string): number {
  const isBlank = db.prepare("SELECT count(*) FROM sqlite_schema").pluck().get() === 0;
  const id = db.pragma("application_id", { simple: true });
  if (id !== APPLICATION_ID && !(isBlank && id === 0)) throw foreignFile(path);
  const version = Number(db.pragma("user_version", { simple: true }));
  if (version <= FORMAT_VERSION) return version;
  throw new ItsyError(
    "database",
    `${path} was written by a newer itsy (format ${version}; this one reads up to ${FORMAT_VERSION}); upgrade itsy`,
  );
}

function migrate(db: Database.Database, path: string): void {
  db.pragma("page_size = 8192");
  // It can only be set before the first table is made.
  if (db.pragma("page_count", { simple: true }) === 0) db.pragma("auto_vacuum = INCREMENTAL");
  defineFunctions(db);
  db.transaction(() => {
    // Another process may have got here first.
    const version = formatVersion(db, path);
    for (const migration of MIGRATIONS.slice(version)) db.exec(migration);
    if (version === 0) db.prepare("INSERT INTO settings VALUES (?, 0)").run(IS_BACKUP);
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${FORMAT_VERSION}`);
  }).immediate();
}
