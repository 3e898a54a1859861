import { packVarints, unpackVarints } from "../../base/bytes.ts";
import type { Version } from "../crawl.ts";
import { decodeTargets } from "../link-targets.ts";
import type { PageBlocks, PageChange, PageLinks, PageStore, StoredPage, StoredResponse } from "../pages.ts";
import { BLOCK_TABLES, type BlockedText, MAY_HIDE_MORE } from "../visibility.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";
import { updateVisibility } from "./visibility.ts";

type Packed<Row> = Omit<Row, "template"> & { template: Uint8Array };
type PageRow = Packed<StoredPage>;

const MAX_CHANGES = 20_000;
const PAGE_COLUMNS = "searchable.id, url, document, template, listed_date AS listedDate, rank, fetched_at AS fetchedAt";
const PAGE_TABLES = "searchable JOIN documents USING (version) JOIN versions ON versions.id = version";

function unpack<Row extends { template: Uint8Array }>(row: Row): Omit<Row, "template"> & { template: number[] } {
  return { ...row, template: unpackVarints(row.template) };
}

export function pageById(c: Connection, id: number): StoredPage | null {
  const row = c.get<PageRow>(`SELECT ${PAGE_COLUMNS} FROM ${PAGE_TABLES} WHERE searchable.id = ?`, id);
  return row ? unpack(row) : null;
}

export class SqlitePageStore implements PageStore {
  readonly #connection: Connection;
  readonly #rows: Rows;

  constructor(connection: Connection, rows: Rows) {
    this.#connection = connection;
    this.#rows = rows;
  }

  async count(): Promise<number> {
    return this.#number("SELECT count(*) FROM pages WHERE hidden IS NULL");
  }

  async get(url: string): Promise<StoredPage | null> {
    const c = this.#connection;
    return c.read(() => pageById(c, c.value<number>("SELECT id FROM urls WHERE url = ?", url) ?? 0));
  }

