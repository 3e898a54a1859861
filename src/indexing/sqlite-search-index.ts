import { hasStemmers, loadStemmers, stemLanguage } from "../analysis/stem.ts";
import { sumOf } from "../base/collections.ts";
import { ItsyError } from "../base/errors.ts";
import { GenerationalCache } from "../base/generational-cache.ts";
import { hashText } from "../base/hash.ts";
import { ThreadPool } from "../base/thread-pool.ts";
import type { DocumentLinkLayer } from "../index/build.ts";
import { DocSet } from "../index/doc-set.ts";
import type { Merged } from "../index/merge.ts";
import { pickMerge } from "../index/merge-policy.ts";
import type { PageCatalog } from "../search/catalog.ts";
import { presenceOf, type SearchRequest } from "../search/request.ts";
import { RestrictedSnapshot } from "../search/restricted/snapshot.ts";
import { hasPage } from "../search/restricted/visibility.ts";
import { RestrictedVocabulary } from "../search/restricted/vocabulary.ts";
import { ImpactCache } from "../search/scoring/impact-cache.ts";
import { search } from "../search/search.ts";
import { SegmentSearcher } from "../search/segment-searcher.ts";
import { IndexSnapshot } from "../search/snapshot.ts";
import { suggest } from "../search/suggest.ts";
import type { SearchResult } from "../search/types.ts";
import { SegmentVocabulary } from "../search/vocabulary.ts";
import type { PageChange } from "../storage/changes.ts";
import type { SegmentStore, StoredSegment } from "../storage/sqlite/segment-store.ts";
import { type LinkSignalReader, NO_SIGNALS, signalsById } from "./link-signals.ts";
import { PageCache } from "./page-cache.ts";
import type { SearchIndex } from "./search-index.ts";

const REMEMBERED_VISITORS = 100;
const MERGE_INPUTS = { busy: 8, thorough: 2 };

/** Our own index, in the same file as the pages. Segments are built and merged outside any transaction. */
export class SqliteSearchIndex implements SearchIndex {
  readonly logsLinkSignals = false;
  readonly #store: SegmentStore;
  readonly #threads = new ThreadPool("dist/threads/indexer/tasks.js", () => import("./tasks.ts"));
  readonly #pages: PageCache;
  readonly #catalog: PageCatalog;
  readonly #snapshots = new WeakMap<readonly StoredSegment[], IndexSnapshot>();
  readonly #impacts = new ImpactCache();
  #restricted: { whole: IndexSnapshot; byKey: GenerationalCache<string, RestrictedSnapshot> } | undefined;

