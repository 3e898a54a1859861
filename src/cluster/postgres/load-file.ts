import { ItsyError } from "../../base/errors.ts";
import type { Database } from "./database.ts";
import { noteAllForIndex } from "./rows.ts";
import { raw, sql } from "./sql.ts";
import { insert, TABLES, type TableName } from "./tables.ts";

const BATCH = { rows: 5000, bytes: 16 * 2 ** 20 };

/** Fills an empty database with the rows of a single file, in one transaction. Ids stay as they are. */
export function loadFile(
  db: Database,
  rowsOf: (table: TableName) => Iterable<Record<string, unknown>>,
  signal: AbortSignal,
): Promise<void> {
  return db.write("alone", async (session) => {
    if (await session.get(sql`SELECT FROM sources UNION ALL SELECT FROM urls LIMIT 1`)) {
      throw new ItsyError(
        "input",
        `${db.address.label} has sources already, and was left alone; name an empty database, or run "itsy reindex" on that one if only its index is lacking`,
      );
    }
    for (const table of Object.keys(TABLES) as TableName[]) {
      for (const rows of inBatches(rowsOf(table))) {
        signal.throwIfAborted();
        await insert(session, table, rows);
      }
      await session.run(sql`ANALYZE ${raw(table)}`);
    }
    for (const table of ["sources", "urls", "versions"])
      await session.run(sql`SELECT setval(${`${table}_id_seq`}, max(id)) FROM ${raw(table)}`);
    await noteAllForIndex(session);
    await session.run(sql`UPDATE counters SET edition = edition + 1, pages = (SELECT count(*) FROM searchable)`);
  });
}

function* inBatches<Row extends object>(rows: Iterable<Row>): Generator<Row[]> {
  let batch: Row[] = [];
  let bytes = 0;
  for (const row of rows) {
    for (const value of Object.values(row)) bytes += value?.length ?? 0;
    if (batch.push(row) < BATCH.rows && bytes < BATCH.bytes) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  yield batch;
}
