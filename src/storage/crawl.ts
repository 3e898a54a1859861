import type { Links } from "../document/links.ts";
import { VisitCommitRules } from "./commit.ts";
import { type HeadUrl, hostQueuesOf, readHead } from "./host-queues.ts";
import { deleteOrphans, dropUnheld } from "./page-rows.ts";
import { requeueStale } from "./requeue.ts";
import { CommitRowBatch } from "./row-batch.ts";
import { byDialect, rowsOf, sql } from "./sql.ts";
import { BaseSqlStore, type SqlDatabase, type Steps, selectColumn } from "./sql-database.ts";
import { decodeTargets, insertRows, urlsOfIds } from "./tables.ts";
import { Tallies } from "./tallies.ts";
import { idOfUrl, idsOfUrls } from "./url-index.ts";
import {
  type Cause,
  type CommitResult,
  type DiscoveredUrl,
  type FileEntry,
  type HostQueue,
  MEMBER_ROLE,
  type Miss,
  type StoredEntry,
  URL_ROLES,
  type UrlRecord,
  type Visit,
} from "./visits.ts";

/** What a database does last in each commit, besides writing the rows. */
export type CommitHook = (result: CommitResult, hasChanges: boolean) => Steps;

type StoredEntryRow = Omit<StoredEntry, "role"> & { role: number };
type RecordRow = Omit<UrlRecord, "miss" | "version"> &
  Omit<NonNullable<UrlRecord["miss"]>, "kind"> &
  Omit<NonNullable<UrlRecord["version"]>, "headers"> & { miss: Miss["kind"] | null; headers: string | null };

const ENTRY_COLUMNS = sql`entries.url AS key, source, (SELECT url FROM urls WHERE id = entries.url) AS url, role, depth,
  barren_run AS "redundantRun", held, refusal`;

function toEntry({ source, url, role, depth, redundantRun, held, refusal }: StoredEntryRow): StoredEntry {
  return { source, url, role: URL_ROLES[role], depth, redundantRun, held: Boolean(held), refusal };
}

/** The frontier's queues, and what is known of each URL. */
export class CrawlStore extends BaseSqlStore {
  readonly #onCommit: CommitHook;

  constructor(db: SqlDatabase, onCommit: CommitHook) {
    super(db);
    this.#onCommit = onCommit;
  }

  async counts(source: number): Promise<{ held: number; queued: number }> {
    const tallies = await Tallies.read(this.db, source);
    if (tallies) return { held: tallies.of("held"), queued: tallies.of("queued") };
    const [counts] = await this.db.all<{ held: number; queued: number }>(
      sql`SELECT count(*) FILTER (WHERE held > 0) AS held, count(queued_on) AS queued FROM entries WHERE source = ${source}`,
    );
    return counts;
  }

  hostQueues(source: number, after?: string, limit?: number): Promise<HostQueue[]> {
    return this.db.all(hostQueuesOf(source, after, limit));
  }

  /** The first URLs of a queue, less those whose ids are in `except`. They stay in it until their visits are committed. */
  head(hostQueue: HostQueue, limit: number, except: readonly number[] = []): Promise<HeadUrl[]> {
    return this.db.readAndTidy(() => readHead(hostQueue, limit, except));
  }

  /** Null if the URL has neither a response nor content on record. */
  async known(url: string, id?: number): Promise<UrlRecord | null> {
    const row = await this.db.get<RecordRow>(sql`
      SELECT urls.checked_at AS "checkedAt", urls.miss, urls.reason, urls.detail, urls.status, target.url AS redirect,
        urls.barren AS redundant, kind, headers, body_hash AS "bodyHash", recipe_hash AS "optionsHash",
        text_hash AS "textHash", wall AS interstitial, fetched_at AS "fetchedAt", name_only AS "isNameOnly"
      FROM urls LEFT JOIN urls target ON target.id = urls.redirect LEFT JOIN versions ON versions.id = urls.version
      WHERE urls.id = ${id ?? idOfUrl(url)} AND coalesce(urls.checked_at, urls.version) IS NOT NULL`);
    if (!row) return null;
    const { checkedAt, miss, reason, detail, status, redirect, redundant, headers, ...version } = row;
    return {
      checkedAt,
      redundant: Boolean(redundant),
      miss: miss && { kind: miss, reason, detail, status, redirect },
      version:
        headers === null ? null : { ...version, headers: JSON.parse(headers), isNameOnly: Boolean(version.isNameOnly) },
    };
  }

  async storedLinks(url: string, id?: number): Promise<Links> {
    const [bytes = new Uint8Array()] = await this.db.column<Uint8Array>(
      sql`SELECT targets FROM urls JOIN links USING (version) WHERE id = ${id ?? idOfUrl(url)}`,
    );
    const { targets, flags } = decodeTargets(bytes);
    return { urls: await this.db.column(urlsOfIds(targets)), flags };
  }

