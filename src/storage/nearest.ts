// Finds the chunks that are nearest to a query: by their codes first, and then the best of those by their vectors.

import { entryOf } from "../base/collections.ts";
import { bestByCode, type PageCodes } from "../index/vectors/code-scan.ts";
import { cosine, orthogonalPart, unpackVector } from "../index/vectors/format.ts";
import type { NearChunk, NearPage, QueryVector, VectorSpace } from "../search/meaning.ts";
import { among, byDialect, sql } from "./sql.ts";
import { type Steps, select, selectColumn } from "./sql-database.ts";
import { CURRENT_PAGES, isSpace, storedCentre } from "./vector-rows.ts";

/** How many chunks are scored by their vectors. A code is a rough guide, and the more there are, the more mislead. */
function depthFor(chunkCount: number, { baseline }: VectorSpace): number {
  // They also mislead more where all vectors are much alike.
  return Math.round(Math.max(400, 2 * Math.sqrt(chunkCount)) / Math.max(0.25, 1 - baseline));
}

/** How many of those are kept. */
const KEPT_CHUNKS = 200;

/** The nearest first. A page that is hidden, or whose text has changed since it was embedded, is left out. */
export function* nearestAmong(pages: readonly PageCodes[], { vector, space }: QueryVector): Steps<NearPage[]> {
  // Codes say nothing of the direction that all vectors share, so the query's part in it would only add noise.
  const centre = (yield* storedCentre()) ?? [];
  const keys = bestByCode(pages, orthogonalPart(vector, centre), (count) => depthFor(count, space));
  const wanted = byDialect(
    sql`(SELECT value ->> 0 AS page, value ->> 1 AS ordinal FROM json_each(${JSON.stringify(keys)})) AS wanted`,
    sql`unnest(${keys.map(([page]) => page)}::bigint[], ${keys.map(([, ordinal]) => ordinal)}::integer[]) AS wanted (page, ordinal)`,
  );
  const rows = yield* select<Omit<NearChunk, "similarity"> & { page: number; vector: Uint8Array }>(sql`
    SELECT page, ordinal, block, vector FROM ${wanted} JOIN chunks USING (page, ordinal) JOIN vectors USING (hash)
    WHERE EXISTS (SELECT 1 FROM embedding WHERE ${isSpace(space)})`);
  const values = new Int8Array(space.dimensions);
  const scored = rows.map(({ page, ordinal, block, vector: packed }) => {
    const similarity = (cosine(vector, unpackVector(packed, values)) - space.baseline) / (1 - space.baseline);
    return { page, chunk: { ordinal, block, similarity } };
  });
  scored.sort(
    (a, b) => b.chunk.similarity - a.chunk.similarity || a.page - b.page || a.chunk.ordinal - b.chunk.ordinal,
  );
  const byPage = new Map<number, NearChunk[]>();
  for (const { page, chunk } of scored.slice(0, KEPT_CHUNKS)) entryOf(byPage, page, () => []).push(chunk);
  const current = yield* select<Omit<NearPage, "chunks"> & { id: number }>(sql`
    SELECT searchable.id, url, embedded AS "chunkCount" FROM ${CURRENT_PAGES} WHERE searchable.id ${among([...byPage.keys()])}`);
  const facts = new Map(current.map(({ id, ...page }) => [id, page]));
  return [...byPage].flatMap(([id, chunks]) => {
    const page = facts.get(id);
    return page ? { ...page, chunks } : [];
  });
}

/** The same among the pages with these ids. */
export function* nearestIn(ids: readonly number[], query: QueryVector): Steps<NearPage[]> {
  const pages = yield* select<PageCodes>(sql`SELECT id, codes FROM chunked_pages
    WHERE id ${among(ids)} AND EXISTS (SELECT 1 FROM embedding WHERE ${isSpace(query.space)}) ORDER BY id`);
  return yield* nearestAmong(pages, query);
}

const CHECKSUM_MODULUS = 1_000_003;

/** All pages' codes in memory. As the pages are embedded, it reads only those that have changed. */
export class BinaryVectorCache {
  readonly #byId = new Map<number, PageCodes & { revision: number }>();
  #pages: PageCodes[] = [];
  #revision = -1;

  /** They must be read within one transaction. */
  *pages({ space }: QueryVector): Steps<readonly PageCodes[]> {
    const [revision] = yield* selectColumn<number>(sql`SELECT revision FROM embedding WHERE ${isSpace(space)}`);
    if (revision === undefined) return [];
    if (revision === this.#revision) return this.#pages;
    yield* this.#readAfter(this.#revision);
    // A deletion leaves no row to read, and a restore brings old rows back.
    const [checksum] = yield* selectColumn<number>(
      sql`SELECT total(1 + revision % ${CHECKSUM_MODULUS}) FROM chunked_pages`,
    );
    if (checksum !== [...this.#byId.values()].reduce((sum, page) => sum + 1 + (page.revision % CHECKSUM_MODULUS), 0)) {
      this.#byId.clear();
      yield* this.#readAfter(-1);
    }
    this.#pages = [...this.#byId.values()].sort((a, b) => a.id - b.id);
    this.#revision = revision;
    return this.#pages;
  }

  *#readAfter(revision: number): Steps {
    const isNew = revision < 0 ? sql`true` : sql`revision > ${revision}`;
    const rows = yield* select<PageCodes & { revision: number }>(
      sql`SELECT id, revision, codes FROM chunked_pages WHERE ${isNew}`,
    );
    for (const row of rows) this.#byId.set(row.id, row);
  }
}
