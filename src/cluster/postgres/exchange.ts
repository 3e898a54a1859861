// What a worker tells the database several times a second, and hears back. The answer is a whole state and not a
// difference, so an exchange whose outcome is unknown can simply be repeated.
import type { Dispatch, HostPace, News } from "../../store/crew.ts";
import { closeEmptyLanes } from "./lanes.ts";
import { milliseconds } from "./lease.ts";
import type { Session } from "./session.ts";
import { rowsOf, type Sql, sql } from "./sql.ts";

const MAX_COUNTED_HOSTS = 4000;
/** A worker that has not been heard from for so long is left no share of the hosts. */
const SILENCE_MS = 4000;

/** Whether any lane is of a source that a living worker can crawl. */
export const HAS_WORK = sql`EXISTS (SELECT FROM lanes WHERE source IN (SELECT unnest(sources) FROM workers))`;

export async function exchange(
  session: Session,
  worker: number,
  sources: readonly number[],
  { errors, idleLanes, handedBack, claim, paces, silenced, wishes }: Dispatch,
): Promise<News> {
  for (const { source, error } of errors)
    await session.run(sql`UPDATE assignments SET error = ${error} WHERE source = ${source} AND error IS NULL`);
  await closeEmptyLanes(session, worker, idleLanes);
  await savePaces(session, worker, paces);
  if (silenced.length > 0) await silence(session, sql`asker = ${worker} AND host = ANY(${silenced})`);
  if (handedBack.length > 0)
    await session.run(sql`UPDATE hosts SET worker = NULL WHERE worker = ${worker} AND host = ANY(${handedBack})`);
  if (wishes.length > 0) await wish(session, worker, wishes);
  if (claim > 0) {
    await session.run(sql`
      UPDATE hosts SET worker = ${worker}, asker = coalesce(asker, ${worker}) WHERE host IN (
        SELECT host FROM ${freeLanes(sources)} ORDER BY priority LIMIT ${claim} FOR UPDATE OF hosts SKIP LOCKED)`);
  }
  await session.run(sql`
    UPDATE workers SET load = counted FROM (
      SELECT count(DISTINCT host) AS counted FROM hosts JOIN lanes USING (host)
      WHERE worker = ${worker} AND source = ANY(${sources})) AS own
    WHERE id = ${worker} AND load != counted`);
  return newsFor(session, worker, sources);
}

export async function savePaces(session: Session, worker: number, paces: readonly HostPace[]): Promise<void> {
  if (paces.length === 0) return;
  const rows = paces.map(({ host, gapMs, pausedMs }) => ({ host, gap: gapMs, paused: pausedMs }));
  await session.run(sql`UPDATE hosts SET gap_ms = gap, paused_until = clock_timestamp() + ${milliseconds(sql`paused`)}
    FROM ${rowsOf({ host: "text", gap: "float8", paused: "float8" }, rows)} AS paces
    WHERE hosts.host = paces.host AND asker = ${worker}`);
}

/** The right to ask goes straight to the worker that is waiting for it, so that none waits for ever. */
export function silence(session: Session, hosts: Sql): Promise<void> {
  return session.run(
    sql`UPDATE hosts SET asker = wanted_by, wanted_by = NULL, ended_at = clock_timestamp() WHERE ${hosts}`,
  );
}

function wish(session: Session, worker: number, hosts: readonly string[]): Promise<void> {
  return session.run(sql`
    INSERT INTO hosts (host, asker) SELECT host, ${worker} FROM unnest(${hosts}::text[]) AS host ORDER BY host
    ON CONFLICT (host) DO UPDATE SET asker = coalesce(hosts.asker, excluded.asker),
      wanted_by = CASE WHEN coalesce(hosts.asker, excluded.asker) = excluded.asker THEN nullif(hosts.wanted_by, excluded.asker)
        ELSE coalesce(hosts.wanted_by, excluded.asker) END`);
}

/** Until a source's seed has been read, only the seed's host is of use. */
function freeLanes(sources: readonly number[]): Sql {
  return sql`lanes JOIN assignments USING (source) JOIN hosts USING (host)
    WHERE worker IS NULL AND source = ANY(${sources}) AND (is_open OR host = seed_host)`;
}

async function newsFor(session: Session, worker: number, sources: readonly number[]): Promise<News> {
  const list = (rows: Sql): Sql => sql`(SELECT coalesce(json_agg(rows), '[]') FROM (${rows}) AS rows)`;
  const msSince = (time: Sql): Sql => sql`extract(epoch FROM clock_timestamp() - ${time}) * 1000`;
  const quietAt = sql`greatest(paused_until, ended_at + ${milliseconds(sql`gap_ms`)})`;
  const [news] = await session.all<News>(sql`
    SELECT pages, greatest(0, queued) AS queued,
      (SELECT is_recalled FROM workers WHERE id = ${worker}) OR NOT ${HAS_WORK} AS "isOver",
      array(SELECT source FROM assignments WHERE is_open) AS "openSources",
      array(SELECT source FROM assignments WHERE sets_cookie) AS "cookieSources",
      array(SELECT host FROM hosts WHERE worker = ${worker}) AS hosts,
      ${list(sql`SELECT source, host, priority FROM hosts JOIN lanes USING (host) WHERE worker = ${worker}`)} AS lanes,
      ${list(sql`
        SELECT host, coalesce(wanted_by != asker, false) AS "isWanted", ${msSince(sql`ended_at`)} AS "sinceMs",
          greatest(0, -${msSince(quietAt)}) AS "waitMs"
        FROM hosts WHERE asker = ${worker}`)} AS voices,
      ${list(sql`
        SELECT id = ${worker} AS "isOwn", load FROM workers
        WHERE id = ${worker} OR is_on_shift AND sources = ${sources} AND heard_at > now() - ${milliseconds(SILENCE_MS)}
        ORDER BY id`)} AS loads,
      (SELECT count(DISTINCT host) FROM (SELECT host FROM ${freeLanes(sources)} LIMIT ${MAX_COUNTED_HOSTS}) AS free) AS "freeHosts"
    FROM counters`);
  return news;
}
