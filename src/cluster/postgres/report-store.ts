import { type Cause, ROLES } from "../../store/crawl.ts";
import type { ReportStore, Tally, UrlReport } from "../../store/reports.ts";
import type { Database } from "./database.ts";
import { type Sql, sql } from "./sql.ts";
import { idOf } from "./tables.ts";

const GUESS = ROLES.indexOf("guess");
const ADMITTED = sql`SELECT FROM entries WHERE entries.url = urls.id AND refusal IS NULL`;

/**
 * A table with a row for each URL that the chosen entries name. The entry that got furthest speaks for it: a queued one
 * has a standing of 2, and a refused one of 0. A sitemap that was only guessed at is left out.
 */
function states(condition: Sql): Sql {
  return sql`(
    SELECT *,
      CASE WHEN hidden IS NOT NULL THEN 'skipped' WHEN is_page THEN 'indexed' WHEN standing = 2 THEN 'queued'
           WHEN standing = 1 THEN coalesce(miss, 'skipped') ELSE 'skipped' END AS state,
      CASE WHEN hidden IS NOT NULL THEN hidden WHEN is_page OR miss IS NOT NULL AND standing = 1 THEN last_reason
           WHEN standing = 2 THEN NULL WHEN standing = 0 THEN refusal WHEN kind IN ('noindex', 'asset') THEN kind
           WHEN kind IS NULL THEN 'removed' ELSE 'listing' END AS reason
    FROM (
      SELECT DISTINCT ON (urls.id) urls.id, urls.url, hidden, pages.id IS NOT NULL AS is_page, miss,
        urls.reason AS last_reason, urls.status, redirect, found_on, kind, refusal, CASE WHEN refusal IS NULL THEN urls.detail ELSE entries.detail END AS detail,
        CASE WHEN queued_on IS NOT NULL THEN 2 WHEN refusal IS NULL THEN 1 ELSE 0 END AS standing
      FROM entries JOIN urls ON urls.id = entries.url LEFT JOIN pages ON pages.id = urls.id
        LEFT JOIN versions ON versions.id = urls.version
      WHERE ${condition} AND (role != ${GUESS} OR version IS NOT NULL)
      ORDER BY urls.id, standing DESC, source) AS furthest) AS states`;
}

export class PostgresReportStore implements ReportStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async url(url: string): Promise<UrlReport | null> {
    const report = await this.#db.get<UrlReport>(sql`
      SELECT id, url, state, reason, detail, status, (SELECT url FROM urls WHERE id = states.redirect) AS redirect,
        (SELECT url FROM urls WHERE id = states.found_on) AS "foundOn"
      FROM ${states(sql`entries.url = ${idOf(url)}`)}`);
    return report ?? null;
  }

  async *urls(searchableOnly: boolean): AsyncGenerator<string[]> {
    const isMet = sql`version IS NOT NULL OR NOT EXISTS (SELECT FROM entries WHERE entries.url = urls.id AND role = ${GUESS})`;
    const chosen = searchableOnly ? sql`searchable WHERE` : sql`urls WHERE (${isMet}) AND`;
    const batches = this.#db.batches<{ key: string; url: string }>(
      "",
      (after) => sql`SELECT key_of(url) AS key, url FROM ${chosen} key_of(url) > ${after} ORDER BY 1`,
    );
    for await (const rows of batches) yield rows.map(({ url }) => url);
  }

  async tally(sources: readonly number[]): Promise<Tally> {
    const chosen = sql`source = ANY(${sources})`;
    const [totals] = await this.#db.all<Pick<Tally, "pages" | "queued">>(sql`
      SELECT count(DISTINCT url) FILTER (WHERE held > 0 AND hidden IS NULL) AS pages,
        count(DISTINCT url) FILTER (WHERE queued_on IS NOT NULL) AS queued
      FROM entries LEFT JOIN pages ON id = url WHERE ${chosen} AND (held > 0 OR queued_on IS NOT NULL)`);
    const tally: Tally = { ...totals, skipped: {}, failed: {} };
    // A page that is kept through a fault counts as a failure too.
    const rows = await this.#db.all<{ outcome: "skipped" | "failed"; reason: string; count: number }>(sql`
      SELECT CASE WHEN state = 'indexed' THEN miss ELSE state END AS outcome, reason, count(*) FROM ${states(chosen)}
      WHERE reason NOT IN ('listing', 'asset', 'removed') AND (state != 'indexed' OR standing = 1)
      GROUP BY 1, 2 ORDER BY 3 DESC, 2`);
    for (const { outcome, reason, count } of rows) tally[outcome][reason] = count;
    return tally;
  }

  async example(source: number, reason: string): Promise<string | null> {
    const urls = await this.#db.column<string>(
      sql`SELECT url FROM ${states(sql`source = ${source}`)} WHERE reason = ${reason} ORDER BY id LIMIT 1`,
    );
    return urls[0] ?? null;
  }

  async failures(): Promise<Map<number, string>> {
    const rows = await this.#db.all<{ id: number; cause: string }>(
      sql`SELECT id, CASE WHEN status >= 400 THEN status::text ELSE reason END AS cause FROM urls
        WHERE miss = 'failed' AND EXISTS (${ADMITTED})`,
    );
    return new Map(rows.map(({ id, cause }) => [id, cause]));
  }

  failed(limit: number): Promise<(Cause & { url: string })[]> {
    return this.#db.all(
      sql`SELECT url, reason, detail FROM urls WHERE miss = 'failed' AND EXISTS (${ADMITTED} AND role != ${GUESS})
        ORDER BY reason, url LIMIT ${limit}`,
    );
  }

  bestLinked(limit: number): Promise<string[]> {
    return this.#db.column(sql`SELECT url FROM searchable ORDER BY rank DESC, url LIMIT ${limit}`);
  }

  sizeInBytes(): Promise<number> {
    return this.#db.value(sql`SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
      WHERE relnamespace = 'itsy'::regnamespace AND relkind = 'r'`);
  }
}
