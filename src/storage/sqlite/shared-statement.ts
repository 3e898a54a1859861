import type Database from "#sqlite";
import { type Rendering, RowParameter } from "../sql.ts";

/** A prepared statement of the SQL that a file shares with PostgreSQL. */
export class SharedStatement {
  readonly #statement: Database.Statement;
  /** Null if it returns no rows. */
  readonly #columns: string[] | null;
  readonly #blankRow: Record<string, unknown>;

  constructor(statement: Database.Statement) {
    // The driver makes arrays much sooner than it makes objects.
    this.#statement = statement.reader ? statement.raw() : statement;
    this.#columns = statement.reader ? statement.columns().map(({ name }) => name) : null;
    this.#blankRow = Object.fromEntries(this.#columns?.map((name) => [name, null]) ?? []);
  }

  /** Runs it once, or once for each of `rows`. Returns all the rows that it gave. */
  execute({ values, rows = [{}] }: Rendering): unknown[] {
    const bound = values.map(toBindable);
    const slots = values.flatMap((value, at) => (value instanceof RowParameter ? { at, column: value.column } : []));
    const found: unknown[] = [];
    for (const row of rows) {
      for (const { at, column } of slots) bound[at] = toBindable(row[column]);
      if (!this.#columns) this.#statement.run(...bound);
      else
        for (const cells of this.#statement.all(...bound)) found.push(this.#toRow(this.#columns, cells as unknown[]));
    }
    return found;
  }

  #toRow(columns: readonly string[], cells: readonly unknown[]): object {
    const row = { ...this.#blankRow };
    for (let i = 0; i < cells.length; i++) if (cells[i] !== null) row[columns[i]] = cells[i];
    return row;
  }
}

function toBindable(value: unknown): unknown {
  return typeof value === "boolean" ? Number(value) : value;
}
