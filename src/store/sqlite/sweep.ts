import type { Connection } from "./connection.ts";
import { decodeTargets, type Rows } from "./rows.ts";

export function sweep(c: Connection, rows: Rows): void {
  const orphans = new Set<number>();
  const sql = "SELECT id, version FROM urls WHERE id NOT IN (SELECT url FROM entries)";
  for (const { id, version } of c.all<{ id: number; version: number | null }>(sql)) {
    if (version !== null) rows.dropContent(id);
    orphans.add(id);
  }
  if (orphans.size === 0) return;
  for (const bytes of c.db.prepare<[], Uint8Array>("SELECT targets FROM links").pluck().iterate()) {
    for (const target of decodeTargets(bytes).targets) orphans.delete(target);
  }
  for (const target of c.column<number>(
    "SELECT redirect FROM urls WHERE redirect IS NOT NULL AND id IN (SELECT url FROM entries)",
  )) {
    orphans.delete(target);
  }
  for (const id of orphans) c.run("DELETE FROM urls WHERE id = ?", id);
  rows.forgetIds();
}
