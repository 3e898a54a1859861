import type { Removal, Source, SourceStore } from "../../store/sources.ts";
import type { Database } from "./database.ts";
import { dropUnheld } from "./rows.ts";
import { sql } from "./sql.ts";
import { sweep } from "./sweep.ts";
import { updateVisibility } from "./visibility.ts";

export class PostgresSourceStore implements SourceStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async list(): Promise<Source[]> {
    const rows = await this.#db.all<Omit<Source, "options"> & { options: string }>(sql`
      SELECT id, kind, seed, name, options, root, is_listing AS "isListing", started_at AS "startedAt",
        finished_at AS "finishedAt", error, is_unlisted AS "isUnlisted" FROM sources ORDER BY id`);
    return rows.map((row) => ({ ...row, options: JSON.parse(row.options) }));
  }

  async save(source: Omit<Source, "id">): Promise<Source> {
    const { kind, seed, name, options, root, isListing, startedAt, finishedAt, error } = source;
    const columns = sql`kind, seed, name, options, root, is_listing, started_at, finished_at, error`;
    const values = sql`${kind}, ${seed}, ${name}, ${JSON.stringify(options)}, ${root}, ${isListing}, ${startedAt}, ${finishedAt}, ${error}`;
    const [{ id }] = await this.#db.change<{ id: number }>(
      "apart",
      sql`
      INSERT INTO sources (${columns}) VALUES (${values})
      ON CONFLICT (key_of(seed)) DO UPDATE SET (${columns}) = (${values}) RETURNING id`,
    );
    return { ...source, id };
  }

  remove(id: number): Promise<number> {
    return this.#db.write("alone", async (session) => {
      const held = await session.column<number>(sql`SELECT url FROM entries WHERE source = ${id} AND held > 0`);
      await session.run(sql`DELETE FROM entries WHERE source = ${id}`);
      await session.run(sql`DELETE FROM sources WHERE id = ${id}`);
      const removed = await dropUnheld(session, held);
      await sweep(session);
      await updateVisibility(session);
      return removed;
    });
  }

  async setSeed(id: number, seed: string): Promise<void> {
    await this.#db.change("apart", sql`UPDATE sources SET seed = ${seed} WHERE id = ${id}`);
  }

  setUnlisted(id: number, isUnlisted: boolean): Promise<string[]> {
    return this.#db.write("alone", async (session) => {
      await session.run(sql`UPDATE sources SET is_unlisted = ${isUnlisted} WHERE id = ${id}`);
      return updateVisibility(session);
    });
  }

  removals(): Promise<Removal[]> {
    return this.#db.all(sql`SELECT seed_hash AS "seedHash", config FROM removals`);
  }

  setRemoved({ seedHash, config }: Removal, isRemoved: boolean): Promise<void> {
    return this.#db.write("alone", async (session) => {
      await session.run(sql`DELETE FROM removals WHERE seed_hash = ${seedHash}`);
      if (isRemoved) await session.run(sql`INSERT INTO removals VALUES (${seedHash}, ${config})`);
    });
  }
}
