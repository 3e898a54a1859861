import { writeFileSync } from "node:fs";
import Database from "#sqlite";
import { ItsyError } from "../../base/errors.ts";
import { explainSqliteError, readOnlyFile } from "./errors.ts";
import { chooseJournal } from "./journal.ts";
import { isWritable, ReadOnlySqliteFile } from "./read-only-file.ts";

export interface LoggedSearch {
  /** Random. With `at`, it tells a search that has gone on from a new one. */
  id: number;
  at: number;
  query: string;
  hits: number;
  tookMs: number;
  /** The URLs of the hits that were opened. */
  clicked: string[];
}

/** A search that is still going on. `revision` rises with each change, and is 0 until it counts. */
export interface RevisedSearch extends LoggedSearch {
  revision: number;
}

/** From `since` up to, and without, `until`. */
export interface Period {
  since: number;
  until: number;
}

export interface Figures {
  searches: number;
  /** Searches in which a hit was opened. */
  clicked: number;
  /** From 0 to 1. */
  clickThrough: number;
  withoutHits: number;
  medianMs: number;
  p95Ms: number;
}

export const NO_FIGURES: Figures = { searches: 0, clicked: 0, clickThrough: 0, withoutHits: 0, medianMs: 0, p95Ms: 0 };

interface DayFigures extends Figures {
  /** In UTC, as 2026-03-01. */
  day: string;
}

export interface QueryCount {
  query: string;
  searches: number;
  clicked: number;
}

export interface SearchReport extends Figures {
  topQueries: QueryCount[];
  noHits: QueryCount[];
  /** Queries that had hits, of which nobody opened one. */
  noClick: QueryCount[];
  topPages: { url: string; clicks: number }[];
  /** Only those with a search. */
  days: DayFigures[];
}

/** "itsl" in ASCII. */
const APPLICATION_ID = 0x6974736c;
const FORMAT_VERSION = 1;
export const DAY_MS = 86_400_000;

const SCHEMA = `
  CREATE TABLE searches (
    id INTEGER NOT NULL, at INTEGER NOT NULL, query TEXT NOT NULL, hits INTEGER NOT NULL, took_ms REAL NOT NULL,
    clicked TEXT NOT NULL, PRIMARY KEY (at, id)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE settings (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};`;

const OLDEST_KEPT = "@now - (SELECT value FROM settings WHERE name = 'keep_ms')";
/** A read-only log still has what has expired. */
const IN_PERIOD = `at >= @since AND at < @until AND at >= coalesce(${OLDEST_KEPT}, at)`;
const CLICKED = "count(*) FILTER (WHERE clicked != '[]')";

/** The log lies beside the database, so that no backup or copy of the pages gives away what people searched for. */
export function searchLogPath(databasePath: string): string {
  return `${databasePath.replace(/\.db$/, "")}.searches.db`;
}

/** `key` counts the days since 1970. */
export function toDayFigures({ key, ...rest }: Figures & { key: number }): DayFigures {
  return { day: new Date(key * DAY_MS).toISOString().slice(0, 10), ...rest };
}

/** What people searched for. It has nothing that tells one person from another. */
export class SearchLog {
  readonly #path: string;
  readonly #db: Database.Database;
  readonly #readOnlyFile: ReadOnlySqliteFile | undefined;