  /** Stores all of it or none. What is `final` is part of no crawl, and keeps no old version. */
  commit(
    visits: readonly Visit[],
    discovered: readonly DiscoveredUrl[],
    { final = false } = {},
  ): Promise<CommitResult> {
    const [db, onCommit] = [this.db, this.#onCommit];
    return db.transact("shared", function* () {
      const rows = new CommitRowBatch(db);
      const news = yield* rows.load(visits, discovered);
      const result = new VisitCommitRules(rows, final).apply(visits, news);
      yield* rows.save();
      yield* onCommit(result, rows.hasChanges);
      return result;
    });
  }

  /** Less the members of containers. */
  async *entries(source: number): AsyncGenerator<StoredEntry[]> {
    const batches = this.db.batches<StoredEntryRow>(
      0,
      (after) =>
        sql`SELECT ${ENTRY_COLUMNS} FROM entries
          WHERE source = ${source} AND role != ${MEMBER_ROLE} AND entries.url > ${after} ORDER BY 1`,
    );
    for await (const rows of batches) yield rows.map(toEntry);
  }

  /** Refuses URLs that the source had taken. Returns how many pages went, as no other source holds them. */
  async release(source: number, refusals: readonly { url: string; refusal: Cause }[]): Promise<number> {
    if (refusals.length === 0) return 0;
    const rows = refusals.map(({ url, refusal }) => ({ url, ...refusal }));
    const statement = sql`
      UPDATE entries SET held = 0, queued_on = NULL, score = NULL, refusal = refused.reason, detail = refused.detail
      FROM ${rowsOf({ url: "text", reason: "text", detail: "text" }, rows)} AS refused
      WHERE source = ${source} AND entries.url = ${idOfUrl(sql`refused.url`)} RETURNING entries.url`;
    return this.db.transact("exclusive", function* () {
      yield* requeueStale(sql`source = ${source} AND url IN (${idsOfUrls(rows.map(({ url }) => url))})`);
      return yield* dropUnheld(yield* selectColumn<number>(statement));
    });
  }

  /** Makes ordinary pages of the URLs to which a source's seed once led, other than `current`. Returns them. */
  retireSeeds(source: number, current: readonly string[]): Promise<string[]> {
    return this.db.transact("shared", function* () {
      const ids = yield* selectColumn<number>(sql`UPDATE entries SET role = ${URL_ROLES.indexOf("page")}
        WHERE source = ${source} AND role = ${URL_ROLES.indexOf("seed")} AND url NOT IN (${idsOfUrls(current)}) RETURNING url`);
      return ids.length === 0 ? [] : yield* selectColumn<string>(urlsOfIds(ids));
    });
  }

  /** The URLs of the pages that a source holds beyond the first `count`, the worst-linked, deepest and latest last. */
  async heldBeyond(source: number, count: number): Promise<string[]> {
    const tallies = await Tallies.read(this.db, source);
    if (tallies && tallies.of("held") <= count) return [];
    return this.db.column(sql`SELECT urls.url FROM entries JOIN urls ON id = entries.url
      WHERE source = ${source} AND held > 0 ORDER BY score DESC NULLS FIRST, depth, id LIMIT ${byDialect(sql`-1`, sql`ALL`)} OFFSET ${count}`);
  }

  /** A folder's entries whose paths start with `prefix`. */
  async files(source: number, prefix: string): Promise<FileEntry[]> {
    const rows = await this.db.all<FileEntry>(sql`
      SELECT urls.url, path, stamp, held, CASE WHEN refusal IS NOT NULL THEN entries.detail END AS refusal,
        queued_on IS NOT NULL AS "isLost"
      FROM entries JOIN urls ON id = entries.url
      WHERE source = ${source} AND role != ${MEMBER_ROLE} AND substr(path, 1, length(CAST(${prefix} AS text))) = ${prefix}`);
    return rows.map((row) => ({ ...row, held: Boolean(row.held), isLost: Boolean(row.isLost) }));
  }

  deleteOrphans(): Promise<void> {
    return this.db.transact("exclusive", () => deleteOrphans(this.db));
  }

  /** The hosts that have asked for a pause past `now`, with the time at which it ends. */
  async pauses(now: number): Promise<Map<string, number>> {
    await this.db.change("none", sql`DELETE FROM pauses WHERE until <= ${now}`);
    const rows = await this.db.all<{ host: string; until: number }>(sql`SELECT * FROM pauses`);
    return new Map(rows.map(({ host, until }) => [host, until]));
  }

  pause(host: string, until: number): Promise<void> {
    return this.db.transact("none", () => insertRows("pauses", [{ host, until: Math.ceil(until) }], "host"));
  }
}
