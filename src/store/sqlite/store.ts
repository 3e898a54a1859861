import type { Store } from "../store.ts";
import { SqliteCaptureStore } from "./capture-store.ts";
import { Connection, IN_MEMORY } from "./connection.ts";
import { SqliteCrawlStore } from "./crawl-store.ts";
import { isLockedForCrawl, lockForCrawl } from "./lock.ts";
import { SqlitePageStore } from "./page-store.ts";
import { SqliteReportStore } from "./report-store.ts";
import { Rows } from "./rows.ts";
import { SegmentStore } from "./segment-store.ts";
import { SqliteSourceStore } from "./source-store.ts";

/** Everything in one SQLite file, the index's segments included. */
export class SqliteStore implements Store {
  readonly connection: Connection;
  readonly sources: SqliteSourceStore;
  readonly crawl: SqliteCrawlStore;
  readonly pages: SqlitePageStore;
  readonly captures: SqliteCaptureStore;
  readonly reports: SqliteReportStore;
  readonly segments: SegmentStore;

  constructor(path: string) {
    const connection = new Connection(path);
    const rows = new Rows(connection);
    this.connection = connection;
    this.sources = new SqliteSourceStore(connection, rows);
    this.crawl = new SqliteCrawlStore(connection, rows);
    this.pages = new SqlitePageStore(connection, rows);
    this.captures = new SqliteCaptureStore(connection);
    this.reports = new SqliteReportStore(connection);
    this.segments = new SegmentStore(connection, rows);
  }

  async lock(): Promise<() => void> {
    const { path, isReadOnly } = this.connection;
    // Neither can harm another process's crawl.
    return path === IN_MEMORY || isReadOnly ? () => {} : lockForCrawl(path);
  }

  async isLocked(): Promise<boolean> {
    return this.connection.path !== IN_MEMORY && isLockedForCrawl(this.connection.path);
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

  async check(): Promise<string[]> {
    return (await import("./check.ts")).checkFile(this.connection);
  }

  async close(): Promise<void> {
    this.connection.close();
  }
}