  async *all(): AsyncGenerator<StoredPage[]> {
    const sql = `SELECT url AS key, ${PAGE_COLUMNS} FROM ${PAGE_TABLES} WHERE url > ? ORDER BY url`;
    for await (const rows of this.#connection.batches<PageRow & { key: string }>(sql, "")) yield rows.map(unpack);
  }

  async response(url: string, { latest } = { latest: false }): Promise<StoredResponse | null> {
    const c = this.#connection;
    return c.read(() => {
      const row = c.get<Omit<StoredResponse, "headers"> & { id: number; headers: string }>(
        `SELECT page.id, url, versions.status, headers, body, body_hash AS bodyHash, rendered
         FROM ${latest ? "urls" : "searchable"} page JOIN bodies USING (version) JOIN versions ON versions.id = version
         WHERE url = ?`,
        url,
      );
      if (!row) return null;
      const sources = c.column<number>("SELECT source FROM entries WHERE url = ? AND held > 0", row.id);
      return { ...row, headers: JSON.parse(row.headers), sources };
    });
  }

  async pathsOf(url: string): Promise<string[]> {
    const c = this.#connection;
    const sql = `SELECT path FROM searchable JOIN entries ON entries.url = id
                 WHERE searchable.url = ? AND held > 0 AND path IS NOT NULL`;
    return c.read(() => c.column<string>(sql, url));
  }

  async reread(pages: readonly { url: string; version: Version }[]): Promise<void> {
    const c = this.#connection;
    const sql = `SELECT searchable.id, version, fetched_at AS fetchedAt, document_hash AS hash
                 FROM searchable JOIN urls USING (url, version) JOIN versions ON versions.id = version WHERE url = ?`;
    this.#rows.write(() => {
      for (const { url, version } of pages) {
        const old = c.get<{ id: number; version: number; fetchedAt: number; hash: string }>(sql, url);
        if (!old) continue;
        this.#rows.deleteVersion(old.version);
        this.#rows.addVersion(old.id, version, old.fetchedAt);
        if (old.hash !== version.document?.hash) this.#rows.renewPage(old.id);
        this.#rows.noteChange(old.id);
      }
    });
  }

  async changes(after: number, maxBytes: number): Promise<PageChange[]> {
    const c = this.#connection;
    return c.read(() => {
      const changes: PageChange[] = [];
      let bytes = 0;
      while (bytes < maxBytes && changes.length < MAX_CHANGES) {
        const change = this.#change("revision > ? ORDER BY revision", changes.at(-1)?.revision ?? after);
        if (!change) break;
        changes.push(change);
        bytes += change.page?.document.length ?? 0;
      }
      return changes;
    });
  }

  async changesTo(urls: readonly string[]): Promise<PageChange[]> {
    return this.#connection.read(() => [...new Set(urls)].flatMap((url) => this.#change("url = ?", url) ?? []));
  }

  async countChanges(): Promise<number> {
    return this.#number("SELECT count(*) FROM changes");
  }

  async markIndexed(changes: readonly PageChange[]): Promise<void> {
    const c = this.#connection;
    const revisions = JSON.stringify(changes.map(({ revision }) => revision));
    c.write(() => c.run("DELETE FROM changes WHERE revision IN (SELECT value FROM json_each(?))", revisions));
  }

  async markAllChanged(): Promise<void> {
    this.#rows.write(() => this.#rows.noteAllChanged());
  }

  async *blocks(): AsyncGenerator<PageBlocks[]> {
    const sql = `SELECT searchable.id AS key, searchable.id, url, text_hash AS textHash, block_summaries AS blockSummaries, template
                 FROM ${PAGE_TABLES} WHERE length(block_summaries) > 0 AND searchable.id > ? ORDER BY searchable.id`;
    for await (const rows of this.#connection.batches<Packed<PageBlocks> & { key: number }>(sql, 0))
      yield rows.map(unpack);
  }

  async saveTemplates(pages: readonly { id: number; template: number[] }[], reindex: boolean): Promise<void> {
    const c = this.#connection;
    c.write(() => {
      for (const { id, template } of pages) {
        c.run("UPDATE pages SET template = ? WHERE id = ?", packVarints(template), id);
        if (reindex) this.#rows.noteChange(id);
      }
    });
  }

  ids(): AsyncIterable<{ id: number; url: string }[]> {
    const sql = "SELECT id AS key, id, url FROM searchable WHERE id > ? ORDER BY id";
    return this.#connection.batches<{ key: number; id: number; url: string }>(sql, 0);
  }

  async *links(): AsyncGenerator<PageLinks[]> {
    const sql =
      "SELECT id AS key, url, targets, texts FROM searchable JOIN links USING (version) WHERE id > ? ORDER BY id";
    for await (const rows of this.#connection.batches<{
      key: number;
      url: string;
      targets: Uint8Array;
      texts: Uint8Array;
    }>(sql, 0)) {
      yield rows.map(({ key, url, targets, texts }) => ({ id: key, url, texts, ...decodeTargets(targets) }));
    }
  }

  async redirects(): Promise<Map<number, number>> {
    const c = this.#connection;
    const rows = c.read(() =>
      c.all<{ id: number; redirect: number }>("SELECT id, redirect FROM urls WHERE redirect IS NOT NULL"),
    );
    return new Map(rows.map(({ id, redirect }) => [id, redirect]));
  }

  async urlsOf(ids: readonly number[]): Promise<string[]> {
    return this.#connection.read(() => this.#rows.urlsOf(ids));
  }

  async saveRanks(ids: ArrayLike<number>, ranks: ArrayLike<number>): Promise<void> {
    const c = this.#connection;
    c.write(() => {
      for (let i = 0; i < ids.length; i++) c.run("UPDATE pages SET rank = ? WHERE id = ?", ranks[i], ids[i]);
    });
  }

  async editions(): Promise<{ current: number; analysed: number }> {
    const c = this.#connection;
    return c.read(() => ({ current: c.setting("edition"), analysed: c.setting("analysed_edition") }));
  }

  async markAnalysed(edition: number): Promise<void> {
    this.#connection.write(() => this.#connection.setSetting("analysed_edition", edition));
  }

  async blockedPatterns(): Promise<string[]> {
    return this.#connection.read(() => this.#connection.column<string>("SELECT pattern FROM blocked_patterns"));
  }

  async setBlocked(pattern: string, blocked: boolean, texts: readonly BlockedText[] = []): Promise<string[]> {
    const c = this.#connection;
    return c.write(() => {
      if (blocked) c.run("REPLACE INTO blocked_patterns VALUES (?)", pattern);
      else for (const table of BLOCK_TABLES) c.run(`DELETE FROM ${table} WHERE pattern = ?`, pattern);
      for (const { textHash, exactHash } of texts)
        c.run("INSERT INTO blocked_texts VALUES (?, ?, ?)", pattern, textHash, exactHash);
      return updateVisibility(c, this.#rows);
    });
  }

  async updateVisibility(): Promise<void> {
    const c = this.#connection;
    c.write(() => c.value(MAY_HIDE_MORE) && updateVisibility(c, this.#rows));
  }

  async forget(urls: readonly string[]): Promise<void> {
    const c = this.#connection;
    this.#rows.write(() => {
      for (const id of urls.map((url) => this.#rows.idOf(url))) {
        this.#rows.dropContent(id);
        c.run("DELETE FROM entries WHERE source IN (SELECT id FROM sources) AND url = ? AND queued_on IS NULL", id);
      }
    });
  }

  #number(sql: string): number {
    return this.#connection.read(() => this.#connection.value<number>(sql) ?? 0);
  }

  #change(condition: string, value: number | string): PageChange | undefined {
    const c = this.#connection;
    const change = c.get<Omit<PageChange, "page">>(
      `SELECT revision, url FROM changes WHERE ${condition} LIMIT 1`,
      value,
    );
    if (!change) return undefined;
    const sql = `SELECT ${PAGE_COLUMNS}, block_summaries AS blockSummaries FROM ${PAGE_TABLES} WHERE url = ?`;
    const row = c.get<PageRow & { blockSummaries: Uint8Array }>(sql, change.url);
    return { ...change, page: row ? unpack(row) : null };
  }
}
