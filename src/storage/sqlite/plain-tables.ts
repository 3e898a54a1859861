import Database from "#sqlite";
import { entryOf } from "../../base/collections.ts";
import { peek } from "./read-only-file.ts";

/** docs/tables.md describes them. */
const TABLES = `
  CREATE TABLE Url (Id INTEGER PRIMARY KEY, Link TEXT NOT NULL UNIQUE, Title TEXT NOT NULL, Rank REAL NOT NULL);
  CREATE TABLE Word (Id INTEGER PRIMARY KEY, Word TEXT NOT NULL);
  CREATE TABLE UrlWordLocation (
    UrlId INTEGER NOT NULL REFERENCES Url,
    WordId INTEGER NOT NULL REFERENCES Word,
    Location INTEGER NOT NULL,
    PRIMARY KEY (UrlId, Location)
  ) WITHOUT ROWID;
  CREATE TABLE Link (Id INTEGER PRIMARY KEY, FromId INTEGER NOT NULL REFERENCES Url, ToId INTEGER NOT NULL REFERENCES Url);
  CREATE TABLE LinkWords (
    WordId INTEGER NOT NULL REFERENCES Word,
    LinkId INTEGER NOT NULL REFERENCES Link,
    PRIMARY KEY (LinkId, WordId)
  ) WITHOUT ROWID;`;
/** Built last, which is several times quicker than keeping them up. */
const INDEXES = `
  CREATE UNIQUE INDEX WordByWord ON Word (Word);
  CREATE INDEX UrlWordLocationByWord ON UrlWordLocation (WordId);
  CREATE INDEX LinkByFrom ON Link (FromId);
  CREATE INDEX LinkByTo ON Link (ToId);
  CREATE INDEX LinkWordsByWord ON LinkWords (WordId);`;

/** Whether the file has just these tables. One to which someone has added a table or a view holds their work. */
export function isPlainTables(path: string): boolean {
  const sql = "SELECT sql FROM sqlite_schema WHERE type != 'index' AND name NOT GLOB 'sqlite_*' ORDER BY rowid";
  const statements = peek(path, (db) => db.prepare<[], string>(sql).pluck().all());
  return statements?.map((statement) => `\n  ${statement};`).join("") === TABLES;
}

/** Writes a new SQLite file of tables for people to query. It is whole only after `finish`. */
export class SqliteExportWriter {
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement<unknown[]>>();
  readonly #wordIds = new Map<string, number>();

  constructor(path: string) {
    this.#db = new Database(path);
    this.#db.pragma("journal_mode = MEMORY");
    this.#db.pragma("foreign_keys = OFF");
    this.#db.exec(`BEGIN; ${TABLES}`);
  }

  get wordCount(): number {
    return this.#wordIds.size;
  }

  /** Returns its id. */
  addPage(url: string, title: string, rank: number, words: readonly string[]): number {
    const id = this.#insert("INSERT INTO Url VALUES (NULL, ?, ?, ?)", url, title, rank);
    this.#insert("INSERT INTO UrlWordLocation SELECT ?, value, key FROM json_each(?)", id, this.#idsOf(words));
    return id;
  }

  /** Returns its id. */
  addLink(from: number, to: number): number {
    return this.#insert("INSERT INTO Link VALUES (NULL, ?, ?)", from, to);
  }

  addLinkWords(link: number, words: readonly string[]): void {
    this.#insert("INSERT OR IGNORE INTO LinkWords SELECT value, ? FROM json_each(?)", link, this.#idsOf(words));
  }

  finish(): void {
    this.#db.exec(`${INDEXES} ANALYZE; COMMIT`);
  }

  close(): void {
    this.#db.close();
  }

  #idsOf(words: readonly string[]): string {
    const add = (word: string): number => this.#insert("INSERT INTO Word VALUES (NULL, ?)", word);
    return JSON.stringify(words.map((word) => entryOf(this.#wordIds, word, add)));
  }

  #insert(sql: string, ...values: unknown[]): number {
    const statement = entryOf(this.#statements, sql, () => this.#db.prepare<unknown[]>(sql));
    return Number(statement.run(...values).lastInsertRowid);
  }
}
