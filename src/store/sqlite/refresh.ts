// The end of a source's crawl: its changes are weighed, and then kept or taken back.
import type { Wall } from "../../extract/walls.ts";
import type { Damage } from "../crawl.ts";
import { HELD, NEWLY_HELD } from "../ledger.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";

const HELD_PAGES = "entries JOIN pages ON pages.id = entries.url JOIN urls ON urls.id = entries.url";

interface Touched {
  id: number;
  version: number;
  previous: number | null;
  doomed: number;
}

export function spareRedirected(c: Connection, source: number, walls: readonly Wall[], isWalled: boolean): void {
  const ids = c.column<number>(
    `SELECT pages.id FROM ${HELD_PAGES} JOIN urls target ON target.id = urls.redirect
       LEFT JOIN versions ON versions.id = target.version
     WHERE source = ? AND held = ${HELD} AND doomed AND (? OR wall IN (SELECT value FROM json_each(?)))`,
    ...[source, Number(isWalled), JSON.stringify(walls)],
  );
  for (const id of ids) {
    c.run("UPDATE pages SET doomed = 0 WHERE id = ?", id);
    c.run("UPDATE urls SET miss = 'failed', reason = 'wall' WHERE id = ?", id);
  }
}

export function damageOf(c: Connection, source: number): Damage {
  const [counts] = c.all<Omit<Damage, "madeAlike">>(
    `SELECT count(*) AS heldBefore, count(*) FILTER (WHERE doomed) AS removed, 
       count(*) FILTER (WHERE reason = 'wall' OR status IN (401, 403)) AS locked
     FROM ${HELD_PAGES} WHERE source = ? AND held = ${HELD}`,
    source,
  );
  // Pages that were alike all along, and have changed together, have lost nothing.
  const madeAlike = c.value<number>(
    `SELECT count(*) FROM ${HELD_PAGES} JOIN versions new ON new.id = version JOIN versions old ON old.id = previous_version
     WHERE source = ? AND held = ${HELD}
     GROUP BY coalesce(new.wall, new.text_hash)
     HAVING count(DISTINCT coalesce(old.wall, old.text_hash)) > 1 OR max(old.wall IS NULL AND new.wall IS NOT NULL)
       OR (count(DISTINCT old.document_hash) > 1 AND count(DISTINCT new.document_hash) = 1)
     ORDER BY 1 DESC`,
    source,
  );
  return { ...counts, madeAlike: madeAlike ?? 0 };
}

function touchedPages(c: Connection, source: number): Touched[] {
  return c.all<Touched>(
    `SELECT pages.id, version, previous_version AS previous, doomed FROM ${HELD_PAGES}
     WHERE source = ? AND held > 0 AND (doomed OR previous_version IS NOT NULL)`,
    source,
  );
}

export function takeBack(c: Connection, rows: Rows, source: number): void {
  for (const { id, version, previous } of touchedPages(c, source)) {
    c.run("UPDATE pages SET doomed = 0, previous_version = NULL WHERE id = ?", id);
    // The next crawl must ask again, whatever --max-age says.
    c.run("UPDATE urls SET checked_at = NULL, version = coalesce(?, version) WHERE id = ?", previous, id);
    c.run("UPDATE entries SET stamp = NULL WHERE url = ? AND held > 0", id);
    if (previous === null) continue;
    c.run("UPDATE pages SET template = x'' WHERE id = ?", id);
    rows.deleteVersion(version);
    rows.noteChange(id);
  }
  const refusal = "refusal = 'taken-back', detail = 'the refresh that found it was taken back'";
  rows.dropUnheld(
    c.column<number>(
      `UPDATE entries SET held = 0, ${refusal} WHERE source = ? AND held = ${NEWLY_HELD} RETURNING url`,
      source,
    ),
  );
  emptyQueue(c, source);
}

export function finish(c: Connection, rows: Rows, source: number): number {
  let removed = 0;
  for (const { id, previous, doomed } of touchedPages(c, source)) {
    if (doomed) {
      removed += Number(rows.dropContent(id));
    } else {
      rows.deleteVersion(previous);
      c.run("UPDATE pages SET previous_version = NULL WHERE id = ?", id);
    }
  }
  c.run(`UPDATE entries SET held = ${HELD} WHERE source = ? AND held = ${NEWLY_HELD}`, source);
  emptyQueue(c, source);
  return removed;
}

function emptyQueue(c: Connection, source: number): void {
  c.run("DELETE FROM entries WHERE source = ? AND queued_on IS NOT NULL AND held = 0", source);
  c.run("UPDATE entries SET queued_on = NULL WHERE source = ? AND queued_on IS NOT NULL", source);
}
