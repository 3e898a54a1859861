import { descriptiveHeaders, type HttpHeaders } from "../document/headers.ts";
import type { ContentKind } from "../formats/parse-response.ts";
import { among, sql } from "./sql.ts";
import { BaseSqlStore } from "./sql-database.ts";
import { ANY_SOURCE } from "./tables.ts";
import { idOfUrl } from "./url-index.ts";

/** A response whose body is stored. */
export interface Capture {
  id: number;
  url: string;
  kind: ContentKind;
  status: number;
  headers: HttpHeaders;
  fetchedAt: number;
}

export interface Redirect {
  /** Of `from`. */
  id: number;
  from: string;
  to: string;
  /** 200 for a page that redirects by its markup, and null for such a file. */
  status: number | null;
  checkedAt: number;
}

const BODIES = sql`urls LEFT JOIN pages USING (id) JOIN bodies ON bodies.version = coalesce(previous_version, urls.version)`;

/** The stored responses, less those of hidden pages. The caller must leave out other URLs that are blocked. */
export class CaptureStore extends BaseSqlStore {
  /** Those of `sources`, in the order of their URLs. */
  async *list(sources: readonly number[]): AsyncGenerator<Capture[]> {
    // A refresh that was rolled back leaves assets with no entry, and one without --mirror refuses the downloads.
    const isWanted = sql`1 = coalesce((
      SELECT max(CASE WHEN source ${among(sources)} AND NOT is_unlisted
        AND (held > 0 OR coalesce(refusal, 'unsupported-type') = 'unsupported-type') THEN 1 ELSE 0 END)
      FROM entries JOIN sources ON sources.id = source WHERE ${ANY_SOURCE} AND entries.url = urls.id), 1)`;
    const batches = this.db.batchesByUrl<Omit<Capture, "headers"> & { headers: string }>(
      sql`urls.id, url, kind, versions.status, headers, fetched_at AS "fetchedAt"`,
      sql`${BODIES} JOIN versions ON versions.id = bodies.version`,
      sql`urls.id`,
      sql`hidden IS NULL AND ${isWanted}`,
    );
    // Version 0.1.0 stored every header but cookies.
    for await (const rows of batches)
      yield rows.map(({ headers, ...row }) => ({ ...row, headers: descriptiveHeaders(JSON.parse(headers)) }));
  }

  /** Both are compressed. Undefined if the URL has gone meanwhile. */
  body(url: string): Promise<{ body: Uint8Array; rendered: Uint8Array | null } | undefined> {
    return this.db.get(sql`SELECT body, rendered FROM ${BODIES} WHERE id = ${idOfUrl(url)}`);
  }

  redirects(): Promise<Redirect[]> {
    return this.db.all(sql`
      SELECT urls.id, urls.url AS "from", target.url AS "to", urls.status, coalesce(urls.checked_at, urls.first_seen) AS "checkedAt"
      FROM urls JOIN urls target ON target.id = urls.redirect 
      WHERE urls.version IS NULL AND coalesce(urls.status, 0) < 400 ORDER BY 2`);
  }
}
