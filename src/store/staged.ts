// What a refresh has changed, and searches do not see yet.
import type { Wall } from "../extract/walls.ts";
import { HELD, NEWLY_HELD } from "./ledger.ts";

/** A page that the source held when its refresh began, and that has changed, gone or been refused since. */
export interface StagedPage {
  url: string;
  isGone: boolean | number;
  /** These two are set if its last request failed. */
  reason: string | null;
  status: number | null;
  /** These six are set if it has a new version. */
  oldWall: Wall | null;
  oldText: string | null;
  oldDocument: string | null;
  newWall: Wall | null;
  newText: string | null;
  newDocument: string | null;
  /** Where it redirects to, and what is there. */
  target: string | null;
  targetWall: Wall | null;
  targetText: string | null;
  isTargetNew: boolean | number;
}

export interface Staged {
  heldBefore: number;
  /** How many of those have yet to be asked for. */
  unvisited: number;
  added: number;
  pages: StagedPage[];
}

// Both statements are in SQL that every store reads. They take a source's id, or SQLite's parameter for it.
export function stagedCountsSql(source: number | "@source"): string {
  return `
    SELECT count(*) FILTER (WHERE held = ${HELD}) AS "heldBefore",
      count(queued_on) FILTER (WHERE held = ${HELD}) AS unvisited, count(*) FILTER (WHERE held = ${NEWLY_HELD}) AS added
    FROM entries WHERE source = ${source}`;
}

export function stagedPagesSql(source: number | "@source"): string {
  return `
    SELECT urls.url, doomed AS "isGone", urls.reason, urls.status,
      old.wall AS "oldWall", old.text_hash AS "oldText", old.document_hash AS "oldDocument",
      new.wall AS "newWall", new.text_hash AS "newText", new.document_hash AS "newDocument",
      target.url AS target, landing.wall AS "targetWall", landing.text_hash AS "targetText",
      EXISTS (SELECT 1 FROM entries other WHERE other.source = ${source} AND other.url = target.id
                AND other.held = ${NEWLY_HELD}) AS "isTargetNew"
    FROM entries JOIN pages ON pages.id = entries.url JOIN urls ON urls.id = entries.url
      LEFT JOIN versions old ON old.id = previous_version
      LEFT JOIN versions new ON new.id = urls.version AND previous_version IS NOT NULL
      LEFT JOIN urls target ON target.id = urls.redirect LEFT JOIN versions landing ON landing.id = target.version
    WHERE source = ${source} AND held = ${HELD}
      AND (doomed OR previous_version IS NOT NULL OR urls.reason = 'wall' OR urls.status IN (401, 403))
    ORDER BY pages.id`;
}
