import type { Links } from "../../extract/links.ts";
import { hostnameOf } from "../../url/parts.ts";
import { Commit } from "../commit.ts";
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
} from "../crawl.ts";
import { HELD } from "../ledger.ts";
import { decodeTargets } from "../link-targets.ts";
import { type Staged, type StagedPage, stagedCountsSql, stagedPagesSql } from "../staged.ts";
import type { Connection } from "./connection.ts";
import { SqliteLedger } from "./ledger.ts";
import { discardStaged, finish, publishAdditions, takeBack } from "./refresh.ts";
import type { Rows } from "./rows.ts";
import { sweep } from "./sweep.ts";
import { blocklistOf } from "./visibility.ts";

interface EntryRow extends Omit<StoredEntry, "role" | "held"> {
  key: number;
  role: number;
  held: number;
}

type KnownRow = Pick<Known, "checkedAt"> &
  Omit<NonNullable<Known["miss"]>, "kind"> &
  Omit<NonNullable<Known["version"]>, "headers"> & {
    miss: "skipped" | "failed" | null;
    barren: number;
    headers: string | null;
  };

type FileRow = Omit<FileEntry, "held" | "isLost"> & { held: number; isLost: number };

const ENTRY_COLUMNS = "entries.url AS key, source, urls.url, role, depth, barren_run AS barrenRun, held, refusal";

function toEntry({ source, url, role, depth, barrenRun, held, refusal }: EntryRow): StoredEntry {
  return { source, url, role: ROLES[role], depth, barrenRun, held: held > 0, refusal };
}

export class SqliteCrawlStore implements CrawlStore {
  readonly #connection: Connection;
  readonly #rows: Rows;

  constructor(connection: Connection, rows: Rows) {
    this.#connection = connection;
    this.#rows = rows;
    connection.db.function("hostname_of", { deterministic: true }, (url) => hostnameOf(String(url)));
  }

  async begin(source: number): Promise<void> {
    const c = this.#connection;
    c.write(() => {
      c.run("DELETE FROM entries WHERE source = ? AND held = 0", source);
      c.run("UPDATE sources SET is_refreshing = EXISTS (SELECT 1 FROM entries WHERE source = id) WHERE id = ?", source);
      c.run(
        `UPDATE entries SET held = ${HELD}, refusal = NULL, detail = NULL, priority = depth * 4,
           queued_on = (SELECT hostname_of(urls.url) FROM urls WHERE id = entries.url)
         WHERE source = ?`,
        source,
      );
    });
  }

  async counts(source: number): Promise<{ held: number; queued: number }> {
    const c = this.#connection;
    const sql =
      "SELECT count(*) FILTER (WHERE held > 0) AS held, count(queued_on) AS queued FROM entries WHERE source = ?";
    return c.read(() => c.all<{ held: number; queued: number }>(sql, source)[0]);
  }

  async lanes(source: number): Promise<Lane[]> {
    const c = this.#connection;
    const sql = `SELECT source, queued_on AS host, min(priority) AS priority FROM entries INDEXED BY entries_queue
                 WHERE source = ? AND queued_on IS NOT NULL GROUP BY queued_on`;
    return c.read(() => c.all<Lane>(sql, source));
  }

  async tasks({ source, host }: Lane, limit: number): Promise<Task[]> {
    const c = this.#connection;
    const sql = `SELECT ${ENTRY_COLUMNS} FROM entries INDEXED BY entries_queue JOIN urls ON id = entries.url
                 WHERE source = ? AND queued_on = ? ORDER BY priority, entries.url LIMIT ?`;
    return c.glance(() => c.all<EntryRow>(sql, source, host, limit)).map(toEntry);
  }

  async known(url: string): Promise<Known | null> {
    const c = this.#connection;
    const sql = `SELECT u.checked_at AS checkedAt, u.miss, u.reason, u.detail, u.status, target.url AS redirect, u.barren,
                   kind, headers, body_hash AS bodyHash, recipe_hash AS recipeHash, text_hash AS textHash, wall,
                   fetched_at AS fetchedAt
                 FROM urls u LEFT JOIN urls target ON target.id = u.redirect LEFT JOIN versions ON versions.id = u.version
                 WHERE u.url = ? AND coalesce(u.checked_at, u.version) IS NOT NULL`;
    const row = c.glance(() => c.get<KnownRow>(sql, url));
    if (!row) return null;
    const { checkedAt, miss, reason, detail, status, redirect, barren, headers, ...version } = row;
    return {
      checkedAt,
      barren: barren === 1,
      miss: miss && { kind: miss, reason, detail, status, redirect },
      version: headers === null ? null : { ...version, headers: JSON.parse(headers) },
    };
  }

