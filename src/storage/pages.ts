import { unpackVarints } from "../base/bytes.ts";
import { type Block, textOf } from "../document/document.ts";
import { StoredDocument } from "../document/stored-document.ts";
import { dropContent, logChanges } from "./page-rows.ts";
import { CommitRowBatch } from "./row-batch.ts";
import { among, byDialect, raw, type Sql, sql } from "./sql.ts";
import { BaseSqlStore, select, selectColumn } from "./sql-database.ts";
import { ANY_SOURCE } from "./tables.ts";
import { idOfUrl, idsOfUrls } from "./url-index.ts";
import { CREDENTIALS_MARK, MEMBER_ROLE, type Version } from "./visits.ts";

export interface StoredPage {
  id: number;
  url: string;
  /** The bytes that `StoredDocument` reads. */
  document: Uint8Array;
  /** The blocks that belong to its site's template. */
  template: number[];
  /** A feed's date for it, or its file's. */
  listedDate: number | null;
  rank: number;
  fetchedAt: number;
  /** Those that a record names, as JSON. */
  readers?: string | null;
}

interface StoredResponse extends Pick<Version, "headers" | "bodyHash" | "optionsHash" | "rendered"> {
  url: string;
  status: number;
  body: Uint8Array;
  /** The sources that hold it. */
  sources: number[];
}

/** A row as it is stored, with its template still in varints. */
export type Packed<Row> = Omit<Row, "template"> & { template: Uint8Array };
type Unpacked<Row> = Omit<Row, "template"> & { template: number[] };

export const PAGE_TABLES = sql`searchable JOIN documents USING (version) JOIN versions ON versions.id = version`;
const PAGE_COLUMNS = sql`searchable.id, url, document, template, listed_date AS "listedDate", rank, fetched_at AS "fetchedAt", readers`;

export function unpackTemplate<Row extends { template: Uint8Array }>(row: Row): Unpacked<Row> {
  return { ...row, template: unpackVarints(row.template) };
}

/** The searchable pages, from which the index is derived. Hidden pages are not among them. */
export class PageStore extends BaseSqlStore {
  count(): Promise<number> {
    return this.db.value(
      byDialect(sql`SELECT count(*) FROM pages WHERE hidden IS NULL`, sql`SELECT pages FROM counters`),
    );
  }

  async get(url: string): Promise<StoredPage | null> {
    return (await this.where(sql`searchable.id = ${idOfUrl(url)}`))[0] ?? null;
  }

  async where(condition: Sql): Promise<StoredPage[]> {
    const rows = await this.db.all<Packed<StoredPage>>(
      sql`SELECT ${PAGE_COLUMNS} FROM ${PAGE_TABLES} WHERE ${condition}`,
    );
    return rows.map(unpackTemplate);
  }

  /** The URLs of those of `ids` that are searchable. */
  urlsAmong(ids: readonly number[]): Promise<string[]> {
    return this.db.column(sql`SELECT url FROM searchable WHERE id ${among(ids)}`);
  }

  /** The ids of the pages that a source holds. */
  heldBy(source: number): Promise<number[]> {
    return this.db.column(sql`SELECT url FROM entries WHERE source = ${source} AND held > 0`);
  }

  /** The ids of the searchable pages whose text is what a crawl with credentials was shown. */
  fetchedWithCredentials(): Promise<number[]> {
    return this.db.column(sql`SELECT searchable.id FROM searchable JOIN versions ON versions.id = version
      WHERE recipe_hash LIKE ${`%${CREDENTIALS_MARK}`}`);
  }

  /** In the order of their URLs. */
  async *all(): AsyncGenerator<StoredPage[]> {
    const batches = this.db.batchesByUrl<Packed<StoredPage>>(PAGE_COLUMNS, PAGE_TABLES, sql`searchable.id`);
    for await (const rows of batches) yield rows.map(unpackTemplate);
  }

