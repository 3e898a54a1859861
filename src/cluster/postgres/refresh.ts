// The end of a source's crawl: what it has staged is published or discarded.
import { HELD, NEWLY_HELD } from "../../store/ledger.ts";
import { dropContent, dropUnheld, noteChanges, noteForIndex } from "./rows.ts";
import type { Session } from "./session.ts";
import { sql } from "./sql.ts";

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

async function stagedPages(session: Session, source: number): Promise<{ doomed: number[]; changed: number[] }> {
  const rows = await session.all<{ id: number; doomed: boolean; changed: boolean }>(sql`
    SELECT id, doomed, previous_version IS NOT NULL AS changed FROM entries JOIN pages ON id = url
    WHERE source = ${source} AND held > 0 AND (doomed OR previous_version IS NOT NULL)`);
  const where = (column: "doomed" | "changed"): number[] => rows.filter((row) => row[column]).map(({ id }) => id);
  return { doomed: where("doomed"), changed: where("changed") };
}

/** Puts pages back as searches see them. The next crawl asks for them again, whatever --max-age says. */
export async function discardStaged(session: Session, ids: readonly number[]): Promise<void> {
  await session.run(sql`DELETE FROM versions WHERE id IN (
    SELECT version FROM urls JOIN pages USING (id) WHERE id = ANY(${ids}) AND previous_version IS NOT NULL)`);
  await session.run(sql`UPDATE urls SET checked_at = NULL, version = coalesce(previous_version, version)
    FROM pages WHERE pages.id = urls.id AND urls.id = ANY(${ids})`);
  await session.run(sql`UPDATE pages SET doomed = false, previous_version = NULL WHERE id = ANY(${ids})`);
  await session.run(sql`UPDATE entries SET stamp = NULL WHERE url = ANY(${ids}) AND held > 0`);
}

export async function publishAdditions(session: Session, source: number): Promise<void> {
  await session.run(sql`UPDATE sources SET is_refreshing = false WHERE id = ${source}`);
  const ids = await session.column<number>(sql`
    UPDATE pages SET hidden = NULL
    WHERE hidden = 'pending' AND id IN (SELECT url FROM entries WHERE source = ${source} AND held > 0) RETURNING id`);
  await noteChanges(session, ids, ids.length);
}

export async function takeBack(session: Session, source: number): Promise<void> {
  const { doomed, changed } = await stagedPages(session, source);
  await discardStaged(session, [...doomed, ...changed]);
  const found = await session.column<number>(sql`
    UPDATE entries SET held = 0, refusal = 'taken-back', detail = 'the refresh that found it was taken back'
    WHERE source = ${source} AND held = ${NEWLY_HELD} RETURNING url`);
  await dropUnheld(session, found);
  await emptyQueue(session, source);
}

export async function finish(session: Session, source: number): Promise<number> {
  const { doomed, changed } = await stagedPages(session, source);
  const removed = await dropContent(session, doomed);
  await session.run(
    sql`DELETE FROM versions WHERE id IN (SELECT previous_version FROM pages WHERE id = ANY(${changed}))`,
  );
  await session.run(sql`UPDATE pages SET previous_version = NULL, template = '' WHERE id = ANY(${changed})`);
  await noteChanges(session, changed);
  await publishAdditions(session, source);
  await session.run(sql`UPDATE entries SET held = ${HELD} WHERE source = ${source} AND held = ${NEWLY_HELD}`);
  await emptyQueue(session, source);
  return removed;
}

async function emptyQueue(session: Session, source: number): Promise<void> {
  await session.run(sql`DELETE FROM entries WHERE source = ${source} AND queued_on IS NOT NULL AND held = 0`);
  await session.run(sql`UPDATE entries SET queued_on = NULL WHERE source = ${source} AND queued_on IS NOT NULL`);
}
