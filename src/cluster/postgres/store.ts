import { ItsyError } from "../../base/errors.ts";
import { longestPauseMs } from "../../store/crew.ts";
import { checkContents, INVARIANTS, type StoredContent } from "../../store/damage.ts";
import type { Store } from "../../store/store.ts";
import { PostgresCaptureStore } from "./capture-store.ts";
import { PostgresCrawlStore } from "./crawl-store.ts";
import type { Database } from "./database.ts";
import { LEASE_MS, Lease } from "./lease.ts";
import { PostgresPageStore } from "./page-store.ts";
import { PostgresReportStore } from "./report-store.ts";
import { PostgresSourceStore } from "./source-store.ts";
import { raw, sql } from "./sql.ts";

const OWN_INVARIANTS = {
  "count of pages is wrong": "counters WHERE pages != (SELECT count(*) FROM searchable)",
};

/** Everything but the index, in the schema `itsy` of one database. */
export class PostgresStore implements Store {
  readonly sources: PostgresSourceStore;
  readonly crawl: PostgresCrawlStore;
  readonly pages: PostgresPageStore;
  readonly captures: PostgresCaptureStore;
  readonly reports: PostgresReportStore;
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
    this.sources = new PostgresSourceStore(db);
    this.crawl = new PostgresCrawlStore(db);
    this.pages = new PostgresPageStore(db);
    this.captures = new PostgresCaptureStore(db);
    this.reports = new PostgresReportStore(db);
  }

  /** It takes the crew's turn, for which a crawl that starts meanwhile waits. */
  async lock(): Promise<() => Promise<void>> {
    const lease = await Lease.take(this.#db.address);
    try {
      lease.lengthMs += longestPauseMs(await this.pages.count());
      const isTaken = await this.#db.get(sql`UPDATE agenda SET turn = ${lease.id}
        WHERE turn IS NULL AND NOT EXISTS (SELECT FROM workers WHERE sources IS NOT NULL) RETURNING 1`);
      if (isTaken) return () => lease.end();
      throw new ItsyError(
        "busy",
        `a crawl is running on ${this.#db.address.label}; wait for it to end, or ${LEASE_MS / 1000} seconds if it was killed`,
      );
    } catch (error) {
      await lease.end();
      throw error;
    }
  }

  isLocked(): Promise<boolean> {
    return this.#db.value(sql`SELECT EXISTS (SELECT FROM workers WHERE expires_at > now())`);
  }

  /** Every commit has waited for the disk already. */
  async sync(): Promise<void> {}

  async check(): Promise<string[]> {
    const problems: string[] = [];
    for (const [what, rows] of Object.entries({ ...INVARIANTS, ...OWN_INVARIANTS })) {
      const count = await this.#db.value<number>(sql`SELECT count(*) FROM ${raw(rows)}`);
      if (count > 0) problems.push(`${count} ${what}`);
    }
    const contents = this.#db.batches<StoredContent & { key: number }>(
      0,
      (after) => sql`
      SELECT urls.id AS key, url, document, document_hash AS "documentHash", body, body_hash AS "bodyHash", texts
      FROM urls JOIN versions ON versions.id = urls.version LEFT JOIN links USING (version)
        LEFT JOIN documents USING (version) LEFT JOIN bodies USING (version)
      WHERE urls.id > ${after} ORDER BY 1`,
    );
    return [...problems, ...(await checkContents(contents))];
  }

  close(): Promise<void> {
    return this.#db.close();
  }
}
