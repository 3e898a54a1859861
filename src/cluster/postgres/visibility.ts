import { sumOf } from "../../base/collections.ts";
import {
  BLOCKED_TEXTS,
  type BlockedText,
  Blocklist,
  VISIBILITY,
  type VisibilityChange,
  type VisibilityRow,
  visibilityChanges,
} from "../../store/visibility.ts";
import { noteChanges } from "./rows.ts";
import type { Session } from "./session.ts";
import { raw, rowsOf, sql } from "./sql.ts";

/** The columns of a query that give a `Blocklist` its arguments. */
export const BLOCKLIST = sql`array(SELECT pattern FROM blocked_patterns) AS patterns,
  (SELECT coalesce(json_agg(texts), '[]') FROM (${raw(BLOCKED_TEXTS)}) AS texts) AS texts`;

export interface BlocklistRow {
  patterns: string[];
  texts: BlockedText[];
}

/** Returns the URLs of the pages that have become searchable, or no longer are. */
export async function updateVisibility(session: Session): Promise<string[]> {
  const [{ patterns, texts }] = await session.all<BlocklistRow>(sql`SELECT ${BLOCKLIST}`);
  const blocklist = new Blocklist(patterns, texts);
  const changes: VisibilityChange[] = [];
  const batches = session.batches<VisibilityRow>(
    0,
    (after) => sql`${raw(VISIBILITY)} WHERE pages.id > ${after} ORDER BY pages.id`,
  );
  for await (const rows of batches) changes.push(...visibilityChanges(rows, blocklist));
  await session.run(sql`UPDATE pages SET hidden = new.hidden
    FROM ${rowsOf({ id: "bigint", hidden: "text" }, changes)} AS new WHERE pages.id = new.id`);
  await noteChanges(
    session,
    changes.map(({ id }) => id),
    sumOf(changes, ({ growth }) => growth),
  );
  return changes.filter(({ growth }) => growth !== 0).map(({ url }) => url);
}
