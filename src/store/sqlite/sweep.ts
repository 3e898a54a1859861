import { decodeTargets } from "../link-targets.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";

export function sweep(c: Connection, rows: Rows): void {
  const orphans = new Set<number>();
  // These stay for as long as something uses them, so that a refresh which is taken back costs a mirror nothing.
  const assets = new Set<number>();
  const sql = `SELECT urls.id, kind FROM urls LEFT JOIN versions ON versions.id = version
               WHERE urls.id NOT IN (SELECT url FROM entries)`;
  for (const { id, kind } of c.all<{ id: number; kind: string | null }>(sql)) {
    if (kind === "asset") assets.add(id);
    else if (kind !== null) rows.dropContent(id);
    orphans.add(id);
  }
  if (orphans.size === 0) return;
  const keep = (id: number): void => {
    if (!orphans.delete(id) || !assets.has(id)) return;
    const used = c.value<Uint8Array>("SELECT targets FROM urls JOIN links USING (version) WHERE id = ?", id);
    for (const target of decodeTargets(used ?? new Uint8Array()).targets) keep(target);
  };
  // The old versions that an unfinished refresh keeps have links too.
  const ofOthers = `SELECT targets FROM links
                    WHERE version NOT IN (SELECT version FROM json_each(?) JOIN urls ON urls.id = value)`;
  const linked = new Set(
    c.column<number>("SELECT redirect FROM urls WHERE redirect IS NOT NULL AND id IN (SELECT url FROM entries)"),
  );
  for (const bytes of c.db
    .prepare<[string], Uint8Array>(ofOthers)
    .pluck()
    .iterate(JSON.stringify([...assets]))) {
    for (const target of decodeTargets(bytes).targets) if (orphans.has(target)) linked.add(target);
  }
  for (const id of linked) keep(id);
  for (const id of orphans) {
    if (assets.has(id)) rows.dropContent(id);
    c.run("DELETE FROM urls WHERE id = ?", id);
  }
  rows.forgetIds();
}
