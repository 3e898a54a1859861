import { contentHash } from "../document/content-hash.ts";
import type { Curation } from "../search/curations.ts";
import { sql } from "./sql.ts";
import { BaseSqlStore, selectColumn } from "./sql-database.ts";
import { insertRows } from "./tables.ts";

const NONE: readonly Curation[] = [];

/** The synonyms, pins and boosts that were added in the admin. Every search asks for them, so they are one row. */
export class CurationStore extends BaseSqlStore {
  #known = { hash: "", curations: NONE };

  /** The oldest first. It is the same array for as long as they are the same. */
  async list(): Promise<readonly Curation[]> {
    const known = this.#known;
    const row = await this.db.get<{ hash: string; list: string | null }>(
      sql`SELECT hash, CASE WHEN hash <> ${known.hash} THEN list END AS list FROM curations`,
    );
    if (!row) return NONE;
    if (row.list === null) return known.curations;
    this.#known = { hash: row.hash, curations: JSON.parse(row.list) };
    return this.#known.curations;
  }

  /** Replaces the list with what `edit` makes of it. No other write comes between. */
  update(edit: (curations: readonly Curation[]) => readonly Curation[]): Promise<void> {
    return this.db.transact("exclusive", function* () {
      const [before = "[]"] = yield* selectColumn<string>(sql`SELECT list FROM curations`);
      const list = JSON.stringify(edit(JSON.parse(before)));
      yield* insertRows("curations", [{ id: 1, hash: contentHash(list), list }], "id");
    });
  }
}
