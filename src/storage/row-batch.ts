import { entryOf } from "../base/collections.ts";
import type { HttpHeaders } from "../document/headers.ts";
import { NEXT_READERS_EDITION } from "./access.ts";
import { type BlockedTest, type Hidden, readBlocks } from "./blocks.ts";
import { enqueue } from "./host-queues.ts";
import { withoutKnownLinks } from "./known-links.ts";
import { logForIndex, logForOpenSearch } from "./page-rows.ts";
import { IS_REQUEUEING, requeueStale } from "./requeue.ts";
import { among, rowsOf, type Sql, sql } from "./sql.ts";
import { type SqlDatabase, type Steps, select } from "./sql-database.ts";
import { databaseTime, insertRows, lockUrls, newIds, updateRows } from "./tables.ts";
import { CommitUrlIds } from "./url-ids.ts";
import type { CrawlEntry, DiscoveredUrl, Miss, Outcome, Version } from "./visits.ts";

interface UrlRow {
  id: number;
  listed_date: number | null;
  checked_at: number | null;
  miss: Miss["kind"] | null;
  reason: string | null;
  detail: string | null;
  status: number | null;
  redirect: number | null;
  barren: boolean;
  version: number | null;
  /** These three are of its version. The links are read only for a URL that gets a new one. */
  document_hash: string | null;
  targets: Uint8Array | null;
  texts: Uint8Array | null;
}

interface PageRow {
  id: number;
  /** The version that searches see while a newer one is staged. */
  previous_version: number | null;
  /** Whether the running refresh has found it to be gone. */
  doomed: boolean;
  hidden: Hidden | null;
  template: Uint8Array;
}

interface EntryRow {
  source: number;
  url: number;
  /** An index into `URL_ROLES`. */
  role: number;
  depth: number;
  barren_run: number;
  /** The host in whose queue it is. */
  queued_on: string | null;
  priority: number;
  refusal: string | null;
  detail: string | null;
  held: number;
  path: string | null;
  stamp: string | null;
  /** Those that the source's record names, as JSON. */
  readers: string | null;
  /** Only an open-web crawl sets these two. */
  cash: number | null;
  score: number | null;
}

type Visited = { entry: Pick<CrawlEntry, "url" | "id" | "source">; outcome: Outcome | null };
type VersionTable = "versions" | "bodies" | "documents" | "links" | "scans";

const NO_TEMPLATE = new Uint8Array();

/** The rows of one commit. They are read and locked together, changed in memory, and written back table by table. */
export class CommitRowBatch {
  now = 0;
  /** Whether a record that was there before has other readers now. */
  changesReaders = false;
  isBlocked: BlockedTest = () => false;
  /** The sources whose new pages are staged. */
  refreshing: (number | null)[] = [];
  /** Whether a page or its links have changed, so that the edition must rise. */
  hasChanges = false;
  readonly #ids: CommitUrlIds;
  readonly #urls = new Map<number, UrlRow>();
  readonly #pages = new Map<number, PageRow>();
  /** By source and URL. */
  readonly #entries = new Map<number, Map<number, EntryRow>>();
  readonly #enqueued: EntryRow[] = [];
  readonly #dirty = { urls: new Set<UrlRow>(), pages: new Set<PageRow>(), entries: new Set<EntryRow>() };
  readonly #added: Record<VersionTable, object[]> = { versions: [], bodies: [], documents: [], links: [], scans: [] };
  readonly #refetched = new Map<number, { id: number; fetched_at: number; headers?: string }>();
  readonly #deleted: number[] = [];
  readonly #changed = new Set<number>();
  readonly #newlyHeld: number[] = [];
  #versionIds: number[] = [];

  constructor(db: SqlDatabase) {
    this.#ids = new CommitUrlIds(db);
  }

