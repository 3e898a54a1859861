import type { Links } from "../../extract/links.ts";
import {
  type Cause,
  type CrawlStore,
  type FileEntry,
  type Known,
  type Lane,
  type Offer,
  type Receipt,
  ROLES,
  type StoredEntry,
  type Task,
  type Visit,
} from "../../store/crawl.ts";
import { HELD } from "../../store/ledger.ts";
import { decodeTargets } from "../../store/link-targets.ts";
import { type Staged, type StagedPage, stagedCountsSql, stagedPagesSql } from "../../store/staged.ts";
import { commit } from "./commit.ts";
import type { Database } from "./database.ts";
import { queuesOf } from "./lanes.ts";
import { discardStaged, finish, loseUnvisited, publishAdditions, takeBack } from "./refresh.ts";
import { dropUnheld } from "./rows.ts";
import { raw, rowsOf, sql } from "./sql.ts";
import { sweep } from "./sweep.ts";
import { idOf, idsOf, urlsOf } from "./tables.ts";

type EntryRow = Omit<StoredEntry, "role"> & { key: number; role: number };

const ENTRY_COLUMNS = sql`entries.url AS key, source, (SELECT url FROM urls WHERE id = entries.url), role, depth,
  barren_run AS "barrenRun", held > 0 AS held, refusal`;
/** As `hostnameOf`. */
const HOSTNAME = String.raw`://(\[[^]]*\]|[^/:]*)`;

function toEntry({ key: _, role, ...entry }: EntryRow): StoredEntry {
  return { ...entry, role: ROLES[role] };
}

