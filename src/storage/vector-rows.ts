// What both the writing and the searching of vectors need.

import type { VectorSpace } from "../search/meaning.ts";
import { byDialect, type Sql, sql } from "./sql.ts";
import { type Steps, selectColumn } from "./sql-database.ts";

export const IS_CURRENT = sql`chunked_pages.id = searchable.id AND chunked_pages.document_hash = versions.document_hash
  AND chunked_pages.template = searchable.template`;
/** The searchable pages whose chunks are those of their present text. */
export const CURRENT_PAGES = sql`searchable JOIN versions ON versions.id = version JOIN chunked_pages ON ${IS_CURRENT}`;

/** The mean direction that codes are taken from, once there is one. */
export function* storedCentre(): Steps<Float32Array | undefined> {
  const [bytes] = yield* selectColumn<Uint8Array | null>(sql`SELECT centre FROM embedding`);
  return bytes ? new Float32Array(Uint8Array.from(bytes).buffer) : undefined;
}

/** A test of the row of `embedding`. */
export function isSpace({ id }: VectorSpace): Sql {
  return sql`${byDialect(sql`space`, sql`space::json`)} ->> 'id' = ${id}`;
}
