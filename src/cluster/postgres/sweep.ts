import { decodeTargets } from "../../store/link-targets.ts";
import { dropContent } from "./rows.ts";
import type { Session } from "./session.ts";
import { sql } from "./sql.ts";

const HAS_ENTRY = sql`EXISTS (SELECT FROM entries WHERE entries.url = urls.id)`;

export async function sweep(session: Session): Promise<void> {
  const rows = await session.all<{ id: number; version: number | null; kind: string | null }>(
    sql`SELECT urls.id, version, kind FROM urls LEFT JOIN versions ON versions.id = version WHERE NOT ${HAS_ENTRY}`,
  );
  if (rows.length === 0) return;
  const orphans = new Set(rows.map(({ id }) => id));
  await dropContent(
    session,
    rows.filter(({ kind }) => kind !== null && kind !== "asset").map(({ id }) => id),
  );

  // An asset stays for as long as something uses it, and then so does all that it uses.
  const assets = new Map(rows.filter(({ kind }) => kind === "asset").map(({ id, version }) => [version, id]));
  const usedBy = new Map<number, number[]>();
  const linked = new Set(
    await session.column<number>(sql`SELECT redirect FROM urls WHERE redirect IS NOT NULL AND ${HAS_ENTRY}`),
  );
  const batches = session.batches<{ key: number; targets: Uint8Array }>(
    0,
    (after) => sql`SELECT version AS key, targets FROM links WHERE version > ${after} ORDER BY version`,
  );
  for await (const batch of batches) {
    for (const { key, targets } of batch) {
      const used = decodeTargets(targets).targets.filter((id) => orphans.has(id));
      const asset = assets.get(key);
      if (asset === undefined) for (const id of used) linked.add(id);
      else usedBy.set(asset, used);
    }
  }
  for (const id of linked) if (orphans.delete(id)) for (const used of usedBy.get(id) ?? []) linked.add(used);
  await dropContent(
    session,
    [...assets.values()].filter((id) => orphans.has(id)),
  );
  await session.run(sql`DELETE FROM urls WHERE id = ANY(${[...orphans]})`);
}
