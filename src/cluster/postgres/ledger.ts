import { createHash } from "node:crypto";
import type { Headers } from "../../extract/headers.ts";
import type { Version } from "../../store/crawl.ts";
import type { ContentRow, EntryRow, Ledger, NewEntry } from "../../store/ledger.ts";
import { encodeTargets } from "../../store/link-targets.ts";
import type { Hidden } from "../../store/visibility.ts";
import type { Batch, PageRow, StoredEntryRow, UrlRow } from "./batch.ts";
import { noteForIndex } from "./rows.ts";
import type { Session } from "./session.ts";
import { rowsOf, sql } from "./sql.ts";
import { insert, type Row } from "./tables.ts";

const NO_TEMPLATE = new Uint8Array();

/** Changes a batch's rows in memory, and then writes each table with one statement. */
export class BatchLedger implements Ledger {
  readonly now: number;
  /** Whether the passes over all pages are out of date, and by how many the searchable pages have grown. */
  readonly growth = { editions: 0, pages: 0 };
  readonly #batch: Batch;
  readonly #urls: Map<number, UrlRow>;
  readonly #pages: Map<number, PageRow>;
  readonly #entries: Map<string, StoredEntryRow>;
  readonly #written = { urls: new Set<UrlRow>(), pages: new Set<PageRow>(), entries: new Set<StoredEntryRow>() };
  readonly #added = {
    versions: [] as Row<"versions">[],
    bodies: [] as Row<"bodies">[],
    documents: [] as Row<"documents">[],
    links: [] as Row<"links">[],
  };
  readonly #touched = new Map<number, { id: number; at: number; new_headers: string | null }>();
  readonly #deleted: number[] = [];
  readonly #changed = new Set<number>();

  constructor(batch: Batch) {
    this.now = batch.now;
    this.#batch = batch;
    this.#urls = new Map(batch.urls.map((row) => [row.id, row]));
    this.#pages = new Map(batch.pages.map((row) => [row.id, row]));
    this.#entries = new Map(batch.entries.map((row) => [`${row.source} ${row.url}`, row]));
  }

  async save(session: Session): Promise<void> {
    for (const table of ["versions", "bodies", "documents", "links"] as const)
      await insert(session, table, this.#added[table]);
    if (this.#touched.size > 0) {
      const touched = rowsOf({ id: "bigint", at: "bigint", new_headers: "text" }, [...this.#touched.values()]);
      await session.run(sql`UPDATE versions SET fetched_at = at, headers = coalesce(new_headers, headers)
        FROM ${touched} AS touched WHERE versions.id = touched.id`);
    }
    if (this.#deleted.length > 0) await session.run(sql`DELETE FROM versions WHERE id = ANY(${this.#deleted})`);
    await insert(session, "urls", [...this.#written.urls], "id");
    await insert(session, "pages", [...this.#written.pages], "id");
    await insert(session, "entries", [...this.#written.entries], "url, source");
    await noteForIndex(session, [...this.#changed]);
  }

  idOf(url: string): number {
    return this.#batch.ids.get(url) as number;
  }

  setDate(id: number, date: number): boolean {
    if (this.#url(id).listed_date === date) return false;
    this.#setUrl(id, { listed_date: date });
    return this.#pages.has(id);
  }

  setAnswer(id: number, miss: Parameters<Ledger["setAnswer"]>[1]): void {
    const { kind, reason, detail, status, redirectId } = miss ?? {};
    this.#setUrl(id, { checked_at: this.now, miss: kind, reason, detail, status, redirect: redirectId });
  }

  setBarren(id: number, barren: boolean): void {
    this.#setUrl(id, { barren });
  }

  entry(source: number, id: number): EntryRow | undefined {
    const row = this.#entries.get(`${source} ${id}`);
    return row && { ...row, barrenRun: row.barren_run, queuedOn: row.queued_on };
  }

  putEntry(source: number, id: number, { barrenRun, queuedOn, ...entry }: NewEntry): void {
    const old = this.#entries.get(`${source} ${id}`);
    // The index knows which sources hold each page.
    if (entry.held > 0 && !old?.held) this.#changed.add(id);
    const row = Object.assign(old ?? {}, { ...entry, source, url: id, barren_run: barrenRun, queued_on: queuedOn });
    this.#entries.set(`${source} ${id}`, row);
    this.#written.entries.add(row);
  }

  setBarrenRun(source: number, id: number, barrenRun: number): void {
    const row = this.#entries.get(`${source} ${id}`);
    if (row) this.#written.entries.add(Object.assign(row, { barren_run: barrenRun }));
  }

  content(id: number): ContentRow {
    const { version, document_hash: documentHash } = this.#url(id);
    const page = this.#pages.get(id);
    const { previous_version: previousVersion = null, hidden = null } = page ?? {};
    return { version, documentHash, isPage: page !== undefined, previousVersion, hidden };
  }

  hasOtherLinks(id: number, { links, linkTexts }: Version): boolean {
    const targets = encodeTargets(links, (url) => this.idOf(url));
    return !this.#url(id).links_hash?.equals(createHash("sha256").update(targets).update(linkTexts).digest());
  }

  addVersion(id: number, content: Version, fetchedAt: number): void {
    const { kind, status, headers, bodyHash, recipeHash, document, body, rendered, wall, links, linkTexts } = content;
    const added = this.#added;
    const version = this.#batch.versionIds[added.versions.length];
    added.versions.push({
      id: version,
      kind,
      fetched_at: fetchedAt,
      status,
      headers: JSON.stringify(headers),
      body_hash: bodyHash,
      recipe_hash: recipeHash,
      document_hash: document?.hash,
      text_hash: document?.textHash,
      language: document?.language,
      wall,
    });
    if (body) added.bodies.push({ version, body, rendered });
    if (document) added.documents.push({ version, block_summaries: document.blockSummaries, document: document.bytes });
    added.links.push({ version, targets: encodeTargets(links, (url) => this.idOf(url)), texts: linkTexts });
    this.#setUrl(id, { version, document_hash: document?.hash ?? null, links_hash: null });
  }

  touchVersion(version: number, fetchedAt: number, headers: Headers | null): void {
    const newHeaders = headers ? JSON.stringify(headers) : (this.#touched.get(version)?.new_headers ?? null);
    this.#touched.set(version, { id: version, at: fetchedAt, new_headers: newHeaders });
  }

  deleteVersion(version: number | null): void {
    if (version !== null) this.#deleted.push(version);
  }

  dropVersion(id: number): void {
    this.deleteVersion(this.#url(id).version);
    this.#setUrl(id, { version: null, document_hash: null, links_hash: null });
  }

  isLivePage(id: number): boolean {
    return this.#pages.get(id)?.doomed === false;
  }

  addPage(id: number, hidden: Hidden | null): void {
    const row = { id, previous_version: null, doomed: false, hidden, rank: 0, template: NO_TEMPLATE };
    this.#pages.set(id, row);
    this.#written.pages.add(row);
    this.growth.pages += Number(hidden === null);
  }

  setHidden(id: number, hidden: Hidden | null): void {
    this.growth.pages += Number(hidden === null) - Number(this.#pages.get(id)?.hidden === null);
    this.#setPage(id, { hidden });
  }

  setDoomed(id: number, doomed: boolean): void {
    if (this.#pages.get(id)?.doomed !== doomed) this.#setPage(id, { doomed });
  }

  stagePage(id: number, previousVersion: number | null): void {
    this.#setPage(id, { previous_version: previousVersion });
  }

  renewPage(id: number): void {
    this.#setPage(id, { previous_version: null, template: NO_TEMPLATE });
  }

  noteChange(id: number): void {
    this.#changed.add(id);
    this.noteEdition();
  }

  noteEdition(): void {
    this.growth.editions = 1;
  }

  #url(id: number): UrlRow {
    return this.#urls.get(id) as UrlRow;
  }

  #setUrl(id: number, values: Partial<UrlRow>): void {
    this.#written.urls.add(Object.assign(this.#url(id), values));
  }

  #setPage(id: number, values: Partial<PageRow>): void {
    const row = this.#pages.get(id);
    if (row) this.#written.pages.add(Object.assign(row, values));
  }
}
