import { among, sql } from "./sql.ts";
import { BaseSqlStore } from "./sql-database.ts";
import { insertRows } from "./tables.ts";

/** What a rejected refresh would do to one page, if it were accepted. */
export interface HeldBackPage {
  url: string;
  /** An `alike` page would get the same text as others. A `kept` one was refused, and stays as it is either way. */
  change: "removed" | "alike" | "kept" | "changed";
  detail: string;
}

/** The pages of each source's last refresh, if that was rejected. The refresh itself is rolled back. */
export class HeldBackStore extends BaseSqlStore {
  pages(source: number, { acceptedOnly = false } = {}): Promise<HeldBackPage[]> {
    return this.db.all(sql`SELECT url, change, detail FROM held_back
      WHERE source = ${source} AND (is_accepted OR ${!acceptedOnly}) ORDER BY url`);
  }

  sources(): Promise<number[]> {
    return this.db.column(sql`SELECT DISTINCT source FROM held_back`);
  }

  save(source: number, pages: readonly HeldBackPage[]): Promise<void> {
    const rows = pages.map((page) => ({ source, ...page, is_accepted: false }));
    return this.db.transact("none", function* () {
      yield sql`DELETE FROM held_back WHERE source = ${source}`;
      yield* insertRows("held_back", rows);
    });
  }

  async accept(source: number): Promise<void> {
    await this.db.change("none", sql`UPDATE held_back SET is_accepted = true WHERE source = ${source}`);
  }

  async clear(sources: readonly number[]): Promise<void> {
    const held = (await this.sources()).filter((source) => sources.includes(source));
    if (held.length > 0) await this.db.change("none", sql`DELETE FROM held_back WHERE source ${among(held)}`);
  }
}