  async storedLinks(url: string): Promise<Links> {
    const c = this.#connection;
    return c.read(() => {
      const bytes = c.value<Uint8Array>("SELECT targets FROM urls JOIN links USING (version) WHERE url = ?", url);
      const { targets, flags } = decodeTargets(bytes ?? new Uint8Array());
      return { urls: this.#rows.urlsOf(targets), flags };
    });
  }

  async commit(visits: readonly Visit[], offers: readonly Offer[], { final } = { final: false }): Promise<Receipt> {
    const c = this.#connection;
    return this.#rows.write(() => {
      // Read here, so that a page which was in flight when it was blocked never shows.
      const refreshing = [...new Set(visits.map(({ entry }) => entry.source))].filter((source) =>
        c.value("SELECT is_refreshing FROM sources WHERE id = ?", source),
      );
      const rules = { blocklist: blocklistOf(c), refreshing, isFinal: final };
      return new Commit(new SqliteLedger(c, this.#rows), rules).apply(visits, offers);
    });
  }

  async *entries(source: number): AsyncGenerator<StoredEntry[]> {
    const sql = `SELECT ${ENTRY_COLUMNS} FROM entries JOIN urls ON id = entries.url WHERE source = ? AND entries.url > ? ORDER BY entries.url`;
    for await (const rows of this.#connection.batches<EntryRow>(sql, 0, source)) yield rows.map(toEntry);
  }

  async release(source: number, refusals: readonly { url: string; refusal: Cause }[]): Promise<number> {
    const sql = "UPDATE entries SET held = 0, queued_on = NULL, refusal = ?, detail = ? WHERE source = ? AND url = ?";
    return this.#rows.write(() => {
      const ids = refusals.map(({ url }) => this.#rows.idOf(url));
      for (const [i, { refusal }] of refusals.entries())
        this.#connection.run(sql, refusal.reason, refusal.detail, source, ids[i]);
      return this.#rows.dropUnheld(ids);
    });
  }

  async retireSeeds(source: number, current: readonly string[]): Promise<string[]> {
    const c = this.#connection;
    const sql = `UPDATE entries SET role = ${ROLES.indexOf("page")}
                 WHERE source = ? AND role = ${ROLES.indexOf("seed")}
                   AND url NOT IN (SELECT urls.id FROM json_each(?) JOIN urls ON urls.url = value)
                 RETURNING url`;
    return c.write(() => this.#rows.urlsOf(c.column<number>(sql, source, JSON.stringify(current))));
  }

  async heldBeyond(source: number, count: number): Promise<string[]> {
    const c = this.#connection;
    const sql = `SELECT urls.url FROM entries JOIN urls ON id = entries.url WHERE source = ? AND held > 0
                 ORDER BY depth, id LIMIT -1 OFFSET ?`;
    return c.read(() => c.column<string>(sql, source, count));
  }

  async loseUnvisited(source: number): Promise<void> {
    const c = this.#connection;
    c.write(() => {
      // A page that another source holds too is only let go, as it is not known to be gone for that one.
      const unvisited = "source = @source AND queued_on IS NOT NULL";
      const shared =
        "EXISTS (SELECT 1 FROM entries other WHERE other.url = entries.url AND other.held > 0 AND other.source != @source)";
      c.run(`DELETE FROM entries WHERE ${unvisited} AND ${shared}`, { source });
      c.run(`UPDATE pages SET doomed = 1 WHERE id IN (SELECT url FROM entries WHERE ${unvisited})`, { source });
    });
  }

  async files(source: number, prefix: string): Promise<FileEntry[]> {
    const c = this.#connection;
    const sql = `SELECT urls.url, path, stamp, held, iif(refusal IS NULL, NULL, entries.detail) AS refusal,
                   queued_on IS NOT NULL AS isLost
                 FROM entries JOIN urls ON id = entries.url
                 WHERE source = @source AND substr(path, 1, length(@prefix)) = @prefix`;
    const rows = c.read(() => c.all<FileRow>(sql, { source, prefix }));
    return rows.map((row) => ({ ...row, held: row.held > 0, isLost: row.isLost === 1 }));
  }

  async lose(source: number, urls: readonly string[]): Promise<void> {
    const c = this.#connection;
    if (urls.length === 0) return;
    const lost = "source = ? AND url IN (SELECT urls.id FROM json_each(?) JOIN urls ON urls.url = value)";
    c.write(() => {
      c.run(`DELETE FROM entries WHERE held = 0 AND ${lost}`, source, JSON.stringify(urls));
      c.run(`UPDATE entries SET queued_on = '' WHERE ${lost}`, source, JSON.stringify(urls));
    });
    await this.loseUnvisited(source);
  }

  async staged(source: number): Promise<Staged> {
    const c = this.#connection;
    return c.read(() => ({
      ...c.all<Omit<Staged, "pages">>(stagedCountsSql("@source"), { source })[0],
      pages: c.all<StagedPage>(stagedPagesSql("@source"), { source }),
    }));
  }

  async publishAdditions(source: number): Promise<void> {
    this.#rows.write(() => publishAdditions(this.#connection, this.#rows, source));
  }

  async keep(pages: readonly { url: string; detail: string }[]): Promise<void> {
    const c = this.#connection;
    this.#rows.write(() => {
      for (const { url, detail } of pages) {
        const id = this.#rows.idOf(url);
        discardStaged(c, this.#rows, id);
        c.run("UPDATE urls SET miss = 'failed', reason = 'wall', detail = ? WHERE id = ?", detail, id);
      }
    });
  }

  async takeBack(source: number): Promise<void> {
    this.#rows.write(() => takeBack(this.#connection, this.#rows, source));
  }

  async finish(source: number): Promise<number> {
    return this.#rows.write(() => finish(this.#connection, this.#rows, source));
  }

  async sweep(): Promise<void> {
    this.#rows.write(() => sweep(this.#connection, this.#rows));
  }

  async pauses(now: number): Promise<Map<string, number>> {
    const c = this.#connection;
    return c.write(() => {
      c.run("DELETE FROM pauses WHERE until <= ?", now);
      return new Map(
        c.all<{ host: string; until: number }>("SELECT * FROM pauses").map(({ host, until }) => [host, until]),
      );
    });
  }

  async pause(host: string, until: number): Promise<void> {
    this.#connection.write(() => this.#connection.run("REPLACE INTO pauses VALUES (?, ?)", host, Math.ceil(until)));
  }
}
