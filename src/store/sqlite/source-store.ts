import type { Source, SourceStore } from "../sources.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";
import { sweep } from "./sweep.ts";

type SourceRow = Omit<Source, "options" | "isListing"> & { options: string; isListing: number };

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
                   finished_at AS finishedAt, error FROM sources ORDER BY id`;
    return c
      .read(() => c.all<SourceRow>(sql))
      .map((row) => ({ ...row, options: JSON.parse(row.options), isListing: row.isListing === 1 }));
  }

  async save(source: Omit<Source, "id">): Promise<Source> {
    const c = this.#connection;
    const sql = `REPLACE INTO sources VALUES ((SELECT id FROM sources WHERE seed = @seed),
                   @kind, @seed, @name, @options, @root, @isListing, @startedAt, @finishedAt, @error)`;
    const row = { ...source, options: JSON.stringify(source.options), isListing: Number(source.isListing) };
    return { ...source, id: Number(c.write(() => c.run(sql, row)).lastInsertRowid) };
  }

  async remove(id: number): Promise<number> {
    const c = this.#connection;
    return this.#rows.write(() => {
      const held = c.column<number>("SELECT url FROM entries WHERE source = ? AND held > 0", id);
      c.run("DELETE FROM entries WHERE source = ?", id);
      c.run("DELETE FROM sources WHERE id = ?", id);
      const removed = this.#rows.dropUnheld(held);
      sweep(c, this.#rows);
      return removed;
    });
  }
}
