import { GenerationalCache } from "../../base/generational-cache.ts";
import type { CommitHook } from "../crawl.ts";
import { deleteStaleItems, UNLISTED_ENTRIES } from "../host-queues.ts";
import { deleteOrphans, nextEdition, scanLinks } from "../page-rows.ts";
import { among, type Sql, sql } from "../sql.ts";
import { CACHED_URL_IDS, SqlDatabase, type Steps, selectColumn, type WriteLock } from "../sql-database.ts";
import { Store } from "../store.ts";
import { UNINDEXED_URLS } from "../url-index.ts";
import { URL_ROLES } from "../visits.ts";
import { BackgroundCheckpointer } from "./checkpointer.ts";
import { IN_MEMORY, SqliteConnection } from "./connection.ts";
import { isLockedForCrawl, lockForCrawl } from "./lock.ts";
import { SegmentStore } from "./segment-store.ts";

/** So much of a file may be free, as the next refresh needs some room. */
const MAX_FREE_SHARE = 0.1;
const RECLAIMED_PAGES_PER_COMMIT = 1000;

/** Runs the stores' SQL on one file. */
class SqliteDatabase extends SqlDatabase {
  readonly urlIds = new GenerationalCache<string, number>(CACHED_URL_IDS);
  readonly connection: SqliteConnection;
  #dataVersion: unknown;

  constructor(connection: SqliteConnection) {
    super();
    this.connection = connection;
  }

  async all<Row>(statement: Sql): Promise<Row[]> {
    return this.connection.readOne(() => this.connection.execute(statement) as Row[]);
  }

  async transact<Result>(_lock: WriteLock, steps: () => Steps<Result>): Promise<Result> {
    const { connection } = this;
    try {
      return connection.write(() => {
        const dataVersion = connection.value("SELECT data_version FROM pragma_data_version");
        // Another process has written, and may have deleted URLs.
        if (dataVersion !== this.#dataVersion) this.urlIds.clear();
        this.#dataVersion = dataVersion;
        return connection.perform(steps());
      });
    } catch (error) {
      this.urlIds.clear();
      throw error;
    }
  }

  readAndTidy<Result>(steps: () => Steps<Result>): Promise<Result> {
    return this.transact("none", steps);
  }
}

/** Everything in one SQLite file, the index's segments included. */
export class SqliteStore extends Store {
  readonly connection: SqliteConnection;
  readonly segments: SegmentStore;
  readonly #checkpointer: BackgroundCheckpointer;

  constructor(path: string) {
    const checkpointer = new BackgroundCheckpointer(path);
    const db = new SqliteDatabase(new SqliteConnection(path, checkpointer));
    super(db);
    this.#checkpointer = checkpointer;
    this.connection = db.connection;
    this.segments = new SegmentStore(db.connection);
  }

  async lock(): Promise<() => void> {
    const { path, isReadOnly } = this.connection;
    // A database in memory, or one that cannot be written, cannot harm another process's crawl.
    return path === IN_MEMORY || isReadOnly ? () => {} : lockForCrawl(path);
  }

  async isLocked(): Promise<boolean> {
    return this.connection.path !== IN_MEMORY && isLockedForCrawl(this.connection.path);
  }

  async stamp(): Promise<object> {
    return this.connection.readOne(() => this.segments.state());
  }

  async sync(): Promise<void> {
    const c = this.connection;
    const usual = c.db.pragma("synchronous", { simple: true });
    // A commit in this mode flushes the whole log, with all the commits before it.
    c.db.pragma("synchronous = FULL");
    try {
      c.write(() => c.setSetting("syncs", c.setting("syncs") + 1));
    } finally {
      c.db.pragma(`synchronous = ${usual}`);
    }
  }

  async reclaimSpace(signal: AbortSignal): Promise<void> {
    const c = this.connection;
    const pragma = (name: string): number => c.readOne(() => c.db.pragma(name, { simple: true }) as number);
    const free = pragma("freelist_count");
    // A file that was made without this mode only reuses its free pages.
    if (pragma("auto_vacuum") === 0 || free <= MAX_FREE_SHARE * pragma("page_count")) return;
    for (let left = free; left > 0 && !signal.aborted; left -= RECLAIMED_PAGES_PER_COMMIT) {
      c.write(() => c.db.exec(`PRAGMA incremental_vacuum(${RECLAIMED_PAGES_PER_COMMIT})`));
      await new Promise(setImmediate);
    }
  }

  protected override invariants(): Record<string, Sql> {
    return {
      ...super.invariants(),
      "URLs cannot be looked up": UNINDEXED_URLS,
      "queued URLs are in no queue": UNLISTED_ENTRIES,
    };
  }

  override async check(): Promise<string[]> {
    const faults = await this.db.column<string>(sql`PRAGMA integrity_check(10)`);
    return faults[0] === "ok" ? super.check() : faults.map((fault) => `SQLite reports: ${fault.replaceAll("\n", " ")}`);
  }

  /** Deletes what only removed pages have left behind: their URLs, unless a page links to them, and their hosts' names. */
  purgeRemoved(): Promise<void> {
    const { db } = this;
    return db.transact("exclusive", function* () {
      const unlinked = new Set(
        yield* selectColumn<number>(sql`
          SELECT id FROM urls WHERE version IS NULL AND id NOT IN (SELECT redirect FROM urls WHERE redirect IS NOT NULL)`),
      );
      yield* scanLinks((_, targets) => {
        for (const target of targets) unlinked.delete(target);
      });
      yield sql`DELETE FROM entries WHERE held = 0 AND queued_on IS NULL AND role = ${URL_ROLES.indexOf("page")}
        AND source IN (SELECT id FROM sources WHERE kind = 'web') AND url ${among([...unlinked])}`;
      yield* deleteOrphans(db);
      yield deleteStaleItems();
      // A crawl counts them again.
      yield sql`DELETE FROM domain_counts`;
      yield sql`DELETE FROM pauses WHERE NOT EXISTS (SELECT 1 FROM urls WHERE instr(url, host))`;
    });
  }

  async close(): Promise<void> {
    // Only the last connection to close deletes the WAL.
    await this.#checkpointer.stop();
    this.connection.close();
  }

  protected *onCommit(...[, hasChanges]: Parameters<CommitHook>): Steps {
    if (hasChanges) yield nextEdition();
  }
}
