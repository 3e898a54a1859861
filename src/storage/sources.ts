import { updateVisibility } from "./blocks.ts";
import { rebuildQueues } from "./host-queues.ts";
import { deleteOrphans, dropUnheld } from "./page-rows.ts";
import { sql } from "./sql.ts";
import { BaseSqlStore, selectColumn } from "./sql-database.ts";
import { urlKey } from "./url-index.ts";

/** A `folder` may be a single file. `program` holds what `put` has brought, and is never crawled. */
export type SourceKind = "web" | "folder" | "archive" | "records" | "program";

export interface Source {
  id: number;
  kind: SourceKind;
  /** The normalised URL, or the absolute path, by which it is known. */
  seed: string;
  name: string;
  /** The options that it remembers. The store does not look inside. */
  options: Record<string, unknown>;
  /** The URL of the folder that its scope is built around. Null until its seed has been read. */
  root: string | null;
  /** Whether its seed is a feed or a sitemap. */
  isListing: boolean;
  /** When its latest crawl began. */
  startedAt: number | null;
  /** Null while that crawl is unfinished. */
  finishedAt: number | null;
  /** Why that crawl failed. */
  error: string | null;
  /** Whether it has left the configuration file, which hides its pages. `save` does not change this. */
  isUnlisted?: boolean;
}

/** A source that was removed while a configuration file still listed it. Its seed may hold a token, and is not kept. */
interface RemovedSource {
  seedHash: string;
  config: string;
}

export class SourceStore extends BaseSqlStore {
  async list(): Promise<Source[]> {
    const rows = await this.db.all<Omit<Source, "options"> & { options: string }>(sql`
      SELECT id, kind, seed, name, options, root, is_listing AS "isListing", started_at AS "startedAt",
        finished_at AS "finishedAt", error, is_unlisted AS "isUnlisted" FROM sources ORDER BY id`);
    return rows.map((row) => ({
      ...row,
      options: JSON.parse(row.options),
      isListing: Boolean(row.isListing),
      isUnlisted: Boolean(row.isUnlisted),
    }));
  }

  /** Adds the source, or replaces the one with its seed. */
  save(source: Omit<Source, "id">): Promise<Source> {
    const { kind, seed, name, options, root, isListing, startedAt, finishedAt, error } = source;
    const columns = sql`kind, seed, name, options, root, is_listing, started_at, finished_at, error`;
    const values = sql`${kind}, ${seed}, ${name}, ${JSON.stringify(options)}, ${root}, ${isListing}, ${startedAt}, ${finishedAt}, ${error}`;
    const [key, set] = [urlKey(sql`seed`), sql`SET (${columns}) = (${values})`];
    return this.db.transact("none", function* () {
      // An upsert alone would use up an id each time.
      let ids = yield* selectColumn<number>(sql`UPDATE sources ${set} WHERE ${key} = ${urlKey(seed)} RETURNING id`);
      const insert = sql`INSERT INTO sources (${columns}) VALUES (${values}) ON CONFLICT (${key}) DO UPDATE ${set} RETURNING id`;
      if (ids.length === 0) ids = yield* selectColumn<number>(insert);
      return { ...source, id: ids[0] };
    });
  }

  /** Forgets a source. Returns how many pages went with it. */
  remove(id: number): Promise<number> {
    const { db } = this;
    return db.transact("exclusive", function* () {
      const held = yield* selectColumn<number>(sql`SELECT url FROM entries WHERE source = ${id} AND held > 0`);
      yield sql`DELETE FROM entries WHERE source = ${id}`;
      yield sql`DELETE FROM held_back WHERE source = ${id}`;
      yield* rebuildQueues(id);
      yield sql`DELETE FROM sources WHERE id = ${id}`;
      const removed = yield* dropUnheld(held);
      yield* deleteOrphans(db);
      yield* updateVisibility();
      return removed;
    });
  }

  async setError(id: number, error: string): Promise<void> {
    await this.db.change("none", sql`UPDATE sources SET error = ${error} WHERE id = ${id}`);
  }

  async setOptions(id: number, options: Source["options"]): Promise<void> {
    await this.db.change("none", sql`UPDATE sources SET options = ${JSON.stringify(options)} WHERE id = ${id}`);
  }

  async setSeed(id: number, seed: string): Promise<void> {
    await this.db.change("none", sql`UPDATE sources SET seed = ${seed} WHERE id = ${id}`);
  }

  /** Hides the pages that only unlisted sources hold, and brings back the others. Returns the URLs of both. */
  setUnlisted(id: number, isUnlisted: boolean): Promise<string[]> {
    return this.db.transact("exclusive", function* () {
      yield sql`UPDATE sources SET is_unlisted = ${isUnlisted} WHERE id = ${id}`;
      return yield* updateVisibility();
    });
  }

  removals(): Promise<RemovedSource[]> {
    return this.db.all(sql`SELECT seed_hash AS "seedHash", config FROM removals`);
  }

  setRemoved({ seedHash, config }: RemovedSource, isRemoved: boolean): Promise<void> {
    return this.db.transact("exclusive", function* () {
      yield sql`DELETE FROM removals WHERE seed_hash = ${seedHash}`;
      if (isRemoved) yield sql`INSERT INTO removals VALUES (${seedHash}, ${config})`;
    });
  }
}
