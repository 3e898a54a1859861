import { crc32 } from "node:zlib";
import { unpackVarints } from "../../base/bytes.ts";
import { sumOf } from "../../base/collections.ts";
import { ItsyError } from "../../base/errors.ts";
import type { BlobReader, Built } from "../../index/blobs.ts";
import { DocSet } from "../../index/doc-set.ts";
import { INDEX_VERSION, LinkLayerReader, type Segment, SegmentCoreReader } from "../../index/segment.ts";
import type { NearPage, QueryVector } from "../../search/meaning.ts";
import { BinaryVectorCache, nearestAmong } from "../nearest.ts";
import { logAllPages } from "../page-rows.ts";
import { blobCache } from "./blob-cache.ts";
import type { SqliteConnection } from "./connection.ts";
import { PageSourcesCache } from "./page-sources.ts";

const CACHE_BYTES = { index: 128 * 2 ** 20, documents: 24 * 2 ** 20 };

export interface StoredSegment extends Segment {
  /** The id of its content. */
  id: number;
  linkLayerId: number | null;
  bytes: number;
}

interface SegmentRow {
  id: number;
  header: string;
  bytes: number;
  linkLayerId: number | null;
  linkLayerHeader: string | null;
  deleted: Uint8Array | null;
}

type BlobRow = { checksum: number; bytes: Uint8Array };

/** Ids are random, so that one never means two things to a cache, not even after a restore. */
function randomId(): number {
  return 1 + Math.floor(Math.random() * 2 ** 40);
}

/** The index's segments, and what a search needs of their pages. Calls are made inside `read` or `write`. */
export class SegmentStore {
  readonly memberships: PageSourcesCache;
  readonly #connection: SqliteConnection;
  readonly #cacheShare: number;
  readonly #cached: (load: BlobReader) => BlobReader;
  /** By version. It is made anew with each generation, as a restore gives a version another meaning. */
  #readDocument: BlobReader;
  readonly #codes = new BinaryVectorCache();
  #generation = -1;
  #state: { db: object; changes: string } | undefined;
  #segments: StoredSegment[] = [];

  /** Where one process has many connections, each gets a `cacheShare` of the usual room. */
  constructor(connection: SqliteConnection, cacheShare = 1) {
    this.#connection = connection;
    this.#cacheShare = cacheShare;
    this.#cached = blobCache(Math.ceil(CACHE_BYTES.index * cacheShare));
    this.#readDocument = this.#documentReader();
    this.memberships = new PageSourcesCache(connection);
  }

  get path(): string {
    return this.#connection.path;
  }

  read<Result>(work: () => Result): Result {
    return this.#connection.read(work);
  }

