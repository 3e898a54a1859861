import { postgresOnly, raw, type Sql } from "./sql.ts";

/**
 * Holds the sessions and tokens, which every server of one database shares. It is apart from the pages, so that restoring
 * a backup brings back none that has ended.
 */
export interface SessionDatabase {
  all<Row>(statement: Sql): Promise<Row[]>;
  close(): Promise<unknown>;
}

// A table that PostgreSQL restores from a dump has a new oid. So a row names its table's, and counts only in that table.

/** Goes after the last value of an inserted row. */
export function madeIn(table: string): Sql {
  return postgresOnly(raw(`, '${table}'::regclass`));
}

/** Goes after a condition. */
export const AND_NOT_RESTORED: Sql = postgresOnly(raw("AND made_in = tableoid"));
