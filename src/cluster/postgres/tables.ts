import type { Queries } from "./session.ts";
import { type Columns, type RowOf, raw, rowsOf, type Sql, sql } from "./sql.ts";

/** The tables that a single file has too, with the same columns. Each comes after those that it refers to. */
export const TABLES = {
  sources: {
    id: "integer",
    kind: "text",
    seed: "text",
    name: "text",
    options: "text",
    root: "text",
    is_listing: "boolean",
    started_at: "bigint",
    finished_at: "bigint",
    error: "text",
    is_refreshing: "boolean",
    is_unlisted: "boolean",
  },
  urls: {
    id: "bigint",
    url: "text",
    first_seen: "bigint",
    found_on: "bigint",
    listed_date: "bigint",
    checked_at: "bigint",
    miss: "text",
    reason: "text",
    detail: "text",
    status: "integer",
    redirect: "bigint",
    barren: "boolean",
    version: "bigint",
  },
  entries: {
    source: "integer",
    url: "bigint",
    role: "integer",
    depth: "integer",
    barren_run: "integer",
    queued_on: "text",
    priority: "integer",
    refusal: "text",
    detail: "text",
    held: "integer",
    path: "text",
    stamp: "text",
  },
  versions: {
    id: "bigint",
    kind: "text",
    fetched_at: "bigint",
    status: "integer",
    headers: "text",
    body_hash: "text",
    recipe_hash: "text",
    document_hash: "text",
    text_hash: "text",
    language: "text",
    wall: "text",
  },
  bodies: { version: "bigint", body: "bytea", rendered: "bytea" },
  documents: { version: "bigint", block_summaries: "bytea", document: "bytea" },
  links: { version: "bigint", targets: "bytea", texts: "bytea" },
  pages: {
    id: "bigint",
    previous_version: "bigint",
    doomed: "boolean",
    hidden: "text",
    rank: "float8",
    template: "bytea",
  },
  blocked_patterns: { pattern: "text" },
  blocked_texts: { pattern: "text", text_hash: "text", exact_hash: "text" },
  removals: { seed_hash: "text", config: "text" },
  pauses: { host: "text", until: "bigint" },
} as const satisfies Record<string, Columns>;

export type TableName = keyof typeof TABLES;
export type Row<Name extends TableName> = RowOf<(typeof TABLES)[Name]>;

/** With a `key`, a row replaces the one that has it. */
export async function insert<Name extends TableName>(
  queries: Queries,
  table: Name,
  rows: readonly Row<Name>[],
  key?: string,
): Promise<void> {
  if (rows.length === 0) return;
  const names = Object.keys(TABLES[table]);
  const replacing = `ON CONFLICT (${key}) DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join()}`;
  await queries.run(sql`INSERT INTO ${raw(`${table} (${names.join()})`)}
    SELECT * FROM ${rowsOf(TABLES[table], rows)} AS new ${raw(key ? replacing : "")}`);
}

/** Ids for rows that are still to be made. */
export async function newIds(queries: Queries, table: "urls" | "versions", count: number): Promise<number[]> {
  return count === 0 ? [] : queries.column(sql`SELECT nextval(${`${table}_id_seq`}) FROM generate_series(1, ${count})`);
}

/** The id of a URL, which is text or a piece of SQL. */
export function idOf(url: string | Sql): Sql {
  return sql`(SELECT known.id FROM urls known WHERE key_of(known.url) = key_of(${url}))`;
}

/** A query for the id of each URL, or null, in their order. */
export function idsOf(urls: readonly string[]): Sql {
  return sql`SELECT ${idOf(sql`wanted.url`)} FROM unnest(${urls}::text[]) WITH ORDINALITY AS wanted (url, place) ORDER BY place`;
}

/** Those that are gone are left out. */
export function urlsOf(queries: Queries, ids: readonly number[]): Promise<string[]> {
  return queries.column(sql`
    SELECT url FROM unnest(${ids}::bigint[]) WITH ORDINALITY AS wanted (id, place) JOIN urls USING (id) ORDER BY place`);
}

/** Milliseconds since 1970, by the database's clock. */
export const NOW = sql`(extract(epoch FROM clock_timestamp()) * 1000)::bigint`;
