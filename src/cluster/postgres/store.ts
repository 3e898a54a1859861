import { addTo } from "../../base/collections.ts";
import { ItsyError } from "../../base/errors.ts";
import type { CommitHook } from "../../storage/crawl.ts";
import { rowsOf, sql } from "../../storage/sql.ts";
import type { Steps } from "../../storage/sql-database.ts";
import { Store } from "../../storage/store.ts";
import { longestPauseMs } from "../coordination/protocol.ts";
import type { PostgresDatabase } from "./database.ts";
import { addHostQueues } from "./heartbeat.ts";
import { LEASE_MS, WorkerLease } from "./lease.ts";

/** Everything but the index, in the schema `itsy` of one database. */
export class PostgresStore extends Store {
  declare protected readonly db: PostgresDatabase;

  /** It takes the lead of the cluster, for which a crawl that starts meanwhile waits. */
  async lock(): Promise<() => Promise<void>> {
    const lease = await WorkerLease.take(this.db.address);
    try {
      lease.lengthMs += longestPauseMs(await this.pages.count());
      const isTaken = await this.db.get(sql`UPDATE agenda SET turn = ${lease.id}
        WHERE turn IS NULL AND NOT EXISTS (SELECT FROM workers WHERE sources IS NOT NULL) RETURNING 1`);
      if (isTaken) return () => lease.end();
      throw new ItsyError(
        "busy",
        `a crawl is running on ${this.db.address.label}; wait for it to end, or ${LEASE_MS / 1000} seconds if it was killed`,
      );
    } catch (error) {
      await lease.end();
      throw error;
    }
  }

  isLocked(): Promise<boolean> {
    return this.db.value(sql`SELECT EXISTS (SELECT FROM workers WHERE expires_at > now())`);
  }

  stamp(): Promise<string> {
    return this.db.value(sql`SELECT concat_ws(' ', edition, analysed, queued, readers_edition,
      (SELECT sum(hashtextextended(sources::text, 0)) FROM sources), (SELECT sum(hashtextextended(rules, 0)) FROM restrictions)) FROM counters`);
  }

  /** Every commit has waited for the disk already. */
  async sync(): Promise<void> {}

  /** PostgreSQL's autovacuum sees to that. */
  async reclaimSpace(): Promise<void> {}

  override async check(): Promise<string[]> {
    const isMiscounted = await this.db.get(sql`SELECT FROM counters WHERE pages != (SELECT count(*) FROM searchable)`);
    return [...(isMiscounted ? ["the count of pages is wrong"] : []), ...(await super.check())];
  }

  close(): Promise<void> {
    return this.db.close();
  }

  /** The rows that all workers write come last, so that they are locked for the least time. */
  protected *onCommit(...[visits, result, { editions, pages }]: Parameters<CommitHook>): Steps {
    if (result.hostQueues.length > 0)
      yield addHostQueues(rowsOf({ source: "integer", host: "text", priority: "integer" }, result.hostQueues));
    const gains = new Map<number, number>();
    for (const [i, { entry }] of visits.entries()) if (result.visits[i].newlyHeld) addTo(gains, entry.source);
    const rows = Array.from(gains, ([id, gain]) => ({ id, gain }));
    // The lock on the counters comes first, and so orders the locks on the assignments.
    yield sql`WITH counted AS (
        UPDATE counters SET edition = edition + ${editions}, pages = pages + ${pages}, queued = queued + ${result.queueGrowth} RETURNING 1)
      UPDATE assignments SET held = held + gain FROM counted, ${rowsOf({ id: "integer", gain: "integer" }, rows)} AS gained
      WHERE source = id`;
  }
}