  /**
   * Returns those of the links that may change something. Rows are locked in the order of their ids, so that two commits
   * never wait for each other in a circle.
   */
  *load(visits: readonly Visited[], links: readonly DiscoveredUrl[]): Steps<readonly DiscoveredUrl[]> {
    const visited = visits.map(({ entry }) => entry);
    const sources = among([...new Set([...visited, ...links].map(({ source }) => source))]);
    // The blocks are read here, so that a page which was in flight when it was blocked never shows.
    this.isBlocked = yield* readBlocks();
    const state = yield* select<{ now: number; isRequeueing: boolean | number; id: number | null }>(sql`
      SELECT ${databaseTime()} AS now, ${IS_REQUEUEING} AS "isRequeueing", id
      FROM (SELECT 1) AS one LEFT JOIN sources ON is_refreshing AND id ${sources}`);
    [this.now, this.refreshing] = [state[0].now, state.map(({ id }) => id)];
    this.#meetUrls(visits, links);
    yield* this.#ids.assign(this.now);
    // A stale entry may look admitted, and be about to go.
    const discovered = state[0].isRequeueing ? links : yield* withoutKnownLinks(links, visited, this.#ids);

    const idsOf = (items: readonly { url: string }[]): Sql => among(items.map(({ url }) => this.idOf(url)));
    const renewed = visits.flatMap(({ entry, outcome }) => (outcome?.kind === "changed" ? entry : []));
    const ids = [...visited, ...discovered].map(({ url }) => this.idOf(url));
    const [all, dated] = [among(ids), discovered.filter(({ date }) => date !== null)];
    const changing = idsOf([...visited, ...dated]);
    // The lock is a statement of its own, as what that statement read could be older than what it waited for.
    yield lockUrls(ids);
    if (state[0].isRequeueing) yield* requeueStale(sql`source ${sources} AND url ${all}`);
    const urls = yield* select<UrlRow>(sql`
      SELECT urls.id, listed_date, checked_at, miss, reason, detail, urls.status, redirect, barren, urls.version,
        document_hash, targets, texts
      FROM urls LEFT JOIN versions ON versions.id = urls.version
        LEFT JOIN links ON links.version = urls.version AND urls.id ${idsOf(renewed)}
      WHERE urls.id ${changing}`);
    for (const row of urls) this.#urls.set(row.id, row);
    const pages = sql`SELECT id, previous_version, doomed, hidden, template FROM pages WHERE id ${changing}`;
    for (const row of yield* select<PageRow>(pages)) this.#pages.set(row.id, row);
    for (const row of yield* select<EntryRow>(sql`SELECT * FROM entries WHERE source ${sources} AND url ${all}`))
      this.#entriesOf(row.source).set(row.url, row);
    this.#versionIds = yield* newIds("versions", renewed.length);
    return discovered;
  }

  *save(): Steps {
    for (const [table, rows] of Object.entries(this.#added)) yield* insertRows(table as VersionTable, rows);
    const refetched = rowsOf({ id: "bigint", fetched_at: "bigint", headers: "text" }, [...this.#refetched.values()]);
    if (this.#refetched.size > 0)
      yield sql`UPDATE versions SET fetched_at = new.fetched_at, headers = coalesce(new.headers, versions.headers)
        FROM ${refetched} AS new WHERE versions.id = new.id`;
    if (this.#deleted.length > 0) yield sql`DELETE FROM versions WHERE id ${among(this.#deleted)}`;
    yield* updateRows("urls", [...this.#dirty.urls]);
    yield* insertRows("pages", [...this.#dirty.pages], "id");
    yield* insertRows("entries", [...this.#dirty.entries], "source, url");
    yield* enqueue(this.#enqueued);
    yield* logForOpenSearch(this.#newlyHeld.filter((id) => !this.#changed.has(id)));
    yield* logForIndex([...this.#changed]);
    if (this.changesReaders) yield NEXT_READERS_EDITION;
  }

  idOf(url: string): number {
    return this.#ids.of(url);
  }

  url(id: number): Readonly<UrlRow> {
    return this.#urls.get(id) as UrlRow;
  }

  page(id: number): Readonly<PageRow> | undefined {
    return this.#pages.get(id);
  }

  entry(source: number, id: number): Readonly<EntryRow> | undefined {
    return this.#entries.get(source)?.get(id);
  }

  setUrl(id: number, values: Partial<UrlRow>): void {
    this.#dirty.urls.add(Object.assign(this.url(id), values));
  }

  /** Adds the page if there is none. */
  setPage(id: number, values: Partial<PageRow>): void {
    const blank: PageRow = { id, previous_version: null, doomed: false, hidden: null, template: NO_TEMPLATE };
    const row = entryOf(this.#pages, id, () => blank);
    this.#dirty.pages.add(Object.assign(row, values));
  }

  putEntry(entry: EntryRow): void {
    const entries = this.#entriesOf(entry.source);
    const old = entries.get(entry.url);
    if (entry.held > 0 && !old?.held) this.#newlyHeld.push(entry.url);
    if (entry.queued_on !== null && (entry.queued_on !== old?.queued_on || entry.priority !== old.priority))
      this.#enqueued.push(entry);
    if (old) this.#dirty.entries.delete(old);
    this.#dirty.entries.add(entry);
    entries.set(entry.url, entry);
  }

  /** Whether `version` has other links than the URL's present version. */
  hasOtherLinks(id: number, { links, linkTexts }: Version): boolean {
    const { targets, texts } = this.url(id);
    const given = this.#ids.encode(links);
    return !targets || !texts || Buffer.compare(targets, given) !== 0 || Buffer.compare(texts, linkTexts) !== 0;
  }

  /** Makes it the URL's present version. The old one stays until it is deleted. */
  addVersion(id: number, content: Version, fetchedAt: number): void {
    const { kind, status, headers, bodyHash, optionsHash, document, body, rendered, links, linkTexts } = content;
    const added = this.#added;
    const version = this.#versionIds[added.versions.length];
    added.versions.push({
      id: version,
      kind,
      fetched_at: fetchedAt,
      status,
      headers: JSON.stringify(headers),
      body_hash: bodyHash,
      recipe_hash: optionsHash,
      wall: content.interstitial,
      document_hash: document?.hash,
      text_hash: document?.textHash,
      language: document?.language,
      readers: content.readers,
      is_container: document?.isContainer === true,
      name_only: document?.nameOnly !== undefined,
    });
    if (body) added.bodies.push({ version, body, rendered });
    if (document) added.documents.push({ version, block_summaries: document.blockSummaries, document: document.bytes });
    const scan = document?.scan;
    if (scan) added.scans.push({ version, languages: scan.languages, page_count: scan.pages.length, is_read: false });
    added.links.push({ version, targets: this.#ids.encode(links), texts: linkTexts });
    this.setUrl(id, { version, document_hash: document?.hash ?? null, targets: null });
  }

  /** For a version that was fetched again and had not changed. */
  touchVersion(id: number, fetchedAt: number, given: HttpHeaders | null): void {
    const headers = given ? JSON.stringify(given) : this.#refetched.get(id)?.headers;
    this.#refetched.set(id, { id, fetched_at: fetchedAt, headers });
  }

  deleteVersion(version: number | null): void {
    if (version !== null) this.#deleted.push(version);
  }

  logChange(id: number): void {
    this.#changed.add(id);
    this.hasChanges = true;
  }

  #meetUrls(visits: readonly Visited[], discovered: readonly DiscoveredUrl[]): void {
    const ids = this.#ids;
    for (const { entry, outcome } of visits) {
      ids.meet(entry.url, null, entry.id);
      if (outcome?.kind === "changed") ids.meetLinks(outcome.version.links, entry.url);
      else if (outcome && outcome.kind !== "unchanged" && outcome.redirect !== null)
        ids.meet(outcome.redirect, entry.url);
    }
    for (const { url, foundOn } of discovered) {
      if (foundOn !== null) ids.meet(foundOn, null);
      ids.meet(url, foundOn);
    }
  }

  #entriesOf(source: number): Map<number, EntryRow> {
    return entryOf(this.#entries, source, () => new Map());
  }
}
