import { type Cause, ROLES } from "../crawl.ts";
import type { ReportStore, Tally, UrlReport } from "../reports.ts";
import type { Connection } from "./connection.ts";

const GUESS = ROLES.indexOf("guess");
const IN_SOURCES = "source IN (SELECT value FROM json_each(@sources))";

/**
 * One row for each URL that the chosen entries name, with its state. A URL may have an entry from each source, and the
 * one that got furthest speaks for it. A sitemap that was only guessed at is nobody's failure, and is left out.
 */
function states(condition: string): string {
  return `
    SELECT *,
      CASE WHEN hidden IS NOT NULL THEN 'skipped' WHEN isPage THEN 'indexed' WHEN standing = 2 THEN 'queued'
           WHEN standing = 1 AND miss IS NOT NULL THEN miss ELSE 'skipped' END AS state,
      CASE WHEN hidden IS NOT NULL THEN hidden WHEN isPage OR miss IS NOT NULL AND standing = 1 THEN lastReason
           WHEN standing = 2 THEN NULL WHEN standing = 0 THEN refusal WHEN kind IN ('noindex', 'asset') THEN kind
           WHEN kind IS NULL THEN 'removed' ELSE 'listing' END AS reason
    FROM (
      SELECT urls.id, urls.url, hidden, pages.id IS NOT NULL AS isPage, held, miss, urls.reason AS lastReason, urls.status,
        redirect, found_on, kind, refusal,
        iif(refusal IS NULL, urls.detail, entries.detail) AS detail,
        max(CASE WHEN queued_on IS NOT NULL THEN 2 WHEN refusal IS NULL THEN 1 ELSE 0 END) AS standing
      FROM entries JOIN urls ON urls.id = entries.url LEFT JOIN pages ON pages.id = urls.id
        LEFT JOIN versions ON versions.id = urls.version
      WHERE ${condition} AND (role != ${GUESS} OR version IS NOT NULL)
      GROUP BY urls.id)`;
}

export class SqliteReportStore implements ReportStore {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async url(url: string): Promise<UrlReport | null> {
    const c = this.#connection;
    const condition = "source IN (SELECT id FROM sources) AND entries.url = (SELECT id FROM urls WHERE url = ?)";
    const sql = `SELECT id, url, state, reason, detail, status, (SELECT url FROM urls WHERE id = s.redirect) AS redirect,
                   (SELECT url FROM urls WHERE id = s.found_on) AS foundOn FROM (${states(condition)}) s`;
    return c.read(() => c.get<UrlReport>(sql, url) ?? null);
  }

  async *urls(searchableOnly: boolean): AsyncGenerator<string[]> {
    const isMet = `version IS NOT NULL OR NOT EXISTS (
      SELECT 1 FROM entries WHERE source IN (SELECT id FROM sources) AND entries.url = urls.id AND role = ${GUESS})`;
    const sql = `SELECT url AS key FROM ${searchableOnly ? "searchable WHERE" : `urls WHERE (${isMet}) AND`} url > ? ORDER BY url`;
    for await (const rows of this.#connection.batches<{ key: string }>(sql, "")) yield rows.map(({ key }) => key);
  }

  async tally(sourceIds: readonly number[]): Promise<Tally> {
    const c = this.#connection;
    const sources = JSON.stringify(sourceIds);
    return c.read(() => {
      const [totals] = c.all<Pick<Tally, "pages" | "queued">>(
        `SELECT count(DISTINCT url) FILTER (WHERE held > 0 AND hidden IS NULL) AS pages,
           count(DISTINCT url) FILTER (WHERE queued_on IS NOT NULL) AS queued
         FROM entries LEFT JOIN pages ON id = url WHERE ${IN_SOURCES} AND (held > 0 OR queued_on IS NOT NULL)`,
        { sources },
      );
      const tally: Tally = { ...totals, skipped: {}, failed: {} };
      // A page that is kept through a fault counts as a failure too.
      const rows = c.all<{ outcome: "skipped" | "failed"; reason: string; count: number }>(
        `SELECT iif(state = 'indexed', miss, state) AS outcome, reason, count(*) AS count FROM (${states(IN_SOURCES)})
         WHERE reason NOT IN ('listing', 'asset', 'removed') AND (state != 'indexed' OR standing = 1) GROUP BY 1, 2 ORDER BY 3 DESC, 2`,
        { sources },
      );
      for (const { outcome, reason, count } of rows) tally[outcome][reason] = count;
      return tally;
    });
  }

  async example(source: number, reason: string): Promise<string | null> {
    const c = this.#connection;
    return c.read(
      () =>
        c.value<string>(`SELECT url FROM (${states("source = ?")}) WHERE reason = ? LIMIT 1`, source, reason) ?? null,
    );
  }

  async failures(): Promise<Map<number, string>> {
    const c = this.#connection;
    const sql = `SELECT id, iif(status >= 400, CAST(status AS TEXT), reason) AS cause FROM urls
                 WHERE miss = 'failed' AND id IN (SELECT url FROM entries WHERE refusal IS NULL)`;
    return new Map(c.read(() => c.all<{ id: number; cause: string }>(sql)).map(({ id, cause }) => [id, cause]));
  }

  async failed(limit: number): Promise<(Cause & { url: string })[]> {
    const c = this.#connection;
    const sql = `SELECT url, reason, detail FROM urls
                 WHERE miss = 'failed' AND id IN (SELECT url FROM entries WHERE refusal IS NULL AND role != ${GUESS})
                 ORDER BY reason, url LIMIT ?`;
    return c.read(() => c.all(sql, limit));
  }

  async bestLinked(limit: number): Promise<string[]> {
    const c = this.#connection;
    return c.read(() => c.column("SELECT url FROM searchable ORDER BY rank DESC, url LIMIT ?", limit));
  }

  async sizeInBytes(): Promise<number> {
    const c = this.#connection;
    return c.read(() => c.value<number>("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") ?? 0);
  }
}
