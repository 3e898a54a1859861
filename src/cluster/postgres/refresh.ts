// The end of a source's crawl: its changes are weighed, and then kept or taken back.
import type { Wall } from "../../extract/walls.ts";
import type { Damage } from "../../store/crawl.ts";
import { HELD, NEWLY_HELD } from "../../store/ledger.ts";
import { dropContent, dropUnheld, noteChanges, noteForIndex } from "./rows.ts";
import type { Queries, Session } from "./session.ts";
import { sql } from "./sql.ts";

const HELD_PAGES = sql`entries JOIN pages ON pages.id = entries.url JOIN urls ON urls.id = entries.url`;

export async function loseUnvisited(session: Session, source: number): Promise<void> {
  const unvisited = sql`source = ${source} AND queued_on IS NOT NULL`;
  // A page that another source holds too is only let go, as it is not known to be gone for that one.
  const shared = await session.column<number>(sql`
    DELETE FROM entries WHERE ${unvisited}
      AND EXISTS (SELECT FROM entries other WHERE other.url = entries.url AND other.held > 0 AND other.source != ${source})
    RETURNING url`);
  await noteForIndex(session, shared);
  await session.run(sql`UPDATE pages SET doomed = true WHERE id IN (SELECT url FROM entries WHERE ${unvisited})`);
}

export function spareRedirected(
  session: Session,
  source: number,
  walls: readonly Wall[],
  isWalled: boolean,
): Promise<void> {
  return session.run(sql`
    WITH spared AS (
      UPDATE pages SET doomed = false WHERE id IN (
        SELECT pages.id FROM ${HELD_PAGES} JOIN urls target ON target.id = urls.redirect
          LEFT JOIN versions ON versions.id = target.version
        WHERE source = ${source} AND held = ${HELD} AND doomed AND (${isWalled} OR wall = ANY(${walls})))
      RETURNING id)
    UPDATE urls SET miss = 'failed', reason = 'wall' WHERE id IN (SELECT id FROM spared)`);
}

export async function damageOf(queries: Queries, source: number): Promise<Damage> {
  // Pages that were alike all along, and have changed together, have lost nothing.
  const alike = sql`
    SELECT count(*) FROM ${HELD_PAGES} JOIN versions new ON new.id = version JOIN versions old ON old.id = previous_version
    WHERE source = ${source} AND held = ${HELD}
    GROUP BY coalesce(new.wall, new.text_hash)
    HAVING count(DISTINCT coalesce(old.wall, old.text_hash)) > 1 OR bool_or(old.wall IS NULL AND new.wall IS NOT NULL)
      OR (count(DISTINCT old.document_hash) > 1 AND count(DISTINCT new.document_hash) = 1)
    ORDER BY 1 DESC LIMIT 1`;
  const [damage] = await queries.all<Damage>(sql`
    SELECT count(*) AS "heldBefore", count(*) FILTER (WHERE doomed) AS removed,
      count(*) FILTER (WHERE reason = 'wall' OR status IN (401, 403)) AS locked, coalesce((${alike}), 0) AS "madeAlike"
    FROM ${HELD_PAGES} WHERE source = ${source} AND held = ${HELD}`);
  return damage;
}

async function touchedPages(session: Session, source: number): Promise<{ doomed: number[]; changed: number[] }> {
  const rows = await session.all<{ id: number; doomed: boolean; changed: boolean }>(sql`
    SELECT id, doomed, previous_version IS NOT NULL AS changed FROM entries JOIN pages ON id = url
    WHERE source = ${source} AND held > 0 AND (doomed OR previous_version IS NOT NULL)`);
  const where = (column: "doomed" | "changed"): number[] => rows.filter((row) => row[column]).map(({ id }) => id);
  return { doomed: where("doomed"), changed: where("changed") };
}

export async function takeBack(session: Session, source: number): Promise<void> {
  const { doomed, changed } = await touchedPages(session, source);
  const all = [...doomed, ...changed];
  await session.run(sql`DELETE FROM versions WHERE id IN (SELECT version FROM urls WHERE id = ANY(${changed}))`);
  // The next crawl must ask again, whatever --max-age says.
  await session.run(sql`UPDATE urls SET checked_at = NULL, version = coalesce(previous_version, version)
    FROM pages WHERE pages.id = urls.id AND urls.id = ANY(${all})`);
  await session.run(sql`UPDATE pages SET doomed = false, previous_version = NULL,
    template = CASE WHEN previous_version IS NULL THEN template ELSE '' END WHERE id = ANY(${all})`);
  await session.run(sql`UPDATE entries SET stamp = NULL WHERE url = ANY(${all}) AND held > 0`);
  await noteChanges(session, changed);
  const found = await session.column<number>(sql`
    UPDATE entries SET held = 0, refusal = 'taken-back', detail = 'the refresh that found it was taken back'
    WHERE source = ${source} AND held = ${NEWLY_HELD} RETURNING url`);
  await dropUnheld(session, found);
  await emptyQueue(session, source);
}

export async function finish(session: Session, source: number): Promise<number> {
  const { doomed, changed } = await touchedPages(session, source);
  const removed = await dropContent(session, doomed);
  await session.run(
    sql`DELETE FROM versions WHERE id IN (SELECT previous_version FROM pages WHERE id = ANY(${changed}))`,
  );
  await session.run(sql`UPDATE pages SET previous_version = NULL WHERE id = ANY(${changed})`);
  await session.run(sql`UPDATE entries SET held = ${HELD} WHERE source = ${source} AND held = ${NEWLY_HELD}`);
  await emptyQueue(session, source);
  return removed;
}

async function emptyQueue(session: Session, source: number): Promise<void> {
  await session.run(sql`DELETE FROM entries WHERE source = ${source} AND queued_on IS NOT NULL AND held = 0`);
  await session.run(sql`UPDATE entries SET queued_on = NULL WHERE source = ${source} AND queued_on IS NOT NULL`);
}
