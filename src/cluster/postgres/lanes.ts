// The table `lanes` lists the queues that may have tasks, so that a worker finds a host without reading the entries.
import type { Lane } from "../../store/crawl.ts";
import type { Session } from "./session.ts";
import { rowsOf, type Sql, sql } from "./sql.ts";

/** A table of a source's queues, from its entries. */
export function queuesOf(source: number): Sql {
  return sql`(SELECT source, queued_on AS host, min(priority) AS priority FROM entries
    WHERE source = ${source} AND queued_on IS NOT NULL GROUP BY source, queued_on)`;
}

/** `lanes` is a table. A lane that is there already is locked too, which keeps it from being closed meanwhile. */
export async function addLanes(session: Session, lanes: Sql): Promise<void> {
  await session.run(sql`
    WITH given AS (SELECT host COLLATE "C" AS host, source, priority FROM ${lanes} AS lanes JOIN assignments USING (source)),
    added AS (
      INSERT INTO lanes SELECT * FROM given ORDER BY host, source
      ON CONFLICT (host, source) DO UPDATE SET priority = excluded.priority WHERE excluded.priority < lanes.priority)
    INSERT INTO hosts (host) SELECT DISTINCT host FROM given WHERE NOT EXISTS (SELECT FROM hosts WHERE hosts.host = given.host)
    ORDER BY host ON CONFLICT DO NOTHING`);
}

/** Deletes those of a worker's lanes that are empty. A commit that fills one later adds it again. */
export async function closeEmptyLanes(session: Session, worker: number, lanes: readonly Lane[]): Promise<void> {
  if (lanes.length === 0) return;
  const columns = { host: "text", source: "integer" } as const;
  const locked = await session.all<Lane>(sql`
    SELECT host, source FROM ${rowsOf(columns, lanes)} AS idle JOIN lanes USING (host, source)
      JOIN hosts USING (host) JOIN assignments USING (source)
    WHERE worker = ${worker} AND is_open FOR UPDATE OF lanes SKIP LOCKED`);
  // A statement of its own sees every commit that had locked one of them before.
  await session.run(sql`
    DELETE FROM lanes USING ${rowsOf(columns, locked)} AS idle WHERE lanes.host = idle.host AND lanes.source = idle.source
      AND NOT EXISTS (SELECT FROM entries WHERE entries.source = lanes.source AND queued_on = lanes.host)`);
}
