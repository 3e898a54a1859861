import { RecentMap } from "../../base/collections.ts";
import type { Version } from "../crawl.ts";
import { encodeTargets } from "../link-targets.ts";
import type { Connection } from "./connection.ts";

const CACHED_IDS = 100_000;

/** The steps, within a transaction, that keep a URL's rows in all tables in agreement. */
export class Rows {
  readonly #connection: Connection;
  readonly #ids = new RecentMap<string, number>(CACHED_IDS);
  #dataVersion: unknown;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** A transaction in which `idOf` may be used. */
  write<Result>(work: () => Result): Result {
    const c = this.#connection;
    try {
      return c.write(() => {
        const dataVersion = c.value("SELECT data_version FROM pragma_data_version");
        // Another process has written, and may have deleted URLs.
        if (dataVersion !== this.#dataVersion) this.forgetIds();
        this.#dataVersion = dataVersion;
        return work();
      });
    } catch (error) {
      this.forgetIds();
      throw error;
    }
  }

  forgetIds(): void {
    this.#ids.clear();
  }

  /** Adds the URL if it is new. */
  idOf(url: string, foundOn: number | null = null): number {
    const c = this.#connection;
    let id = this.#ids.get(url);
    if (id === undefined) {
      id = c.value<number>("SELECT id FROM urls WHERE url = ?", url);
      id ??= Number(
        c.run("INSERT INTO urls (url, first_seen, found_on) VALUES (?, ?, ?)", url, Date.now(), foundOn)
          .lastInsertRowid,
      );
      this.#ids.set(url, id);
    }
    return id;
  }

  urlsOf(ids: readonly number[]): string[] {
    const sql = "SELECT url FROM json_each(?) AS wanted JOIN urls ON urls.id = wanted.value ORDER BY wanted.key";
    return this.#connection.column<string>(sql, JSON.stringify(ids));
  }

  addVersion(urlId: number, version: Version, fetchedAt: number): void {
    const c = this.#connection;
    const { kind, status, headers, bodyHash, recipeHash, document, body, rendered, wall } = version;
    const { lastInsertRowid: id } = c.run(
      `INSERT INTO versions (kind, fetched_at, status, headers, body_hash, recipe_hash, document_hash, text_hash, language, wall)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[kind, fetchedAt, status, JSON.stringify(headers), bodyHash, recipeHash],
      ...[document?.hash, document?.textHash, document?.language, wall],
    );
    if (body) c.run("INSERT INTO bodies VALUES (?, ?, ?)", id, body, rendered);
    if (document) c.run("INSERT INTO documents VALUES (?, ?, ?)", id, document.blockSummaries, document.bytes);
    const targets = encodeTargets(version.links, (url) => this.idOf(url, urlId));
    c.run("INSERT INTO links VALUES (?, ?, ?)", id, targets, version.linkTexts);
    c.run("UPDATE urls SET version = ? WHERE id = ?", id, urlId);
  }

  deleteVersion(version: number | null): void {
    if (version !== null) this.#connection.run("DELETE FROM versions WHERE id = ?", version);
  }

  /** Lets searches see a page's present version, for which its template is void. */
  renewPage(id: number): void {
    this.#connection.run("UPDATE pages SET previous_version = NULL, template = x'' WHERE id = ?", id);
  }

  /** Tells the index, and the passes over all pages, that a page has come, gone or changed. */
  noteChange(urlId: number): void {
    this.#connection.run("REPLACE INTO changes (url) SELECT url FROM urls WHERE id = ?", urlId);
    this.noteEdition();
  }

  noteAllChanged(): void {
    this.#connection.run("REPLACE INTO changes (url) SELECT url FROM searchable ORDER BY url");
    this.noteEdition();
  }

  noteEdition(): void {
    this.#connection.run("INSERT INTO settings VALUES ('edition', 1) ON CONFLICT DO UPDATE SET value = value + 1");
  }

  /** Deletes all that a URL gave. Says whether that was a page. */
  dropContent(urlId: number): boolean {
    const c = this.#connection;
    this.deleteVersion(c.value<number | null>("SELECT version FROM urls WHERE id = ?", urlId) ?? null);
    c.run("UPDATE urls SET version = NULL WHERE id = ?", urlId);
    const page = c.get<{ previous: number | null }>(
      "DELETE FROM pages WHERE id = ? RETURNING previous_version AS previous",
      urlId,
    );
    if (!page) return false;
    this.deleteVersion(page.previous);
    for (const source of c.column("SELECT source FROM entries WHERE url = ? AND held > 0", urlId)) {
      c.run("UPDATE entries SET held = 0, stamp = NULL WHERE source = ? AND url = ?", source, urlId);
    }
    this.noteChange(urlId);
    return true;
  }

  /** Drops the pages at these URLs that no source holds any more. Returns how many. */
  dropUnheld(urlIds: readonly number[]): number {
    const isHeld = (id: number): boolean =>
      this.#connection.value("SELECT 1 FROM entries WHERE url = ? AND held > 0", id) === 1;
    return urlIds.filter((id) => !isHeld(id) && this.dropContent(id)).length;
  }
}
