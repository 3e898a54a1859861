import { packVarints } from "../base/bytes.ts";
import { logChanges } from "./page-rows.ts";
import { PAGE_TABLES, type Packed, unpackTemplate } from "./pages.ts";
import { byDialect, rowsOf, rowValues, type Sql, sql } from "./sql.ts";
import { BaseSqlStore } from "./sql-database.ts";
import { decodeTargets, updateRows, urlsOfIds } from "./tables.ts";
import { idOfUrl } from "./url-index.ts";

export interface PageBlocks {
  id: number;
  url: string;
  textHash: string;
  blockSummaries: Uint8Array;
  template: number[];
}

export interface PageLinks {
  id: number;
  url: string;
  /** For each link, the id of its target and its flags. */
  targets: number[];
  flags: number[];
  /** The bytes that `decodeLinkTexts` reads. */
  texts: Uint8Array;
}

const RANKS_PER_WRITE = 20_000;

/** The inputs and results of site analysis: template detection and link analysis. Scans go in the order of ids. */
export class SiteAnalysisStore extends BaseSqlStore {
  /** The edition rises whenever a page is added, changed or removed, and so tells whether the analysis is out of date. */
  async editions(): Promise<{ current: number; analysed: number }> {
    const setting = (name: string): Sql => sql`coalesce((SELECT value FROM settings WHERE name = ${name}), 0)`;
    const inFile = sql`SELECT ${setting("edition")} AS current, ${setting("analysed_edition")} AS analysed`;
    const statement = byDialect(inFile, sql`SELECT edition AS current, analysed FROM counters`);
    return (await this.db.all<{ current: number; analysed: number }>(statement))[0];
  }

  async markAnalysed(edition: number): Promise<void> {
    const inFile = sql`REPLACE INTO settings VALUES ('analysed_edition', ${edition})`;
    await this.db.change("none", byDialect(inFile, sql`UPDATE counters SET analysed = ${edition}`));
  }

  async *blocks(): AsyncGenerator<PageBlocks[]> {
    const batches = this.db.batches<Packed<PageBlocks>>(
      0,
      (after) => sql`
        SELECT searchable.id AS key, searchable.id, url, text_hash AS "textHash", block_summaries AS "blockSummaries", template
        FROM ${PAGE_TABLES} WHERE octet_length(block_summaries) > 0 AND searchable.id > ${after} ORDER BY 1`,
    );
    for await (const rows of batches) yield rows.map(unpackTemplate);
  }

  /** With `reindex`, the pages also count as changed. */
  async saveTemplates(pages: readonly { id: number; template: number[] }[], reindex: boolean): Promise<void> {
    if (pages.length === 0) return;
    const rows = pages.map(({ id, template }) => ({ id, template: packVarints(template) }));
    await this.db.transact("exclusive", function* () {
      yield* updateRows("pages", rows);
      if (reindex) yield* logChanges(pages.map(({ id }) => id));
    });
  }

  pages(): AsyncIterable<{ id: number; url: string }[]> {
    return this.db.batches(
      0,
      (after) => sql`SELECT id AS key, id, url FROM searchable WHERE id > ${after} ORDER BY id`,
    );
  }

  languages(): AsyncIterable<{ id: number; language: string }[]> {
    return this.db.batches(
      0,
      (after) => sql`SELECT searchable.id AS key, searchable.id, language
        FROM searchable JOIN versions ON versions.id = version WHERE searchable.id > ${after} ORDER BY 1`,
    );
  }

  async *links(): AsyncGenerator<PageLinks[]> {
    const batches = this.db.batches<Omit<PageLinks, "targets"> & { targets: Uint8Array }>(
      0,
      (after) => sql`
        SELECT id AS key, id, url, targets, texts FROM searchable JOIN links USING (version) WHERE id > ${after} ORDER BY id`,
    );
    for await (const rows of batches) yield rows.map((row) => ({ ...row, ...decodeTargets(row.targets) }));
  }

  /** The links of one searchable page. */
  async linksFrom(url: string): Promise<PageLinks | null> {
    const row = await this.db.get<Omit<PageLinks, "targets"> & { targets: Uint8Array }>(
      sql`SELECT id, url, targets, texts FROM searchable JOIN links USING (version) WHERE id = ${idOfUrl(url)}`,
    );
    return row ? { ...row, ...decodeTargets(row.targets) } : null;
  }

  /** From the id of each URL that redirects to the id of its target. */
  async redirects(): Promise<Map<number, number>> {
    const statement = sql`SELECT id, redirect FROM urls WHERE redirect IS NOT NULL`;
    const rows = await this.db.all<{ id: number; redirect: number }>(statement);
    return new Map(rows.map(({ id, redirect }) => [id, redirect]));
  }

  urlsOf(ids: readonly number[]): Promise<string[]> {
    return this.db.column(urlsOfIds(ids));
  }

  async saveRanks(ids: ArrayLike<number>, ranks: ArrayLike<number>): Promise<void> {
    for (let first = 0; first < ids.length; first += RANKS_PER_WRITE) {
      const length = Math.min(RANKS_PER_WRITE, ids.length - first);
      const rows = Array.from({ length }, (_, i) => ({ id: ids[first + i], rank: ranks[first + i] }));
      const statement = byDialect(
        sql`UPDATE pages SET rank = ${rowValues(["rank"], rows)} WHERE id = ${rowValues(["id"], rows)}`,
        sql`UPDATE pages SET rank = new.rank FROM ${rowsOf({ id: "bigint", rank: "float8" }, rows)} AS new
          WHERE pages.id = new.id AND pages.rank != new.rank`,
      );
      await this.db.change("exclusive", statement);
    }
  }
}
