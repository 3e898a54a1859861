import { packVarints, unpackVarints } from "../../base/bytes.ts";
import type { Version } from "../../store/crawl.ts";
import { decodeTargets } from "../../store/link-targets.ts";
import type { PageBlocks, PageChange, PageLinks, PageStore, StoredPage, StoredResponse } from "../../store/pages.ts";
import { BLOCK_TABLES, type BlockedText, MAY_HIDE_MORE } from "../../store/visibility.ts";
import { loadBatch } from "./batch.ts";
import type { Database } from "./database.ts";
import { BatchLedger } from "./ledger.ts";
import { dropContent, noteAllForIndex, noteChanges } from "./rows.ts";
import type { Queries } from "./session.ts";
import { raw, rowsOf, type Sql, sql } from "./sql.ts";
import { idOf, idsOf, insert, urlsOf } from "./tables.ts";
import { updateVisibility } from "./visibility.ts";

type Packed<Row> = Omit<Row, "template"> & { template: Uint8Array };

const MAX_CHANGES = 2000;
const RANKS_PER_WRITE = 20_000;
const PAGE_COLUMNS = sql`searchable.id, searchable.url, document, template, listed_date AS "listedDate", rank, fetched_at AS "fetchedAt"`;
const PAGE_TABLES = sql`searchable JOIN documents USING (version) JOIN versions ON versions.id = version`;
const CHANGED_PAGE = sql`searchable.id = ${idOf(sql`changes.url`)}`;

function unpack<Row extends { template: Uint8Array }>(row: Row): Omit<Row, "template"> & { template: number[] } {
  return { ...row, template: unpackVarints(row.template) };
}

export async function pagesWhere(queries: Queries, condition: Sql): Promise<StoredPage[]> {
  return (
    await queries.all<Packed<StoredPage>>(sql`SELECT ${PAGE_COLUMNS} FROM ${PAGE_TABLES} WHERE ${condition}`)
  ).map(unpack);
}

