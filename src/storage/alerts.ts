import { sql } from "./sql.ts";
import { BaseSqlStore } from "./sql-database.ts";

/** The sources that the webhook was last told are failing. */
export class AlertStore extends BaseSqlStore {
  sources(): Promise<number[]> {
    return this.db.column(sql`SELECT source FROM alerts`);
  }

  async set(source: number, isFailing: boolean): Promise<void> {
    await this.db.change(
      "none",
      isFailing
        ? sql`INSERT INTO alerts SELECT id FROM sources WHERE id = ${source} ON CONFLICT DO NOTHING`
        : sql`DELETE FROM alerts WHERE source = ${source}`,
    );
  }
}