  constructor(store: SegmentStore) {
    this.#store = store;
    const pages = new PageCache(store);
    this.#pages = pages;
    this.#catalog = {
      text: (id) => pages.text(id),
      sourcesOf: (id) => pages.sourcesOf(id),
      nearest: (query, ids) => store.nearest(query, ids),
      sources: () => store.sourceNames(),
      memberships: () => store.memberships.lookup(),
    };
  }

  async update(changes: readonly PageChange[]): Promise<void> {
    const store = this.#store;
    const sorted = changes.toSorted((a, b) => (a.url < b.url ? -1 : 1));
    // The thread needs no summaries, which would double the buffers that are copied to it.
    const pages = sorted.flatMap(({ page }) => page ?? []).map(({ blockSummaries: _, ...page }) => page);
    const bytes = sumOf(pages, ({ document }) => document.length);
    const content = pages.length > 0 ? await this.#threads.run("contentOf", pages, bytes) : null;
    store.write(() => {
      const current = new Set(sorted.filter(({ revision }) => store.isPending(revision)).map(({ url }) => url));
      this.#delete([...current]);
      const overtaken = new DocSet(pages.length);
      for (const [doc, { url }] of pages.entries()) if (!current.has(url)) overtaken.add(doc);
      if (content && overtaken.count() < pages.length) store.add(content, null, overtaken);
    });
  }

  async setLinkSignals(read: LinkSignalReader, signal?: AbortSignal): Promise<void> {
    const store = this.#store;
    const list = (): { id: number; pages: ArrayLike<number> }[] =>
      store.read(() => store.list().map(({ id, content }) => ({ id, pages: content.columns.ids })));
    // A running crawl adds segments all the time. Of the new ones, only those that a missed page was merged into are due.
    let missed: Set<number> | undefined;
    for (let due = list(); due.length > 0; ) {
      const [wanted, lost] = [missed, new Set<number>()];
      for (const segment of due) {
        const pages = Array.from(segment.pages);
        if (await this.#setLinkLayer(segment.id, pages, read, signal)) continue;
        for (const page of pages) if (wanted?.has(page) !== false) lost.add(page);
      }
      missed = lost;
      due = lost.size === 0 ? [] : list().filter(({ pages }) => Array.from(pages).some((page) => lost.has(page)));
    }
  }

  async endRebuild(): Promise<void> {
    const store = this.#store;
    if (store.read(() => store.isRebuilding())) store.write(() => store.setRebuilding(false));
  }

  async optimize(thorough: boolean, signal?: AbortSignal): Promise<void> {
    const store = this.#store;
    for (;;) {
      const sizes = store
        .read(() => store.list())
        .map(({ id, bytes, content, deleted }) => {
          return { id, bytes, docCount: content.header.docCount, deletedCount: deleted.count() };
        });
      const inputs = pickMerge(sizes, thorough ? MERGE_INPUTS.thorough : MERGE_INPUTS.busy);
      if (inputs.length === 0) return;
      const job = { path: store.path, ids: inputs.map(({ id }) => id) };
      const bytes = sumOf(inputs, (input) => input.bytes);
      const result = await this.#threads.run("merge", job, bytes, { signal });
      if (result) store.write(() => this.#replace(job.ids, result.linkLayerIds, result.merged));
      // A merge reads the file by its path. If it misses what this connection still has, trying again would never end.
      else if (store.read(() => job.ids.every((id) => store.list().some((segment) => segment.id === id))))
        throw new ItsyError(
          "database",
          `${store.path} was deleted or moved while it was in use; run the command again`,
        );
    }
  }

  async startRebuildIfNeeded(verify: boolean): Promise<boolean> {
    const store = this.#store;
    const [isCurrent, isRebuilding] = store.read(() => [store.isCurrent(), store.isRebuilding()]);
    if (isCurrent && !(verify && (await this.check()).length > 0)) return isRebuilding;
    store.write(() => store.clear());
    return true;
  }

  async search(request: SearchRequest): Promise<Omit<SearchResult, "tookMs">> {
    return this.#withSnapshot((snapshot) => search(this.#searcher(snapshot, request, presenceOf(request)), request));
  }

  async suggest(request: SearchRequest): Promise<string[]> {
    return this.#withSnapshot((snapshot) => suggest(this.#searcher(snapshot, request, 0), request));
  }

  async checkVectorSearch(): Promise<void> {}

  async externalBytes(): Promise<number> {
    return 0;
  }

  async check(): Promise<string[]> {
    return this.#store.read(() => checkIndex(this.#store));
  }

  close(): Promise<void> {
    return this.#threads.stop();
  }

  /** False if the segment has gone. */
  async #setLinkLayer(id: number, pages: number[], read: LinkSignalReader, signal?: AbortSignal): Promise<boolean> {
    const store = this.#store;
    const find = (): StoredSegment | undefined => store.list().find((segment) => segment.id === id);
    const languages = store.read(find)?.content.header.languages;
    if (!languages) return false;
    const languageOf = (page: number): string =>
      languages.length === 1 ? languages[0] : stemLanguage(store.languageOf(page) ?? "");
    const signals = await signalsById(read(new Set(pages)));
    const describe = (page: number): DocumentLinkLayer => {
      const { popularity, anchors } = signals.get(page) ?? NO_SIGNALS;
      return { popularity, anchors, language: anchors.length > 0 ? languageOf(page) : "en" };
    };
    const documents = store.read(() => pages.map(describe));
    const size = sumOf(documents, ({ anchors }) => 10 * anchors.length);
    const linkLayer = await this.#threads.run("linkLayerOf", documents, size, { signal });
    return store.write(() => {
      const segment = find();
      if (segment) store.setLinkLayer(segment, linkLayer);
      return segment !== undefined;
    });
  }

  #searcher(snapshot: IndexSnapshot, { visibility }: SearchRequest, presence: number): SegmentSearcher {
    if (!visibility)
      return new SegmentSearcher(new SegmentVocabulary(snapshot), this.#catalog, presence, this.#impacts.of(snapshot));
    if (this.#restricted?.whole !== snapshot)
      this.#restricted = { whole: snapshot, byKey: new GenerationalCache(REMEMBERED_VISITORS) };
    const { byKey } = this.#restricted;
    const own = byKey.get(visibility.key) ?? byKey.set(visibility.key, new RestrictedSnapshot(snapshot, visibility));
    // A hidden page that is nearer to the query would raise the bar for the visitor's own.
    const visible = { has: (id: number): boolean => hasPage(visibility.pages, id) };
    const nearest: PageCatalog["nearest"] = (query, ids = visible) => this.#catalog.nearest(query, ids);
    return new SegmentSearcher(new RestrictedVocabulary(own), { ...this.#catalog, nearest }, presence);
  }

  async #withSnapshot<Result>(work: (snapshot: IndexSnapshot) => Result): Promise<Result> {
    const store = this.#store;
    for (;;) {
      const attempt = store.read(() => {
        const segments = store.list();
        this.#pages.revalidate();
        let snapshot = this.#snapshots.get(segments);
        if (!snapshot) {
          if (!store.isCurrent())
            throw new ItsyError("database", `the index in ${store.path} is from another release; run "itsy reindex"`);
          snapshot = IndexSnapshot.of(segments);
          this.#snapshots.set(segments, snapshot);
        }
        const { languages } = snapshot.statistics;
        return hasStemmers(languages) ? { result: work(snapshot) } : { languages };
      });
      if (!attempt.languages) return attempt.result;
      await loadStemmers(attempt.languages);
    }
  }

  #delete(urls: readonly string[]): void {
    const hashes = urls.map(hashText);
    for (const segment of this.#store.list()) {
      const { docCount } = segment.content.header;
      const deleted = new DocSet(docCount, segment.deleted.bits);
      for (const doc of segment.content.keys.rowsOf(urls, hashes)) deleted.add(doc);
      if (deleted.count() === docCount) this.#store.remove(segment);
      else if (deleted.count() > segment.deleted.count()) this.#store.setDeleted(segment, deleted);
    }
  }

  /** The merge is thrown away if another writer has replaced any part of its inputs. Their new deletions carry over. */
  #replace(
    ids: readonly number[],
    linkLayerIds: readonly (number | null)[],
    { content, linkLayer, docMaps }: Merged,
  ): void {
    const store = this.#store;
    const inputs = ids.flatMap(
      (id, i) => store.list().find((segment) => segment.id === id && segment.linkLayerId === linkLayerIds[i]) ?? [],
    );
    if (inputs.length < ids.length) return;
    const deleted = new DocSet(content.header.docCount);
    for (const [i, input] of inputs.entries()) {
      for (const [old, doc] of docMaps[i].entries()) if (doc >= 0 && input.deleted.has(old)) deleted.add(doc);
      store.remove(input);
    }
    if (content.header.docCount > 0) store.add(content, linkLayer, deleted);
  }
}

const CURE = 'mend it with "itsy reindex"';

/** Checks the index's blobs against their checksums, and its documents against the pages. */
function checkIndex(store: SegmentStore): string[] {
  const badBlobs = store.countBadBlobs();
  if (badBlobs > 0) return [`${badBlobs} pieces of the index are missing or damaged; ${CURE}`];
  if (!store.isCurrent()) return [];

  const { indexed, pending } = store.expectedUrls();
  const unseen = new Set(indexed);
  const behind = new Set(pending);
  let strays = 0;
  for (const { content, deleted } of store.list()) {
    for (const rows = content.documents.cursor(); rows.next(); ) {
      if (!deleted.has(rows.row) && !unseen.delete(rows.key) && !behind.delete(rows.key)) strays++;
    }
  }
  return [
    ...(unseen.size > 0 ? [`${unseen.size} pages are missing from the index; ${CURE}`] : []),
    ...(strays > 0 ? [`the index has ${strays} entries too many; ${CURE}`] : []),
  ];
}