export class PostgresCrawlStore implements CrawlStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async begin(source: number): Promise<void> {
    await this.#db.write("alone", async (session) => {
      await session.run(sql`DELETE FROM entries WHERE source = ${source} AND held = 0`);
      await session.run(
        sql`UPDATE sources SET is_refreshing = EXISTS (SELECT FROM entries WHERE source = id) WHERE id = ${source}`,
      );
      await session.run(sql`
        UPDATE entries SET held = ${HELD}, refusal = NULL, detail = NULL, priority = depth * 4,
          queued_on = coalesce(left(substring(urls.url FROM ${HOSTNAME}::text), 500), '')
        FROM urls WHERE source = ${source} AND urls.id = entries.url`);
    });
  }

  async counts(source: number): Promise<{ held: number; queued: number }> {
    const [counts] = await this.#db.all<{ held: number; queued: number }>(
      sql`SELECT count(*) FILTER (WHERE held > 0) AS held, count(queued_on) AS queued FROM entries WHERE source = ${source}`,
    );
    return counts;
  }

  lanes(source: number): Promise<Lane[]> {
    return this.#db.all(sql`SELECT * FROM ${queuesOf(source)} AS queues ORDER BY host`);
  }

  async tasks({ source, host }: Lane, limit: number): Promise<Task[]> {
    const rows = await this.#db.all<EntryRow>(sql`
      SELECT ${ENTRY_COLUMNS} FROM entries WHERE source = ${source} AND queued_on = ${host}
      ORDER BY priority, entries.url LIMIT ${limit}`);
    return rows.map(toEntry);
  }

  async known(url: string): Promise<Known | null> {
    const row = await this.#db.get<Known & { headers: string }>(sql`
      SELECT checked_at AS "checkedAt", barren, headers,
        CASE WHEN miss IS NOT NULL THEN json_build_object('kind', miss, 'reason', reason, 'detail', detail,
          'status', urls.status, 'redirect', (SELECT url FROM urls target WHERE target.id = urls.redirect)) END AS miss,
        CASE WHEN versions.id IS NOT NULL THEN json_build_object('kind', kind, 'bodyHash', body_hash,
          'recipeHash', recipe_hash, 'textHash', text_hash, 'wall', wall, 'fetchedAt', fetched_at) END AS version
      FROM urls LEFT JOIN versions ON versions.id = version
      WHERE key_of(url) = key_of(${url}) AND coalesce(checked_at, version) IS NOT NULL`);
    if (!row) return null;
    const { headers, version, ...known } = row;
    return { ...known, version: version && { ...version, headers: JSON.parse(headers) } };
  }

  async storedLinks(url: string): Promise<Links> {
    const [bytes] = await this.#db.column<Uint8Array>(
      sql`SELECT targets FROM urls JOIN links USING (version) WHERE key_of(url) = key_of(${url})`,
    );
    const { targets, flags } = decodeTargets(bytes ?? new Uint8Array());
    return { urls: await urlsOf(this.#db, targets), flags };
  }

  commit(visits: readonly Visit[], offers: readonly Offer[], { final } = { final: false }): Promise<Receipt> {
    return this.#db.write("beside", (session) => commit(session, visits, offers, final));
  }

  async *entries(source: number): AsyncGenerator<StoredEntry[]> {
    const batches = this.#db.batches<EntryRow>(
      0,
      (after) =>
        sql`SELECT ${ENTRY_COLUMNS} FROM entries WHERE source = ${source} AND entries.url > ${after} ORDER BY entries.url`,
    );
    for await (const rows of batches) yield rows.map(toEntry);
  }

  async release(source: number, refusals: readonly { url: string; refusal: Cause }[]): Promise<number> {
    if (refusals.length === 0) return 0;
    const rows = refusals.map(({ url, refusal }) => ({ url, ...refusal }));
    return this.#db.write("alone", async (session) => {
      const ids = await session.column<number>(sql`
        UPDATE entries SET held = 0, queued_on = NULL, refusal = refused.reason, detail = refused.detail
        FROM ${rowsOf({ url: "text", reason: "text", detail: "text" }, rows)} AS refused
        WHERE source = ${source} AND entries.url = ${idOf(sql`refused.url`)} RETURNING entries.url`);
      return dropUnheld(session, ids);
    });
  }

  async retireSeeds(source: number, current: readonly string[]): Promise<string[]> {
    const retired = await this.#db.change<{ url: string }>(
      "beside",
      sql`
      UPDATE entries SET role = ${ROLES.indexOf("page")} FROM urls
      WHERE source = ${source} AND role = ${ROLES.indexOf("seed")} AND urls.id = entries.url AND urls.url != ALL(${current})
      RETURNING urls.url`,
    );
    return retired.map(({ url }) => url);
  }

  heldBeyond(source: number, count: number): Promise<string[]> {
    return this.#db.column(sql`SELECT urls.url FROM entries JOIN urls ON id = entries.url
      WHERE source = ${source} AND held > 0 ORDER BY depth, id OFFSET ${count}`);
  }

  loseUnvisited(source: number): Promise<void> {
    return this.#db.write("alone", (session) => loseUnvisited(session, source));
  }

  files(source: number, prefix: string): Promise<FileEntry[]> {
    return this.#db.all(sql`
      SELECT urls.url, path, stamp, held > 0 AS held, CASE WHEN refusal IS NOT NULL THEN entries.detail END AS refusal,
        queued_on IS NOT NULL AS "isLost"
      FROM entries JOIN urls ON id = entries.url WHERE source = ${source} AND starts_with(path, ${prefix})`);
  }

  async lose(source: number, urls: readonly string[]): Promise<void> {
    if (urls.length === 0) return;
    const lost = sql`source = ${source} AND url IN (${idsOf(urls)})`;
    await this.#db.write("alone", async (session) => {
      await session.run(sql`DELETE FROM entries WHERE held = 0 AND ${lost}`);
      await session.run(sql`UPDATE entries SET queued_on = '' WHERE ${lost}`);
      await loseUnvisited(session, source);
    });
  }

  async staged(source: number): Promise<Staged> {
    const [counts] = await this.#db.all<Omit<Staged, "pages">>(raw(stagedCountsSql(source)));
    return { ...counts, pages: await this.#db.all<StagedPage>(raw(stagedPagesSql(source))) };
  }

  publishAdditions(source: number): Promise<void> {
    return this.#db.write("alone", (session) => publishAdditions(session, source));
  }

  keep(pages: readonly { url: string; detail: string }[]): Promise<void> {
    return this.#db.write("alone", async (session) => {
      const ids = await session.column<number>(sql`
        UPDATE urls SET miss = 'failed', reason = 'wall', detail = kept.detail
        FROM ${rowsOf({ url: "text", detail: "text" }, pages)} AS kept WHERE id = ${idOf(sql`kept.url`)} RETURNING id`);
      await discardStaged(session, ids);
    });
  }

  takeBack(source: number): Promise<void> {
    return this.#db.write("alone", (session) => takeBack(session, source));
  }

  finish(source: number): Promise<number> {
    return this.#db.write("alone", (session) => finish(session, source));
  }

  sweep(): Promise<void> {
    return this.#db.write("alone", sweep);
  }

  async pauses(now: number): Promise<Map<string, number>> {
    const rows = await this.#db.all<{ host: string; until: number }>(sql`SELECT * FROM pauses WHERE until > ${now}`);
    return new Map(rows.map(({ host, until }) => [host, until]));
  }

  async pause(host: string, until: number): Promise<void> {
    await this.#db.change(
      "apart",
      sql`
      INSERT INTO pauses VALUES (${host}, ${Math.ceil(until)}) ON CONFLICT (host) DO UPDATE SET until = excluded.until`,
    );
  }
}