  write<Result>(work: () => Result): Result {
    return this.#connection.write(() => {
      const result = work();
      this.#connection.setSetting("generation", randomId());
      return result;
    });
  }

  /** The same object for as long as no connection has written anything to the file. */
  state(): object {
    const c = this.#connection;
    const { db } = c;
    const changes = `${c.value("PRAGMA data_version")} ${c.value("SELECT total_changes()")}`;
    if (this.#state?.db !== db || this.#state.changes !== changes) this.#state = { db, changes };
    return this.#state;
  }

  /** Whether this release can read the index. */
  isCurrent(): boolean {
    const c = this.#connection;
    return c.setting("index_version") === INDEX_VERSION || c.value("SELECT 1 FROM segments") === undefined;
  }

  /** The same array for as long as nothing has changed. It must not be changed itself. */
  list(): readonly StoredSegment[] {
    const c = this.#connection;
    const generation = c.setting("generation");
    if (generation === this.#generation) return this.#segments;
    const known = new Map(this.#segments.map((segment) => [segment.id, segment]));
    const rows = c.all<SegmentRow>(
      `SELECT content AS id, own.header, own.bytes, reputation AS linkLayerId, other.header AS linkLayerHeader, deleted
       FROM segments JOIN parts own ON own.id = content LEFT JOIN parts other ON other.id = reputation ORDER BY own.bytes DESC`,
    );
    this.#segments = rows.map(({ id, header, bytes, linkLayerId, linkLayerHeader, deleted }) => {
      const content = known.get(id)?.content ?? new SegmentCoreReader(JSON.parse(header), this.#reader(id));
      let linkLayer = known.get(id)?.linkLayerId === linkLayerId ? (known.get(id)?.linkLayer ?? null) : null;
      if (linkLayerId !== null && linkLayerHeader !== null)
        linkLayer ??= new LinkLayerReader(JSON.parse(linkLayerHeader), this.#reader(linkLayerId));
      return { id, linkLayerId, bytes, content, linkLayer, deleted: new DocSet(content.header.docCount, deleted) };
    });
    this.#generation = generation;
    this.#readDocument = this.#documentReader();
    return this.#segments;
  }

  add(content: Built<unknown>, linkLayer: Built<unknown> | null, deleted: DocSet): void {
    const c = this.#connection;
    const [id, linkLayerId] = [this.#addPart(content), linkLayer && this.#addPart(linkLayer)];
    c.run("INSERT INTO segments VALUES (?, ?, ?)", id, linkLayerId, deleted.bits);
    c.setSetting("index_version", INDEX_VERSION);
  }

  remove({ id, linkLayerId }: StoredSegment): void {
    this.#connection.run("DELETE FROM segments WHERE content = ?", id);
    this.#connection.run("DELETE FROM parts WHERE id IN (?, ?)", id, linkLayerId);
  }

  setDeleted({ id }: StoredSegment, deleted: DocSet): void {
    this.#connection.run("UPDATE segments SET deleted = ? WHERE content = ?", deleted.bits, id);
  }

  setLinkLayer({ id, linkLayerId }: StoredSegment, linkLayer: Built<unknown>): void {
    this.#connection.run("DELETE FROM parts WHERE id = ?", linkLayerId);
    this.#connection.run("UPDATE segments SET reputation = ? WHERE content = ?", this.#addPart(linkLayer), id);
  }

  /** Drops the whole index, and notes that every page is to be indexed. */
  clear(): void {
    for (const table of ["segments", "parts"]) this.#connection.run(`DELETE FROM ${table}`);
    this.#connection.perform(logAllPages());
    this.setRebuilding(true);
  }

  /** Whether the index was cleared, and has not been made whole since. */
  isRebuilding(): boolean {
    return this.#connection.setting("rebuilding") === 1;
  }

  setRebuilding(isRebuilding: boolean): void {
    this.#connection.setSetting("rebuilding", Number(isRebuilding));
  }

  /** Whether a change is still the latest to its URL, and nobody has indexed it. */
  isPending(revision: number): boolean {
    return this.#connection.value("SELECT 1 FROM changes WHERE revision = ?", revision) === 1;
  }

  /** A searchable page's stored document, and the blocks of it that are template. */
  document(id: number): { document: Uint8Array; template: number[] } | undefined {
    const sql = "SELECT version, template FROM searchable WHERE id = ?";
    const row = this.#connection.get<{ version: number; template: Uint8Array }>(sql, id);
    return row && { document: this.#readDocument(row.version), template: unpackVarints(row.template) };
  }

  nearest(query: QueryVector, ids?: Pick<ReadonlySet<number>, "has">): NearPage[] {
    const pages = this.#connection.perform(this.#codes.pages(query));
    return this.#connection.perform(nearestAmong(ids ? pages.filter(({ id }) => ids.has(id)) : pages, query));
  }

  isSearchable(id: number): boolean {
    return this.#connection.value("SELECT 1 FROM pages WHERE id = ? AND hidden IS NULL", id) === 1;
  }

  languageOf(id: number): string | undefined {
    const sql = "SELECT language FROM searchable JOIN versions ON versions.id = version WHERE searchable.id = ?";
    return this.#connection.value(sql, id);
  }

  sourceNames(): { name: string; seed: string }[] {
    return this.#connection.all("SELECT name, seed FROM sources");
  }

  /** The URLs of the pages that the index should have as they are, and of those that it is known to be behind on. */
  expectedUrls(): { indexed: string[]; pending: string[] } {
    const c = this.#connection;
    return {
      indexed: c.column("SELECT url FROM searchable WHERE url NOT IN (SELECT url FROM changes)"),
      pending: c.column("SELECT url FROM changes"),
    };
  }

  /** How many blobs are missing or fail their checksum. */
  countBadBlobs(): number {
    const c = this.#connection;
    const incomplete = "parts WHERE bytes != (SELECT total(length(blobs.bytes)) FROM blobs WHERE part = id)";
    let bad = c.value<number>(`SELECT count(*) FROM ${incomplete}`) ?? 0;
    const blobs = c.db.prepare<[], BlobRow>("SELECT checksum, bytes FROM blobs");
    for (const { checksum, bytes } of blobs.iterate()) if (crc32(bytes) !== checksum) bad++;
    return bad;
  }

  #addPart({ header, blobs }: Built<unknown>): number {
    const c = this.#connection;
    const id = randomId();
    const bytes = sumOf(blobs, ({ length }) => length);
    c.run("INSERT INTO parts VALUES (?, ?, ?)", id, JSON.stringify(header), bytes);
    for (const [number, blob] of blobs.entries())
      c.run("INSERT INTO blobs VALUES (?, ?, ?, ?)", id, number, crc32(blob), blob);
    return id;
  }

  /** SQLite gives a blob only whole, and the long pages are those that are most often hits. */
  #documentReader(): BlobReader {
    return blobCache(Math.ceil(CACHE_BYTES.documents * this.#cacheShare))((version) => {
      const document = this.#connection.value<Uint8Array>("SELECT document FROM documents WHERE version = ?", version);
      if (document) return document;
      throw new ItsyError("database", `${this.path} has lost the text of a page; "itsy check" says more`);
    });
  }

  #reader(part: number): BlobReader {
    return this.#cached((number) => {
      const sql = "SELECT checksum, bytes FROM blobs WHERE part = ? AND number = ?";
      const row = this.#connection.get<BlobRow>(sql, part, number);
      if (!row || crc32(row.bytes) !== row.checksum)
        throw new ItsyError("database", `the index in ${this.path} is damaged; mend it with "itsy reindex"`);
      // A plain view, as the decoders are fastest when they meet one kind of array.
      return new Uint8Array(row.bytes.buffer, row.bytes.byteOffset, row.bytes.length);
    });
  }
}
