// The steps, within a transaction, that keep a page's rows in all tables in agreement.

import type { ContentKind } from "../formats/parse-response.ts";
import type { Hidden } from "./blocks.ts";
import { among, byDialect, postgresOnly, type Sql, sql } from "./sql.ts";
import { type SqlDatabase, type Steps, scanRows, select, selectColumn } from "./sql-database.ts";
import { decodeTargets, hasEntry } from "./tables.ts";
import { deleteUrls } from "./url-index.ts";

function logUrls(urls: Sql): Sql {
  return byDialect(
    sql`REPLACE INTO changes (url) ${urls}`,
    sql`INSERT INTO changes (url) ${urls} ON CONFLICT (key_of(url)) DO UPDATE SET revision = DEFAULT, claimed_until = NULL`,
  );
}

function logIds(ids: readonly number[]): Sql {
  return logUrls(sql`SELECT url FROM urls WHERE id ${among(ids)} ORDER BY id`);
}

/** Has these pages indexed again. */
export function* logForIndex(ids: readonly number[]): Steps {
  if (ids.length > 0) yield logIds(ids);
}

/** OpenSearch indexes a page's sources and vectors with it. The embedded index looks them up as it searches. */
export function* logForOpenSearch(ids: readonly number[]): Steps {
  if (ids.length > 0) yield postgresOnly(logIds(ids));
}

/** Marks templates and link analysis as out of date. A cluster also counts its searchable pages, by `growth`. */
export function nextEdition(growth = 0): Sql {
  return byDialect(
    sql`INSERT INTO settings VALUES ('edition', 1) ON CONFLICT DO UPDATE SET value = value + 1`,
    sql`UPDATE counters SET edition = edition + 1, pages = pages + ${growth}`,
  );
}

/** For pages that were added, changed or removed. `growth` is the change in the number of searchable pages. */
export function* logChanges(ids: readonly number[], growth = 0): Steps {
  if (ids.length === 0) return;
  yield logIds(ids);
  yield nextEdition(growth);
}

/** A file's segments are best filled in the order of URLs, and a cluster reads quickest in that of ids. */
export function* logAllPages(): Steps {
  yield logUrls(sql`SELECT url FROM searchable ORDER BY ${byDialect(sql`url`, sql`id`)}`);
  yield nextEdition();
}

/** Deletes all stored content of these URLs. Returns how many were pages. */
export function* dropContent(ids: readonly number[]): Steps<number> {
  if (ids.length === 0) return 0;
  const chosen = sql`id ${among(ids)}`;
  yield sql`DELETE FROM versions WHERE id IN (
    SELECT version FROM urls WHERE ${chosen} UNION ALL SELECT previous_version FROM pages WHERE ${chosen})`;
  yield sql`UPDATE urls SET version = NULL WHERE ${chosen} AND version IS NOT NULL`;
  const pages = yield* select<{ id: number; hidden: Hidden | null }>(
    sql`DELETE FROM pages WHERE ${chosen} RETURNING id, hidden`,
  );
  const gone = pages.map(({ id }) => id);
  yield sql`UPDATE entries SET held = 0, stamp = NULL WHERE url ${among(gone)} AND held > 0`;
  yield* logChanges(gone, -pages.filter(({ hidden }) => hidden === null).length);
  return pages.length;
}

/** For URLs that a source has given up: drops the pages that no other source holds. Returns how many. */
export function* dropUnheld(ids: readonly number[]): Steps<number> {
  if (ids.length === 0) return 0;
  const held = new Set(yield* selectColumn<number>(sql`SELECT url FROM entries WHERE url ${among(ids)} AND held > 0`));
  yield* logForOpenSearch([...held]);
  return yield* dropContent(ids.filter((id) => !held.has(id)));
}

/** Passes each version to `visit`, with the ids of the URLs that it links to. */
export function scanLinks(visit: (version: number, targets: number[]) => void): Steps {
  return scanRows<{ key: number; targets: Uint8Array }>(
    (after) => sql`SELECT version AS key, targets FROM links WHERE version > ${after} ORDER BY version`,
    ({ key, targets }) => visit(key, decodeTargets(targets).targets),
  );
}

export const DROP_UNUSED_RECOGNITIONS = sql`DELETE FROM recognitions WHERE hash IN (
  SELECT hash FROM recognitions EXCEPT SELECT body_hash FROM scans JOIN versions ON id = version)`;

/** Deletes what nothing refers to any more. */
export function* deleteOrphans(db: SqlDatabase): Steps {
  yield* deleteOrphanUrls(db);
  yield DROP_UNUSED_RECOGNITIONS;
}

/** Deletes the URLs that no source has an entry for and no page links to, by mark and sweep. */
function* deleteOrphanUrls(db: SqlDatabase): Steps {
  const rows = yield* select<{ id: number; version: number | null; kind: ContentKind | null }>(
    sql`SELECT urls.id, version, kind FROM urls LEFT JOIN versions ON versions.id = version WHERE NOT ${hasEntry()}`,
  );
  if (rows.length === 0) return;
  const orphans = new Set(rows.map(({ id }) => id));
  yield* dropContent(rows.filter(({ kind }) => kind !== null && kind !== "asset").map(({ id }) => id));

  // An asset stays while something uses it, so that a refresh which is rolled back costs a mirror nothing.
  const assets = new Map(rows.filter(({ kind }) => kind === "asset").map(({ id, version }) => [version, id]));
  const usedByAsset = new Map<number, number[]>();
  const reached = new Set(
    yield* selectColumn<number>(sql`SELECT redirect FROM urls WHERE redirect IS NOT NULL AND ${hasEntry()}`),
  );
  yield* scanLinks((version, targets) => {
    const used = targets.filter((id) => orphans.has(id));
    const asset = assets.get(version);
    if (asset === undefined) for (const id of used) reached.add(id);
    else usedByAsset.set(asset, used);
  });
  for (const id of reached) if (orphans.delete(id)) for (const used of usedByAsset.get(id) ?? []) reached.add(used);
  yield* dropContent([...assets.values()].filter((id) => orphans.has(id)));
  yield* deleteUrls([...orphans]);
  db.urlIds?.clear();
}
