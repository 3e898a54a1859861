import { descriptiveHeaders } from "../../extract/headers.ts";
import type { Capture, CaptureStore, Redirect } from "../captures.ts";
import type { Connection } from "./connection.ts";

export class SqliteCaptureStore implements CaptureStore {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async *list(sources: readonly number[]): AsyncGenerator<Capture[]> {
    // A refresh that was taken back leaves assets with no entry, and one without --mirror refuses the downloads.
    const sql = `SELECT url AS key, url, kind, versions.status, headers, fetched_at AS fetchedAt
                 FROM urls LEFT JOIN pages USING (id) JOIN versions ON versions.id = coalesce(previous_version, version)
                 WHERE hidden IS NULL AND EXISTS (SELECT 1 FROM bodies WHERE bodies.version = versions.id)
                   AND (EXISTS (SELECT 1 FROM entries WHERE entries.url = urls.id
                                  AND source IN (SELECT value FROM json_each(?) JOIN sources ON sources.id = value AND NOT is_unlisted)
                                  AND (held > 0 OR coalesce(refusal, 'unsupported-type') = 'unsupported-type'))
                     OR NOT EXISTS (SELECT 1 FROM entries WHERE source IN (SELECT id FROM sources) AND entries.url = urls.id))
                   AND url > ? ORDER BY url`;
    type Row = Omit<Capture, "headers"> & { key: string; headers: string };
    // Version 0.1.0 stored every header but cookies.
    for await (const rows of this.#connection.batches<Row>(sql, "", JSON.stringify(sources)))
      yield rows.map(({ key: _, ...row }) => ({ ...row, headers: descriptiveHeaders(JSON.parse(row.headers)) }));
  }

  async body(url: string): ReturnType<CaptureStore["body"]> {
    const c = this.#connection;
    const sql = `SELECT body, rendered FROM urls LEFT JOIN pages USING (id)
                   JOIN bodies ON bodies.version = coalesce(previous_version, urls.version) WHERE url = ?`;
    return c.read(() => c.get<{ body: Uint8Array; rendered: Uint8Array | null }>(sql, url) ?? null);
  }

  async redirects(): Promise<Redirect[]> {
    const c = this.#connection;
    const sql = `SELECT urls.url AS "from", target.url AS "to", urls.status, coalesce(urls.checked_at, urls.first_seen) AS checkedAt
                 FROM urls JOIN urls target ON target.id = urls.redirect WHERE urls.version IS NULL ORDER BY 1`;
    return c.read(() => c.all<Redirect>(sql));
  }
}