  /** Creates the file if there is none. */
  constructor(path: string) {
    this.#path = path;
    let db: Database.Database | undefined;
    try {
      if (isWritable(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
      else this.#readOnlyFile = new ReadOnlySqliteFile(path);
      db = this.#readOnlyFile?.db ?? new Database(path);
      if (this.#readOnlyFile) checkFormat(db, path);
      else prepare(db, path);
    } catch (error) {
      (this.#readOnlyFile ?? db)?.close();
      throw explainSqliteError(error, path);
    }
    this.#db = db;
  }

  /** A search that is written again replaces itself. */
  write(searches: readonly LoggedSearch[]): void {
    if (this.#readOnlyFile) throw readOnlyFile(this.#path);
    const replace = this.#db.prepare("REPLACE INTO searches VALUES (@id, @at, @query, @hits, @tookMs, @clicked)");
    this.#db.transaction(() => {
      for (const search of searches) replace.run({ ...search, clicked: JSON.stringify(search.clicked) });
    })();
  }

  /** Deletes what is older than `keepMs`, or else than the time that was last given. A read-only log keeps all. */
  expire(keepMs?: number): void {
    if (this.#readOnlyFile) return;
    if (keepMs !== undefined) this.#db.prepare("REPLACE INTO settings VALUES ('keep_ms', ?)").run(Math.round(keepMs));
    this.#db.prepare(`DELETE FROM searches WHERE at < ${OLDEST_KEPT}`).run({ now: Date.now() });
  }

  /** All searches, `size` at a time. */
  *batches(size: number): Generator<LoggedSearch[]> {
    const next = this.#db.prepare<object, Omit<LoggedSearch, "clicked"> & { clicked: string }>(
      `SELECT id, at, query, hits, took_ms AS tookMs, clicked FROM searches WHERE (at, id) > (@at, @id)
       ORDER BY at, id LIMIT @size`,
    );
    for (let rows = next.all({ at: -1, id: 0, size }); rows.length > 0; ) {
      yield rows.map((row) => ({ ...row, clicked: JSON.parse(row.clicked) }));
      const { at, id } = rows[rows.length - 1];
      rows = next.all({ at, id, size });
    }
  }

  /** Each list has at most `limit` rows. */
  report(period: Period, limit: number): SearchReport {
    const all = <Row>(sql: string): Row[] =>
      this.#db.prepare<object, Row>(sql).all({ ...period, limit, now: Date.now() });
    const queries = (condition: string, having = "true"): QueryCount[] =>
      all(`SELECT query, count(*) AS searches, ${CLICKED} AS clicked FROM searches WHERE ${IN_PERIOD} AND ${condition}
           GROUP BY query HAVING ${having} ORDER BY 2 DESC, 1 LIMIT @limit`);
    const figures = (group: string): (Figures & { key: number })[] =>
      all(`SELECT key, count(*) AS searches, ${CLICKED} AS clicked, 1.0 * ${CLICKED} / count(*) AS clickThrough,
             count(*) FILTER (WHERE hits = 0) AS withoutHits,
             min(took_ms) FILTER (WHERE share >= 0.5) AS medianMs, min(took_ms) FILTER (WHERE share >= 0.95) AS p95Ms
           FROM (SELECT *, ${group} AS key, cume_dist() OVER (PARTITION BY ${group} ORDER BY took_ms) AS share
                 FROM searches WHERE ${IN_PERIOD})
           GROUP BY key ORDER BY key`);
    return this.#db.transaction(() => {
      const { key: _, ...totals } = figures("NULL")[0] ?? { key: 0, ...NO_FIGURES };
      return {
        ...totals,
        topQueries: queries("true"),
        noHits: queries("hits = 0"),
        noClick: queries("hits > 0", `${CLICKED} = 0`),
        topPages: all<SearchReport["topPages"][number]>(
          `SELECT value AS url, count(*) AS clicks FROM searches, json_each(clicked) WHERE ${IN_PERIOD}
           GROUP BY value ORDER BY 2 DESC, 1 LIMIT @limit`,
        ),
        days: figures(`at / ${DAY_MS}`).map(toDayFigures),
      };
    })();
  }

  close(): void {
    (this.#readOnlyFile ?? this.#db).close();
  }
}

function prepare(db: Database.Database, path: string): void {
  db.transaction(() => {
    if (db.prepare("SELECT 1 FROM sqlite_schema").get() === undefined) db.exec(SCHEMA);
  }).immediate();
  checkFormat(db, path);
  chooseJournal(db);
  // What has expired must not linger in free pages.
  db.pragma("secure_delete = ON");
}

function checkFormat(db: Database.Database, path: string): void {
  if (db.pragma("application_id", { simple: true }) !== APPLICATION_ID)
    throw new ItsyError("database", `${path} is not a log of searches, and was left alone; move it away`);
  if (Number(db.pragma("user_version", { simple: true })) > FORMAT_VERSION)
    throw new ItsyError("database", `${path} was written by a newer itsy; upgrade itsy`);
}