export class PostgresPageStore implements PageStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  count(): Promise<number> {
    return this.#db.value(sql`SELECT pages FROM counters`);
  }

  async get(url: string): Promise<StoredPage | null> {
    return (await pagesWhere(this.#db, sql`searchable.id = ${idOf(url)}`))[0] ?? null;
  }

  async *all(): AsyncGenerator<StoredPage[]> {
    const batches = this.#db.batches<Packed<StoredPage> & { key: string }>(
      "",
      (after) =>
        sql`SELECT key_of(url) AS key, ${PAGE_COLUMNS} FROM ${PAGE_TABLES} WHERE key_of(url) > ${after} ORDER BY 1`,
    );
    for await (const rows of batches) yield rows.map(unpack);
  }

  async response(url: string, { latest } = { latest: false }): Promise<StoredResponse | null> {
    const row = await this.#db.get<Omit<StoredResponse, "headers"> & { headers: string }>(sql`
      SELECT page.url, versions.status, headers, body, body_hash AS "bodyHash", rendered,
        array(SELECT source FROM entries WHERE entries.url = page.id AND held > 0) AS sources
      FROM ${raw(latest ? "urls" : "searchable")} page JOIN bodies USING (version) JOIN versions ON versions.id = version
      WHERE page.id = ${idOf(url)}`);
    return row ? { ...row, headers: JSON.parse(row.headers) } : null;
  }

  pathsOf(url: string): Promise<string[]> {
    return this.#db.column(sql`SELECT path FROM searchable JOIN entries ON entries.url = id
      WHERE id = ${idOf(url)} AND held > 0 AND path IS NOT NULL`);
  }

  async reread(pages: readonly { url: string; version: Version }[]): Promise<void> {
    const visits = pages.map(({ url, version }) => ({
      entry: { url },
      outcome: { kind: "changed", version, barren: false } as const,
    }));
    await this.#db.write("beside", async (session) => {
      const batch = await loadBatch(session, visits, []);
      const ledger = new BatchLedger(batch);
      const times = await session.all<{ id: number; at: number }>(sql`
        SELECT searchable.id, fetched_at AS at FROM searchable JOIN versions ON versions.id = version
        WHERE searchable.id = ANY(${batch.pages.map(({ id }) => id)})`);
      for (const { url, version } of pages) {
        const { id, at } = times.find((page) => page.id === ledger.idOf(url)) ?? {};
        if (id === undefined || at === undefined) continue;
        const old = ledger.content(id);
        if (old.previousVersion !== null) continue;
        ledger.deleteVersion(old.version);
        ledger.addVersion(id, version, at);
        if (old.documentHash !== version.document?.hash) ledger.renewPage(id);
      }
      await ledger.save(session);
      await noteChanges(
        session,
        times.map(({ id }) => id),
      );
    });
  }

  async changes(after: number, maxBytes: number): Promise<PageChange[]> {
    const revisions = await this.#db.column<number>(sql`
      SELECT revision FROM (
        SELECT revision, sum(bytes) OVER (ORDER BY revision) - bytes AS before FROM (
          SELECT revision, coalesce((SELECT octet_length(document) FROM searchable JOIN documents USING (version)
            WHERE ${CHANGED_PAGE}), 0) AS bytes
          FROM changes WHERE revision > ${after} ORDER BY revision LIMIT ${MAX_CHANGES}) AS sizes) AS sums
      WHERE before < ${maxBytes}`);
    const changes = await this.#changesWhere(sql`revision = ANY(${revisions})`);
    // Another worker may have indexed just these in between, and an empty batch would say that there are no more.
    return changes.length > 0 || revisions.length === 0 ? changes : this.changes(after, maxBytes);
  }

  changesTo(urls: readonly string[]): Promise<PageChange[]> {
    return this.#changesWhere(sql`key_of(changes.url) = ANY(array(SELECT key_of(unnest(${urls}::text[]))))`);
  }

  countChanges(): Promise<number> {
    return this.#db.value(sql`SELECT count(*) FROM changes`);
  }

  async markIndexed(changes: readonly PageChange[]): Promise<void> {
    const revisions = changes.map(({ revision }) => revision);
    await this.#db.change(
      "apart",
      sql`DELETE FROM changes WHERE revision IN (
      SELECT revision FROM changes WHERE revision = ANY(${revisions}) ORDER BY revision FOR UPDATE)`,
    );
  }

  async markAllChanged(): Promise<void> {
    await this.#db.write("alone", async (session) => {
      await noteAllForIndex(session);
      await session.run(sql`UPDATE counters SET edition = edition + 1`);
    });
  }

  async *blocks(): AsyncGenerator<PageBlocks[]> {
    const batches = this.#db.batches<Packed<PageBlocks> & { key: number }>(
      0,
      (after) => sql`
      SELECT searchable.id AS key, searchable.id, url, text_hash AS "textHash", block_summaries AS "blockSummaries", template
      FROM ${PAGE_TABLES} WHERE octet_length(block_summaries) > 0 AND searchable.id > ${after} ORDER BY 1`,
    );
    for await (const rows of batches) yield rows.map(unpack);
  }

  async saveTemplates(pages: readonly { id: number; template: number[] }[], reindex: boolean): Promise<void> {
    if (pages.length === 0) return;
    const rows = pages.map(({ id, template }) => ({ id, template: packVarints(template) }));
    await this.#db.write("alone", async (session) => {
      await session.run(sql`UPDATE pages SET template = new.template
        FROM ${rowsOf({ id: "bigint", template: "bytea" }, rows)} AS new WHERE pages.id = new.id`);
      if (reindex)
        await noteChanges(
          session,
          pages.map(({ id }) => id),
        );
    });
  }

  ids(): AsyncIterable<{ id: number; url: string }[]> {
    return this.#db.batches<{ key: number; id: number; url: string }>(
      0,
      (after) => sql`SELECT id AS key, id, url FROM searchable WHERE id > ${after} ORDER BY id`,
    );
  }

  async *links(): AsyncGenerator<PageLinks[]> {
    const batches = this.#db.batches<{ key: number; url: string; targets: Uint8Array; texts: Uint8Array }>(
      0,
      (after) =>
        sql`SELECT id AS key, url, targets, texts FROM searchable JOIN links USING (version) WHERE id > ${after} ORDER BY id`,
    );
    for await (const rows of batches)
      yield rows.map(({ key, url, targets, texts }) => ({ id: key, url, texts, ...decodeTargets(targets) }));
  }

  async redirects(): Promise<Map<number, number>> {
    const rows = await this.#db.all<{ id: number; redirect: number }>(
      sql`SELECT id, redirect FROM urls WHERE redirect IS NOT NULL`,
    );
    return new Map(rows.map(({ id, redirect }) => [id, redirect]));
  }

  urlsOf(ids: readonly number[]): Promise<string[]> {
    return urlsOf(this.#db, ids);
  }

  async saveRanks(ids: ArrayLike<number>, ranks: ArrayLike<number>): Promise<void> {
    for (let first = 0; first < ids.length; first += RANKS_PER_WRITE) {
      const length = Math.min(RANKS_PER_WRITE, ids.length - first);
      const rows = Array.from({ length }, (_, i) => ({ id: ids[first + i], rank: ranks[first + i] }));
      await this.#db.change(
        "alone",
        sql`UPDATE pages SET rank = new.rank
        FROM ${rowsOf({ id: "bigint", rank: "float8" }, rows)} AS new WHERE pages.id = new.id AND pages.rank != new.rank`,
      );
    }
  }

  async editions(): Promise<{ current: number; analysed: number }> {
    return (
      await this.#db.all<{ current: number; analysed: number }>(sql`SELECT edition AS current, analysed FROM counters`)
    )[0];
  }

  async markAnalysed(edition: number): Promise<void> {
    await this.#db.change("apart", sql`UPDATE counters SET analysed = ${edition}`);
  }

  blockedPatterns(): Promise<string[]> {
    return this.#db.column(sql`SELECT pattern FROM blocked_patterns ORDER BY pattern`);
  }

  setBlocked(pattern: string, blocked: boolean, texts: readonly BlockedText[] = []): Promise<string[]> {
    return this.#db.write("alone", async (session) => {
      for (const table of blocked ? ["blocked_patterns"] : BLOCK_TABLES)
        await session.run(sql`DELETE FROM ${raw(table)} WHERE pattern = ${pattern}`);
      if (blocked) await insert(session, "blocked_patterns", [{ pattern }]);
      const rows = texts.map(({ textHash, exactHash }) => ({ pattern, text_hash: textHash, exact_hash: exactHash }));
      await insert(session, "blocked_texts", rows);
      return updateVisibility(session);
    });
  }

  async updateVisibility(): Promise<void> {
    if (await this.#db.get(raw(MAY_HIDE_MORE))) await this.#db.write("alone", updateVisibility);
  }

  async forget(urls: readonly string[]): Promise<void> {
    await this.#db.write("alone", async (session) => {
      const ids = (await session.column<number | null>(idsOf(urls))).filter((id) => id !== null);
      await dropContent(session, ids);
      await session.run(sql`DELETE FROM entries WHERE url = ANY(${ids}) AND queued_on IS NULL`);
    });
  }

  /** One statement, so that each page is as it was at its revision. */
  async #changesWhere(condition: Sql): Promise<PageChange[]> {
    type ChangeRow = Packed<NonNullable<PageChange["page"]>> & { revision: number; changed: string };
    const rows = await this.#db.all<ChangeRow>(sql`
      SELECT revision, changes.url AS changed, page.* FROM changes LEFT JOIN LATERAL (
        SELECT ${PAGE_COLUMNS}, block_summaries AS "blockSummaries" FROM ${PAGE_TABLES} WHERE ${CHANGED_PAGE} LIMIT 1) AS page ON true
      WHERE ${condition} ORDER BY revision`);
    return rows.map(({ revision, changed, ...page }) => ({
      revision,
      url: changed,
      page: page.id === null ? null : unpack(page),
    }));
  }
}
