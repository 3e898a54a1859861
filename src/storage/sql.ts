// SQL that both SQLite and PostgreSQL run. Where the two differ, a fragment has a text for each.

/** Collects a statement's parameters while its text is written. */
export interface Rendering {
  dialect: "sqlite" | "postgres";
  values: unknown[];
  /** Set by `rowsOf` and `rowValues` for SQLite, which runs the statement once for each of these rows. */
  rows?: readonly Record<string, unknown>[];
}

/** A statement, or a piece of one. Its values are always sent apart from its text. */
export class Sql {
  readonly render: (into: Rendering) => string;

  constructor(render: (into: Rendering) => string) {
    this.render = render;
  }
}

/** A parameter that takes its value from a column of the current row of `Rendering.rows`. */
export class RowParameter {
  readonly column: string;

  constructor(column: string) {
    this.column = column;
  }
}

function renderValue(value: unknown, into: Rendering): string {
  if (value instanceof Sql) return value.render(into);
  const number = into.values.push(value);
  return into.dialect === "sqlite" ? "?" : `$${number}`;
}

export function sql(texts: TemplateStringsArray, ...values: unknown[]): Sql {
  return new Sql((into) => texts.reduce((text, next, i) => text + renderValue(values[i - 1], into) + next));
}

/** Text that is written in this program, and never comes from outside. */
export function raw(text: string): Sql {
  return new Sql(() => text);
}

export function byDialect(sqlite: Sql, postgres: Sql): Sql {
  return new Sql((into) => (into.dialect === "sqlite" ? sqlite : postgres).render(into));
}

/** It is empty in SQLite, which skips an empty statement. */
export function postgresOnly(statement: Sql): Sql {
  return byDialect(raw(""), statement);
}

/** It is empty in PostgreSQL, which skips an empty statement. */
export function sqliteOnly(statement: Sql): Sql {
  return byDialect(statement, raw(""));
}

/** The right side of a test for membership, as in `id ${among(ids)}`. */
export function among(values: readonly (number | string)[]): Sql {
  const inJson = new Sql((into) => `IN (SELECT value FROM json_each(${renderValue(JSON.stringify(values), into)}))`);
  return byDialect(inJson, sql`= ANY(${values})`);
}

export type ColumnTypes = Readonly<Record<string, "bigint" | "integer" | "float8" | "boolean" | "text" | "bytea">>;

/** For SQLite: these columns of a row, as parameters. The statement is run once for each row. */
export function rowValues(columns: readonly string[], rows: readonly object[]): Sql {
  return new Sql((into) => {
    into.rows = rows as Rendering["rows"];
    return columns.map((name) => renderValue(new RowParameter(name), into)).join();
  });
}

/** Rows as a table to select from, which needs an alias. A statement may have one such table. */
export function rowsOf(columns: ColumnTypes, rows: readonly object[]): Sql {
  return new Sql((into) => {
    const records = rows as readonly Record<string, unknown>[];
    if (into.dialect === "postgres") return unnestRows(columns, records, into);
    into.rows = records;
    return `(SELECT ${Object.keys(columns).map((name) => `${renderValue(new RowParameter(name), into)} AS ${name}`)})`;
  });
}

function unnestRows(columns: ColumnTypes, rows: readonly Record<string, unknown>[], into: Rendering): string {
  const [arrays, names, outputs]: string[][] = [[], [], []];
  const addArray = (name: string, type: string, values: unknown[]): void => {
    arrays.push(`${renderValue(values, into)}::${type}[]`);
    names.push(name);
  };
  for (const [name, type] of Object.entries(columns)) {
    const values = rows.map((row) => row[name] ?? null);
    if (type !== "bytea") {
      addArray(name, type, values);
      outputs.push(name);
      continue;
    }
    // An array of blobs would be sent in hexadecimal, so they are joined into one, which is sent as it is.
    const blobs = values as (Uint8Array | null)[];
    const lengths = blobs.map((blob) => blob?.length ?? null);
    let end = 1;
    const ends = lengths.map((length) => (end += length ?? 0));
    addArray(`${name}_end`, "integer", ends);
    addArray(`${name}_length`, "integer", lengths);
    const joined = renderValue(Buffer.concat(blobs.filter((blob) => blob !== null)), into);
    outputs.push(`substr(${joined}::bytea, ${name}_end - ${name}_length, ${name}_length) AS ${name}`);
  }
  return `(SELECT ${outputs} FROM unnest(${arrays}) AS given (${names}))`;
}
