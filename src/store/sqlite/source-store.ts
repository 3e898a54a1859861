import type { Removal, Source, SourceStore } from "../sources.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";
import { sweep } from "./sweep.ts";
import { updateVisibility } from "./visibility.ts";

type SourceRow = Omit<Source, "options" | "isListing" | "isUnlisted"> & {
  options: string;
  isListing: number;
  isUnlisted: number;
};

export class SqliteSourceStore implements SourceStore {
  readonly #connection: Connection;
  readonly #rows: Rows;

  constructor(connection: Connection, rows: Rows) {
    this.#connection = connection;
    this.#rows = rows;
  }

  async list(): Promise<Source[]> {
    const c = this.#connection;
    const sql = `SELECT id, kind, seed, name, options, root, is_listing AS isListing, started_at AS startedAt,
                   finished_at AS finishedAt, error, is_unlisted AS isUnlisted FROM sources ORDER BY id`;
    return c
      .read(() => c.all<SourceRow>(sql))
      .map((row) => ({
        ...row,
        options: JSON.parse(row.options),
        isListing: row.isListing === 1,
        isUnlisted: row.isUnlisted === 1,
      }));
  }

  async save(source: Omit<Source, "id">): Promise<Source> {
    const c = this.#connection;
    const columns = "kind, seed, name, options, root, is_listing, started_at, finished_at, error";
    const values = "@kind, @seed, @name, @options, @root, @isListing, @startedAt, @finishedAt, @error";
    const row = { ...source, options: JSON.stringify(source.options), isListing: Number(source.isListing) };
    // An upsert would use up an id each time.
    const id = c.write(
      () =>
        c.value<number>(`UPDATE sources SET (${columns}) = (${values}) WHERE seed = @seed RETURNING id`, row) ??
        c.run(`INSERT INTO sources (${columns}) VALUES (${values})`, row).lastInsertRowid,
    );
    return { ...source, id: Number(id) };
  }

  async remove(id: number): Promise<number> {
    const c = this.#connection;
    return this.#rows.write(() => {
      const held = c.column<number>("SELECT url FROM entries WHERE source = ? AND held > 0", id);
      c.run("DELETE FROM entries WHERE source = ?", id);
      c.run("DELETE FROM sources WHERE id = ?", id);
      const removed = this.#rows.dropUnheld(held);
      sweep(c, this.#rows);
      updateVisibility(c, this.#rows);
      return removed;
    });
  }

  async setSeed(id: number, seed: string): Promise<void> {
    this.#connection.write(() => this.#connection.run("UPDATE sources SET seed = ? WHERE id = ?", seed, id));
  }

  async setUnlisted(id: number, isUnlisted: boolean): Promise<string[]> {
    const c = this.#connection;
    return c.write(() => {
      c.run("UPDATE sources SET is_unlisted = ? WHERE id = ?", Number(isUnlisted), id);
      return updateVisibility(c, this.#rows);
    });
  }

  async removals(): Promise<Removal[]> {
    return this.#connection.read(() => this.#connection.all("SELECT seed_hash AS seedHash, config FROM removals"));
  }

  async setRemoved({ seedHash, config }: Removal, isRemoved: boolean): Promise<void> {
    const c = this.#connection;
    c.write(() => {
      c.run("DELETE FROM removals WHERE seed_hash = ?", seedHash);
      if (isRemoved) c.run("INSERT INTO removals VALUES (?, ?)", seedHash, config);
    });
  }
}
