import type { Headers } from "../../extract/headers.ts";
import type { Version } from "../crawl.ts";
import type { ContentRow, EntryRow, Ledger, NewEntry } from "../ledger.ts";
import { encodeTargets } from "../link-targets.ts";
import type { Hidden } from "../visibility.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";

/** Each step is a statement, within the caller's transaction. */
export class SqliteLedger implements Ledger {
  readonly now = Date.now();
  readonly #connection: Connection;
  readonly #rows: Rows;

  constructor(connection: Connection, rows: Rows) {
    this.#connection = connection;
    this.#rows = rows;
  }

  idOf(url: string, foundOn?: number | null): number {
    return this.#rows.idOf(url, foundOn);
  }

  setDate(id: number, date: number): boolean {
    const c = this.#connection;
    const { changes } = c.run("UPDATE urls SET listed_date = ? WHERE id = ? AND listed_date IS NOT ?", date, id, date);
    return changes > 0 && c.value("SELECT 1 FROM pages WHERE id = ?", id) === 1;
  }

  setAnswer(id: number, miss: Parameters<Ledger["setAnswer"]>[1]): void {
    this.#connection.run(
      "UPDATE urls SET checked_at = ?, miss = ?, reason = ?, detail = ?, status = ?, redirect = ? WHERE id = ?",
      ...[this.now, miss?.kind, miss?.reason, miss?.detail, miss?.status, miss?.redirectId, id],
    );
  }

  setBarren(id: number, barren: boolean): void {
    this.#connection.run("UPDATE urls SET barren = ? WHERE id = ? AND barren != ?", Number(barren), id, Number(barren));
  }

  entry(source: number, id: number): EntryRow | undefined {
    return this.#connection.get<EntryRow>(
      "SELECT role, depth, barren_run AS barrenRun, queued_on AS queuedOn, refusal, held FROM entries WHERE source = ? AND url = ?",
      source,
      id,
    );
  }

  putEntry(source: number, id: number, entry: NewEntry): void {
    const { role, depth, barrenRun, queuedOn, priority, refusal, detail, held, path, stamp } = entry;
    this.#connection.run(
      "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[source, id, role, depth, barrenRun, queuedOn, priority, refusal, detail, held, path, stamp],
    );
  }

  setBarrenRun(source: number, id: number, barrenRun: number): void {
    this.#connection.run("UPDATE entries SET barren_run = ? WHERE source = ? AND url = ?", barrenRun, source, id);
  }

  content(id: number): ContentRow {
    const [row] = this.#connection.all<Omit<ContentRow, "isPage"> & { isPage: number }>(
      `SELECT version, document_hash AS documentHash, pages.id IS NOT NULL AS isPage, previous_version AS previousVersion,
         hidden
       FROM urls LEFT JOIN versions ON versions.id = version LEFT JOIN pages ON pages.id = urls.id WHERE urls.id = ?`,
      id,
    );
    return { ...row, isPage: row.isPage === 1 };
  }

  hasOtherLinks(id: number, { links, linkTexts }: Version): boolean {
    const targets = encodeTargets(links, (url) => this.idOf(url, id));
    const sql = "SELECT 1 FROM urls JOIN links USING (version) WHERE id = ? AND targets = ? AND texts = ?";
    return this.#connection.value(sql, id, targets, linkTexts) === undefined;
  }

  addVersion(id: number, version: Version, fetchedAt: number): void {
    this.#rows.addVersion(id, version, fetchedAt);
  }

  touchVersion(version: number, fetchedAt: number, headers: Headers | null): void {
    const sql = "UPDATE versions SET fetched_at = ?, headers = coalesce(?, headers) WHERE id = ?";
    this.#connection.run(sql, fetchedAt, headers && JSON.stringify(headers), version);
  }

  deleteVersion(version: number | null): void {
    this.#rows.deleteVersion(version);
  }

  dropVersion(id: number): void {
    this.#rows.dropContent(id);
  }

  isLivePage(id: number): boolean {
    return this.#connection.value("SELECT 1 FROM pages WHERE id = ? AND NOT doomed", id) === 1;
  }

  addPage(id: number, hidden: Hidden | null): void {
    this.#connection.run("INSERT INTO pages (id, hidden) VALUES (?, ?)", id, hidden);
  }

  setHidden(id: number, hidden: Hidden | null): void {
    this.#connection.run("UPDATE pages SET hidden = ? WHERE id = ?", hidden, id);
  }

  setDoomed(id: number, doomed: boolean): void {
    this.#connection.run(
      "UPDATE pages SET doomed = ? WHERE id = ? AND doomed != ?",
      Number(doomed),
      id,
      Number(doomed),
    );
  }

  stagePage(id: number, previousVersion: number | null): void {
    this.#connection.run("UPDATE pages SET previous_version = ? WHERE id = ?", previousVersion, id);
  }

  renewPage(id: number): void {
    this.#rows.renewPage(id);
  }

  noteChange(id: number): void {
    this.#rows.noteChange(id);
  }

  noteEdition(): void {
    this.#rows.noteEdition();
  }
}
