// The steps, within a transaction, that keep a URL's rows in all tables in agreement.
import type { Session } from "./session.ts";
import { sql } from "./sql.ts";

const NEW_REVISION = sql`ON CONFLICT (key_of(url)) DO UPDATE SET revision = DEFAULT, claimed_until = NULL`;

/** Has the index look at these URLs again. */
export async function noteForIndex(session: Session, ids: readonly number[]): Promise<void> {
  if (ids.length > 0)
    await session.run(
      sql`INSERT INTO changes (url) SELECT url FROM urls WHERE id = ANY(${ids}) ORDER BY id ${NEW_REVISION}`,
    );
}

/** Tells the index, and the passes over all pages, that pages have come, gone or changed. `growth` is of the searchable. */
export async function noteChanges(session: Session, ids: readonly number[], growth = 0): Promise<void> {
  if (ids.length === 0) return;
  await noteForIndex(session, ids);
  await session.run(sql`UPDATE counters SET edition = edition + 1, pages = pages + ${growth}`);
}

export async function noteAllForIndex(session: Session, isForRebuild = false): Promise<void> {
  await session.run(sql`
    INSERT INTO changes (url, is_for_rebuild) SELECT url, ${isForRebuild} FROM searchable ORDER BY id
    ${NEW_REVISION}, is_for_rebuild = changes.is_for_rebuild OR excluded.is_for_rebuild`);
}

/** Deletes all that these URLs gave. Returns how many were pages. */
export async function dropContent(session: Session, ids: readonly number[]): Promise<number> {
  if (ids.length === 0) return 0;
  await session.run(sql`
    DELETE FROM versions WHERE id IN (
      SELECT version FROM urls WHERE id = ANY(${ids}) UNION ALL SELECT previous_version FROM pages WHERE id = ANY(${ids}))`);
  await session.run(sql`UPDATE urls SET version = NULL WHERE id = ANY(${ids}) AND version IS NOT NULL`);
  const pages = await session.all<{ id: number; hidden: string | null }>(
    sql`DELETE FROM pages WHERE id = ANY(${ids}) RETURNING id, hidden`,
  );
  const gone = pages.map(({ id }) => id);
  await session.run(sql`UPDATE entries SET held = 0, stamp = NULL WHERE url = ANY(${gone}) AND held > 0`);
  await noteChanges(session, gone, -pages.filter(({ hidden }) => hidden === null).length);
  return pages.length;
}

/** For URLs that a source has let go: drops the pages that no other holds. Returns how many. */
export async function dropUnheld(session: Session, ids: readonly number[]): Promise<number> {
  if (ids.length === 0) return 0;
  const held = new Set(await session.column<number>(sql`SELECT url FROM entries WHERE url = ANY(${ids}) AND held > 0`));
  // The index knows which sources hold each page.
  await noteForIndex(session, [...held]);
  return dropContent(
    session,
    ids.filter((id) => !held.has(id)),
  );
}
