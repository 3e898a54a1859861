/** A statement, or a piece of one. Its values are always sent apart from its text. */
export class Sql {
  readonly #texts: readonly string[];
  readonly #values: readonly unknown[];

  constructor(texts: readonly string[], values: readonly unknown[]) {
    this.#texts = texts;
    this.#values = values;
  }

  /** Appends the values to `values`, and returns the text that refers to them. */
  render(values: unknown[]): string {
    const fill = (value: unknown): string =>
      value instanceof Sql ? value.render(values) : `$${values.push(storable(value))}`;
    return this.#texts.reduce((text, next, i) => text + fill(this.#values[i - 1]) + next);
  }
}

export function sql(texts: TemplateStringsArray, ...values: unknown[]): Sql {
  return new Sql(texts, values);
}

/** For text that is written in this program. */
export function raw(text: string): Sql {
  return new Sql([text], []);
}

export function joined(pieces: readonly Sql[]): Sql {
  return new Sql(["", ...pieces.slice(1).map(() => ", "), ""], pieces);
}

/** PostgreSQL's text cannot hold U+0000. */
function storable(value: unknown): unknown {
  if (typeof value === "string") return value.replaceAll("\0", "\ufffd");
  return Array.isArray(value) ? value.map(storable) : value;
}

export type Columns = Readonly<Record<string, "bigint" | "integer" | "float8" | "boolean" | "text" | "bytea">>;
export type RowOf<Table extends Columns> = { [Name in keyof Table]?: unknown };

/** Rows as a table to select from, so that one statement writes them all. It needs an alias. */
export function rowsOf<Table extends Columns>(columns: Table, rows: readonly RowOf<Table>[]): Sql {
  const [arrays, names, outputs]: [Sql[], string[], Sql[]] = [[], [], []];
  for (const [name, type] of Object.entries(columns)) {
    const values = rows.map((row) => row[name] ?? null);
    if (type !== "bytea") {
      arrays.push(sql`${values}::${raw(type)}[]`);
      names.push(name);
      outputs.push(raw(name));
      continue;
    }
    // An array of blobs would be sent in hexadecimal, and one blob is sent as it is.
    const blobs = values as (Uint8Array | null)[];
    const starts = [1];
    for (const blob of blobs.slice(0, -1)) starts.push(starts[starts.length - 1] + (blob?.length ?? 0));
    const all = Buffer.concat(blobs.filter((blob) => blob !== null));
    arrays.push(
      sql`${starts.slice(0, blobs.length)}::integer[]`,
      sql`${blobs.map((blob) => blob?.length ?? null)}::integer[]`,
    );
    names.push(`${name}_start`, `${name}_length`);
    outputs.push(sql`substr(${all}::bytea, ${raw(`${name}_start, ${name}_length) AS ${name}`)}`);
  }
  return sql`(SELECT ${joined(outputs)} FROM unnest(${joined(arrays)}) AS given (${raw(names.join())}))`;
}
