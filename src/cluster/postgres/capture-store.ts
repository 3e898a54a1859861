import { descriptiveHeaders } from "../../extract/headers.ts";
import type { Capture, CaptureStore, Redirect } from "../../store/captures.ts";
import type { Database } from "./database.ts";
import { sql } from "./sql.ts";

const BODIES = sql`urls LEFT JOIN pages USING (id) JOIN bodies ON bodies.version = coalesce(previous_version, urls.version)`;

export class PostgresCaptureStore implements CaptureStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async *list(sources: readonly number[]): AsyncGenerator<Capture[]> {
    // A refresh that was taken back leaves assets with no entry, and one without --mirror refuses the downloads.
    const isWanted = sql`coalesce((
      SELECT bool_or(source = ANY(${sources}) AND NOT is_unlisted
        AND (held > 0 OR coalesce(refusal, 'unsupported-type') = 'unsupported-type'))
      FROM entries JOIN sources ON sources.id = source WHERE entries.url = urls.id), true)`;
    const batches = this.#db.batches<Omit<Capture, "headers"> & { key: string; headers: string }>(
      "",
      (after) => sql`
      SELECT key_of(url) AS key, url, kind, versions.status, headers, fetched_at AS "fetchedAt"
      FROM ${BODIES} JOIN versions ON versions.id = bodies.version
      WHERE hidden IS NULL AND ${isWanted} AND key_of(url) > ${after} ORDER BY 1`,
    );
    // Version 0.1.0 stored every header but cookies.
    for await (const rows of batches)
      yield rows.map(({ key: _, headers, ...row }) => ({ ...row, headers: descriptiveHeaders(JSON.parse(headers)) }));
  }

  async body(url: string): ReturnType<CaptureStore["body"]> {
    const row = await this.#db.get<{ body: Uint8Array; rendered: Uint8Array | null }>(
      sql`SELECT body, rendered FROM ${BODIES} WHERE key_of(url) = key_of(${url})`,
    );
    return row ?? null;
  }

  redirects(): Promise<Redirect[]> {
    return this.#db.all(sql`
      SELECT urls.url AS from, target.url AS to, urls.status, coalesce(urls.checked_at, urls.first_seen) AS "checkedAt"
      FROM urls JOIN urls target ON target.id = urls.redirect WHERE urls.version IS NULL ORDER BY 1`);
  }
}
