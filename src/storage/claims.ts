import { sql } from "./sql.ts";
import { BaseSqlStore } from "./sql-database.ts";
import { databaseTime } from "./tables.ts";

/** Short leases on duties that any process may do, and only one should. */
export class ClaimStore extends BaseSqlStore {
  /** Runs `work` unless another process has the claim, and says whether it did. A claim ends by itself after `ms`. */
  async ifFree(duty: "refresh" | "webhook", ms: number, work: () => Promise<void>): Promise<boolean> {
    const [claim] = await this.db.change<{ until: number }>(
      "none",
      sql`INSERT INTO claims (duty, until) VALUES (${duty}, ${databaseTime()} + ${ms})
        ON CONFLICT (duty) DO UPDATE SET until = excluded.until WHERE claims.until < ${databaseTime()} RETURNING until`,
    );
    if (!claim) return false;
    const release = sql`DELETE FROM claims WHERE duty = ${duty} AND until = ${claim.until}`;
    await work().finally(() => this.db.change("none", release).catch(() => {}));
    return true;
  }
}
