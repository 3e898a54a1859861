import {
  BLOCKED_TEXTS,
  type BlockedText,
  Blocklist,
  VISIBILITY,
  type VisibilityRow,
  visibilityChanges,
} from "../visibility.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";

export function blocklistOf(c: Connection): Blocklist {
  return new Blocklist(c.column<string>("SELECT pattern FROM blocked_patterns"), c.all<BlockedText>(BLOCKED_TEXTS));
}

/** Returns the URLs of the pages that have become searchable, or no longer are. */
export function updateVisibility(c: Connection, rows: Rows): string[] {
  const changes = visibilityChanges(c.all<VisibilityRow>(VISIBILITY), blocklistOf(c));
  for (const { id, hidden } of changes) {
    c.run("UPDATE pages SET hidden = ? WHERE id = ?", hidden, id);
    rows.noteChange(id);
  }
  return changes.filter(({ growth }) => growth !== 0).map(({ url }) => url);
}
