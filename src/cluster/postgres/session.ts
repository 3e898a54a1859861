import type pg from "pg";
import { PostgresFailure } from "./errors.ts";
import { type Sql, sql } from "./sql.ts";

const BATCH_ROWS = 500;

/** Something that runs statements. */
export abstract class Queries {
  abstract all<Row>(statement: Sql): Promise<Row[]>;

  async get<Row>(statement: Sql): Promise<Row | undefined> {
    return (await this.all<Row>(statement))[0];
  }

  /** The first column of each row. */
  async column<Value>(statement: Sql): Promise<Value[]> {
    return (await this.all<Record<string, Value>>(statement)).map((row) => Object.values(row)[0]);
  }

  /** The first column of a query that always gives a row. */
  async value<Value>(statement: Sql): Promise<Value> {
    return (await this.column<Value>(statement))[0];
  }

  async run(statement: Sql): Promise<void> {
    await this.all(statement);
  }

  /** All the rows of a query that is ordered by its column `key`, and is given the key to start after. */
  async *batches<Row extends { key: number | string }>(
    start: Row["key"],
    query: (after: Row["key"]) => Sql,
  ): AsyncGenerator<Row[]> {
    for (let after = start; ; ) {
      const rows = await this.all<Row>(sql`${query(after)} LIMIT ${BATCH_ROWS}`);
      if (rows.length === 0) return;
      after = rows[rows.length - 1].key;
      yield rows;
    }
  }
}

/** One connection, for as long as one piece of work has it. */
export class Session extends Queries {
  readonly #client: pg.Client;
  readonly #label: string;

  constructor(client: pg.Client, label: string) {
    super();
    this.#client = client;
    this.#label = label;
  }

  /** A statement with no values may be several, and gives the rows of the last. */
  async all<Row>(statement: Sql): Promise<Row[]> {
    const values: unknown[] = [];
    const text = statement.render(values);
    const results = await this.#client.query(text, values).catch((error) => {
      throw new PostgresFailure(error, this.#label);
    });
    return [results].flat().at(-1)?.rows ?? [];
  }
}
