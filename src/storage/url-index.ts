// Finds a URL's row by its text. PostgreSQL has an index for that. A file has the table `fingerprints`, which is a
// log-structured merge tree: a commit adds to a small level, and sorted batches move on to the larger ones. In one
// B-tree of millions, each new URL would rewrite a page of its own.

import { among, byDialect, type Sql, sql, sqliteOnly } from "./sql.ts";
import type { Steps } from "./sql-database.ts";

/** How many new URLs are merged from level 0 into level 1 at once. */
const BATCH_URLS = 4096;
/** With each batch, one of so many ranges of fingerprints moves from level 1 to level 2, so no commit takes long. */
const RANGES = 64;
const RANGE_WIDTH = 2 ** 32 / RANGES;

const ANY_LEVEL = sql`level IN (0, 1, 2)`;

function fingerprintOf(url: string | Sql): Sql {
  return sql`fingerprint_of(${url}, (SELECT value FROM settings WHERE name = 'fingerprint_seed'))`;
}

/** The form in which a text is indexed. PostgreSQL's index takes no long key, so there it is shortened. */
export function urlKey(url: string | Sql): Sql {
  return byDialect(sql`${url}`, sql`key_of(${url})`);
}

/** For a column that has an index of its own. */
export function isUrlAmong(column: Sql, urls: readonly string[]): Sql {
  return sql`${urlKey(column)} ${byDialect(among(urls), sql`= ANY(array(SELECT key_of(unnest(${urls}::text[]))))`)}`;
}

export function idOfUrl(url: string | Sql): Sql {
  return byDialect(
    // The inner query keeps the fingerprint from being worked out again for each level.
    sql`(SELECT known.id FROM (SELECT ${fingerprintOf(url)} AS wanted) CROSS JOIN fingerprints CROSS JOIN urls known USING (id)
      WHERE ${ANY_LEVEL} AND fingerprint = wanted AND known.url = ${url})`,
    sql`(SELECT known.id FROM urls known WHERE key_of(known.url) = key_of(${url}))`,
  );
}

/** The rows that a lookup by their own URL does not find. There should be none. */
export const UNINDEXED_URLS = sql`urls WHERE urls.id IS NOT ${idOfUrl(sql`urls.url`)}`;

/** Selects `columns` of these URLs' rows. SQLite sorts a list after `IN`, and so checks each level in one pass. */
export function selectUrls(columns: Sql, urls: readonly string[]): Sql {
  const isWanted = isUrlAmong(sql`url`, urls);
  const fingerprints = sql`SELECT ${fingerprintOf(sql`given.value`)} FROM json_each(${JSON.stringify(urls)}) AS given`;
  return byDialect(
    sql`SELECT ${columns} FROM fingerprints CROSS JOIN urls USING (id)
      WHERE ${ANY_LEVEL} AND fingerprint IN (${fingerprints}) AND ${isWanted}`,
    sql`SELECT ${columns} FROM urls WHERE ${isWanted}`,
  );
}

export function idsOfUrls(urls: readonly string[]): Sql {
  return selectUrls(sql`id`, urls);
}

/** For the URLs that were just inserted, whose ids run from `first` to `last`. */
export function* indexNewUrls(first: number, last: number): Steps {
  yield sqliteOnly(
    sql`INSERT INTO fingerprints SELECT 0, ${fingerprintOf(sql`url`)}, id FROM urls WHERE id >= ${first}`,
  );
  const [before, after] = [Math.floor((first - 1) / BATCH_URLS), Math.floor(last / BATCH_URLS)];
  if (after > before) yield* mergeDown(0, sql`true`);
  for (let batch = before; batch < Math.min(after, before + RANGES); batch++) {
    const start = (batch % RANGES) * RANGE_WIDTH - 2 ** 31;
    yield* mergeDown(1, sql`fingerprint BETWEEN ${start} AND ${start + RANGE_WIDTH - 1}`);
  }
}

function* mergeDown(level: number, range: Sql): Steps {
  const batch = sql`fingerprints WHERE level = ${level} AND ${range}`;
  yield sqliteOnly(sql`INSERT OR IGNORE INTO fingerprints SELECT level + 1, fingerprint, id FROM ${batch}`);
  yield sqliteOnly(sql`DELETE FROM ${batch}`);
}

export function* deleteUrls(ids: readonly number[]): Steps {
  yield sqliteOnly(sql`DELETE FROM fingerprints WHERE ${ANY_LEVEL} AND +id ${among(ids)}
    AND fingerprint IN (SELECT ${fingerprintOf(sql`url`)} FROM urls WHERE urls.id ${among(ids)})`);
  yield sql`DELETE FROM urls WHERE id ${among(ids)}`;
}