  /** With `latest` it is the newest one, even if that is staged or hidden. */
  async response(url: string, { latest = false } = {}): Promise<StoredResponse | null> {
    const row = await this.db.get<Omit<StoredResponse, "headers"> & { id: number; headers: string }>(sql`
      SELECT page.id, page.url, versions.status, headers, body, body_hash AS "bodyHash", recipe_hash AS "optionsHash", rendered
      FROM ${raw(latest ? "urls" : "searchable")} page JOIN bodies USING (version) JOIN versions ON versions.id = version
      WHERE page.id = ${idOfUrl(url)}`);
    if (!row) return null;
    const sources = await this.db.column<number>(sql`SELECT source FROM entries WHERE url = ${row.id} AND held > 0`);
    return { ...row, headers: JSON.parse(row.headers), sources };
  }

  /** The paths from which folders have read this page. A member of a container has none. */
  pathsOf(url: string): Promise<string[]> {
    return this.db.column(sql`SELECT path FROM searchable JOIN entries ON entries.url = id
      WHERE id = ${idOfUrl(url)} AND held > 0 AND path IS NOT NULL AND role != ${MEMBER_ROLE}`);
  }

  /** The files on disk among these URLs, each with the stamp that it had when it was read. */
  filesAmong(urls: readonly string[]): Promise<{ path: string; stamp: string | null }[]> {
    return this.db.all(sql`SELECT path, stamp FROM entries
      WHERE url IN (${idsOfUrls(urls)}) AND held > 0 AND path IS NOT NULL AND role != ${MEMBER_ROLE}`);
  }

  /** Replaces what was parsed from these pages' stored bodies, unless a newer body is staged. */
  replaceParsed(pages: readonly { url: string; version: Version }[]): Promise<void> {
    const { db } = this;
    const visits = pages.map(({ url, version }) => ({
      entry: { url, source: 0 },
      outcome: { kind: "changed", version, redundant: false } as const,
    }));
    return db.transact("shared", function* () {
      const rows = new CommitRowBatch(db);
      yield* rows.load(visits, []);
      const versions = new Map(pages.map(({ url, version }) => [rows.idOf(url), version]));
      const times = yield* select<{ id: number; at: number }>(sql`
        SELECT searchable.id, fetched_at AS at FROM searchable JOIN versions ON versions.id = version
        WHERE searchable.id ${among([...versions.keys()])}`);
      for (const { id, at } of times.filter((page) => rows.page(page.id)?.previous_version === null)) {
        const version = versions.get(id) as Version;
        if (rows.url(id).document_hash !== version.document?.hash) rows.setPage(id, { template: new Uint8Array() });
        rows.deleteVersion(rows.url(id).version);
        rows.addVersion(id, version, at);
      }
      yield* rows.save();
      yield* logChanges(times.map(({ id }) => id));
    });
  }

  /** Drops these pages, whichever sources hold them. A source that still has one brings it back when it is crawled. */
  delete(urls: readonly string[]): Promise<void> {
    return this.db.transact("exclusive", function* () {
      const ids = yield* selectColumn<number>(idsOfUrls(urls));
      yield* dropContent(ids);
      yield sql`DELETE FROM entries WHERE ${ANY_SOURCE} AND url ${among(ids)} AND queued_on IS NULL`;
    });
  }
}

/** A page as the library gives it. */
export interface Page {
  url: string;
  title: string;
  /** The main content. */
  text: string;
  type: string;
  language: string;
  date: string | null;
  meta: Record<string, string>;
  /** PageRank, which sums to 1 over all pages. */
  rank: number;
  fetchedAt: string;
  /** Those that a record names. Only the owner's list of all pages has them, so that they outlive an export. */
  readers?: string[];
}

export function readPage(row: StoredPage): { page: Page; blocks: Block[] } {
  const { url, document, template, listedDate, rank, fetchedAt } = row;
  const stored = new StoredDocument(document, template);
  const { title, type, language, meta } = stored.head;
  const [time, blocks] = [stored.head.date ?? listedDate, stored.blocks()];
  const [date, fetched] = [time === null ? null : new Date(time).toISOString(), new Date(fetchedAt).toISOString()];
  return { page: { url, title, text: textOf(blocks), type, language, date, meta, rank, fetchedAt: fetched }, blocks };
}
