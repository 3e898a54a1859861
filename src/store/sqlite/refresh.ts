// The end of a source's crawl: what it has staged is published or discarded.
import { HELD, NEWLY_HELD } from "../ledger.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";

function stagedPages(c: Connection, source: number): { id: number; previous: number | null; doomed: number }[] {
  return c.all(
    `SELECT id, previous_version AS previous, doomed FROM entries JOIN pages ON id = url
     WHERE source = ? AND held > 0 AND (doomed OR previous_version IS NOT NULL)`,
    source,
  );
}

/** Puts a page back as searches see it. The next crawl asks for it again, whatever --max-age says. */
export function discardStaged(c: Connection, rows: Rows, id: number): void {
  const previous = c.value<number | null>("SELECT previous_version FROM pages WHERE id = ?", id) ?? null;
  if (previous !== null) rows.deleteVersion(c.value<number>("SELECT version FROM urls WHERE id = ?", id) ?? null);
  c.run("UPDATE pages SET doomed = 0, previous_version = NULL WHERE id = ?", id);
  c.run("UPDATE urls SET checked_at = NULL, version = coalesce(?, version) WHERE id = ?", previous, id);
  c.run("UPDATE entries SET stamp = NULL WHERE url = ? AND held > 0", id);
}

export function takeBack(c: Connection, rows: Rows, source: number): void {
  for (const { id } of stagedPages(c, source)) discardStaged(c, rows, id);
  const refusal = "refusal = 'taken-back', detail = 'the refresh that found it was taken back'";
  rows.dropUnheld(
    c.column<number>(
      `UPDATE entries SET held = 0, ${refusal} WHERE source = ? AND held = ${NEWLY_HELD} RETURNING url`,
      source,
    ),
  );
  emptyQueue(c, source);
}

export function publishAdditions(c: Connection, rows: Rows, source: number): void {
  c.run("UPDATE sources SET is_refreshing = 0 WHERE id = ?", source);
  const sql = `UPDATE pages SET hidden = NULL
               WHERE hidden = 'pending' AND id IN (SELECT url FROM entries WHERE source = ? AND held > 0) RETURNING id`;
  for (const id of c.column<number>(sql, source)) rows.noteChange(id);
}

export function finish(c: Connection, rows: Rows, source: number): number {
  let removed = 0;
  for (const { id, previous, doomed } of stagedPages(c, source)) {
    if (doomed) {
      removed += Number(rows.dropContent(id));
    } else {
      rows.deleteVersion(previous);
      rows.renewPage(id);
      rows.noteChange(id);
    }
  }
  publishAdditions(c, rows, source);
  c.run(`UPDATE entries SET held = ${HELD} WHERE source = ? AND held = ${NEWLY_HELD}`, source);
  emptyQueue(c, source);
  return removed;
}

function emptyQueue(c: Connection, source: number): void {
  c.run("DELETE FROM entries WHERE source = ? AND queued_on IS NOT NULL AND held = 0", source);
  c.run("UPDATE entries SET queued_on = NULL WHERE source = ? AND queued_on IS NOT NULL", source);
}
