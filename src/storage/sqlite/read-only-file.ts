import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "#sqlite";
import { codeOf, ItsyError, messageOf } from "../../base/errors.ts";
import { isInWalMode, pauseBeforeRetry } from "./journal.ts";
import { APPLICATION_ID } from "./schema.ts";

// Only a URI can ask for `immutable`, and better-sqlite3 reads this when a process opens its first database.
process.env.SQLITE_USE_URI ??= "1";

export const BUSY_TIMEOUT_MS = 60_000;
const TRIES = 5;

/** Whether SQLite could write the file, and its journal beside it. One that is missing counts as writable. */
export function isWritable(path: string): boolean {
  try {
    for (const needed of [path, dirname(realpathSync(path))]) accessSync(needed, constants.W_OK);
    return true;
  } catch (error) {
    return !/^(?:EACCES|EPERM|EROFS)$/.test(codeOf(error)) || !existsSync(path);
  }
}

/**
 * Reads an SQLite file without changing it, and without making a file beside it. SQLite reads a file in WAL mode only
 * if its side files are there, or if it is told that the file never changes. So whoever reads through this asks
 * `isStale`, and then opens the file again.
 */
export class ReadOnlySqliteFile {
  db: Database.Database;
  readonly #path: string;
  #stamp = "";
  /** With `wal` it shares a writer's side files, and with `rollback` its locks. */
  #access: "wal" | "rollback" | "immutable" | "copied" = "wal";
  #copyFolder: string | undefined;

  constructor(path: string, { toleratesDamage = false } = {}) {
    this.#path = realpathSync(path);
    accessSync(this.#path, constants.R_OK);
    let db = this.#openInPlace(toleratesDamage);
    // The owner may be just making or deleting the side files.
    for (let tries = 1; !db && tries < TRIES; tries++) {
      pauseBeforeRetry();
      db = this.#openInPlace(toleratesDamage);
    }
    this.db = db ?? this.#openCopyOfBytes();
  }

  /** Whether someone has changed the file in a way that `db` does not follow. */
  isStale(): boolean {
    return this.#access !== "wal" && this.#currentStamp() !== this.#stamp;
  }

  /** Whether a writer may have changed pages under a read that has just ended. */
  isTorn(): boolean {
    return this.#access === "immutable" && this.isStale();
  }

  /** From now on `db` is a private copy that can be changed. It is deleted at `close`. */
  switchToCopy(): void {
    if (this.#access === "copied") return;
    const copy = this.#openCopy((path) => this.db.prepare("VACUUM INTO ?").run(path));
    this.db.close();
    this.db = copy;
  }

  close(): void {
    this.db.close();
    this.#deleteCopy();
  }

  /** Null if SQLite would first have to recover a journal, or takes no URIs in this process. */
  #openInPlace(toleratesDamage: boolean): Database.Database | null {
    const path = this.#path;
    this.#stamp = this.#currentStamp();
    const hasWal = existsSync(`${path}-wal`);
    // Side files of our making would lock the file's owner out.
    if (hasWal && !existsSync(`${path}-shm`)) return null;
    this.#access = hasWal ? "wal" : isInWalMode(path) ? "immutable" : "rollback";
    let db: Database.Database | undefined;
    try {
      const name = this.#access === "immutable" ? `${pathToFileURL(path)}?immutable=1` : path;
      db = new Database(name, { readonly: true, timeout: BUSY_TIMEOUT_MS });
      // With this, SQLite reads a file that is shorter than its header says.
      if (toleratesDamage) db.unsafeMode().pragma("writable_schema = ON");
      db.pragma("user_version");
      return db;
    } catch (error) {
      db?.close();
      if (/^SQLITE_(?:CANTOPEN|READONLY)/.test(codeOf(error))) return null;
      throw error;
    }
  }

  #openCopyOfBytes(): Database.Database {
    return this.#openCopy((path) => {
      for (const suffix of ["", "-wal", "-journal"].filter((suffix) => existsSync(this.#path + suffix))) {
        copyFileSync(this.#path + suffix, path + suffix);
        chmodSync(path + suffix, 0o600);
      }
      if (this.#currentStamp() !== this.#stamp)
        throw new ItsyError("busy", `${this.#path} was changed while it was being read; try again`);
    });
  }

  #openCopy(write: (path: string) => void): Database.Database {
    try {
      this.#copyFolder = mkdtempSync(join(tmpdir(), "itsy-"));
      const path = join(this.#copyFolder, "copy.db");
      write(path);
      this.#access = "copied";
      return new Database(path, { timeout: BUSY_TIMEOUT_MS });
    } catch (error) {
      this.#deleteCopy();
      if (error instanceof ItsyError || codeOf(error).startsWith("SQLITE_CORRUPT")) throw error;
      throw new ItsyError(
        "database",
        `${this.#path} can be read only through a temporary copy, which could not be made (${messageOf(error)}); set TMPDIR to a folder with room`,
      );
    }
  }

  #deleteCopy(): void {
    if (this.#copyFolder) rmSync(this.#copyFolder, { recursive: true, force: true });
  }

  #currentStamp(): string {
    const stats = ["", "-wal"].map((suffix) => statSync(this.#path + suffix, { throwIfNoEntry: false }));
    return stats.map((file) => file && `${file.ino} ${file.size} ${file.mtimeMs}`).join();
  }
}

/** Reads what it can of a file that may be cut short, and changes nothing. Undefined if SQLite cannot read that. */
export function peek<Result>(path: string, read: (db: Database.Database) => Result): Result | undefined {
  let file: ReadOnlySqliteFile | undefined;
  try {
    file = new ReadOnlySqliteFile(path, { toleratesDamage: true });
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
