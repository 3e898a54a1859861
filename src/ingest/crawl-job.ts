import { allFinished, unlessAborted, withAbort } from "../base/async.ts";
import { sumOf } from "../base/collections.ts";
import { messageOf } from "../base/errors.ts";
import { sumOfCounts } from "../base/format.ts";
import type { Interstitial } from "../document/interstitials.ts";
import type { OnStored } from "../sources/batch-committer.ts";
import type { WalkScope } from "../sources/folder/folder-import.ts";
import { ownFileTest } from "../sources/lookup.ts";
import { ResolvedSource } from "../sources/resolved-source.ts";
import { allHosts, type HostAssignment } from "../sources/web/host-assignment.ts";
import { WebSources } from "../sources/web/web-sources.ts";
import type { Source } from "../storage/sources.ts";
import type { CommitResult, Visit } from "../storage/visits.ts";
import type { Backend } from "./backend.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import { explainFewPages } from "./diagnosis.ts";
import { LiveIndexer, type SharedChanges } from "./live-indexer.ts";
import { type CrawlSummary, ProgressMeter } from "./progress.ts";
import { applyRefreshes, beginRefresh, earlyPublisher, markFinished } from "./refresh.ts";
import { loadCredentials, type SelectedSource, selectSources } from "./selection.ts";

/** A document that is larger than this when packed may take seconds to index. */
const HUGE_DOCUMENT_BYTES = 2 ** 19;
const HUGE_DOCUMENT_GRACE_MS = 1200;
/** The database may be what has cut a crawl short, and is not waited for again. */
const RECORD_PATIENCE_MS = 2000;

/** A source that takes part in a crawl, and how it has fared. */
export interface JobSource {
  resolved: ResolvedSource;
  error: string | null;
  /** What its seed showed in place of the site. */
  seedInterstitial: Interstitial | null;
  /** Whether its refresh may remove or overwrite much of it. */
  force: boolean;
}

export interface JobSources {
  sources: JobSource[];
  /** These have the database's other web sources too, whose options hold where they overlap. */
  webSources: WebSources;
}

/** How a crawl ended. It is the same for every worker that took part. */
export interface CrawlOutcome extends Pick<CrawlSummary, "pages" | "failed" | "nameOnly" | "skipped"> {
  sources: (CrawlSummary["sources"][number] & { id: number })[];
  /** The sources whose refreshes were rejected. */
  rolledBack: number[];
}

/**
 * The lifecycle of a crawl: `select`, `begin`, `fetch` and `finish`. A process that is alone runs each step once. In a
 * cluster, a `ClusterCoordinator` decides which worker runs which step, and for which hosts.
 */
export class CrawlJob {
  readonly backend: Backend;
  readonly request: CrawlRequest;
  readonly progress: ProgressMeter;
  readonly liveIndexer: LiveIndexer;
  readonly #startedAt: number;
  readonly #isShared: boolean;
  /** The ids of the sources whose crawls this job has entered in the history. */
  readonly #begun = new Set<number>();
  /** Whether a page is waiting that may take seconds to index. */
  #mayIndexSlowly = false;

  constructor(
    backend: Backend,
    request: CrawlRequest,
    cluster?: { startedAt: number; progress: ProgressMeter; changes: SharedChanges },
  ) {
    this.backend = backend;
    this.request = request;
    this.progress = cluster?.progress ?? new ProgressMeter(request.onProgress);
    this.liveIndexer = new LiveIndexer(backend, cluster?.changes);
    this.#startedAt = cluster?.startedAt ?? Date.now();
    this.#isShared = cluster !== undefined;
  }

  /** Runs the whole crawl in this process. The caller holds the crawl lock. */
  runAlone(): Promise<CrawlSummary> {
    return this.#stoppably(async () => {
      await this.backend.index.startRebuildIfNeeded(false);
      const work = await this.begin(await this.select());
      await this.fetch(work);
      // Site analysis indexes the last pages, with their templates, unless it is stopped.
      return this.summarise(await this.finish(work.sources).finally(() => this.liveIndexer.flush()));
    });
  }

  /** Makes the changes in parts of folders searchable, without site analysis. `walkScopes` is by seed. */
  updateFolders(walkScopes: ReadonlyMap<string, WalkScope>): Promise<JobSource[]> {
    const { backend, request } = this;
    return this.#stoppably(async () => {
      await backend.index.startRebuildIfNeeded(false);
      const work = await this.begin((await this.select()).filter(({ source }) => walkScopes.has(source.seed)));
      await this.fetch(work, { walkScopes });
      await this.liveIndexer.flush();
      const { heldBack } = await this.#applyRefreshes(work.sources, true);
      await backend.indexer.catchUp(request.signal);
      await backend.index.optimize(false, request.signal);
      for (const source of work.sources) {
        await markFinished(backend.store, source);
        await this.#recordEnd(source, heldBack);
      }
      return work.sources;
    });
  }

  async select(): Promise<SelectedSource[]> {
    return selectSources(await this.backend.store.sources.list(), this.request);
  }

  /** Saves the chosen sources with the options that they are to remember, and fills their queues. */
  async begin(selected: readonly SelectedSource[]): Promise<JobSources> {
    const { store } = this.backend;
    const [web, sources]: [ResolvedSource[], JobSource[]] = [[], []];
    for (const one of selected) {
      const { source, isChosen } = one;
      const { credentials, fault } = loadCredentials(one);
      // A source that cannot run keeps its stored options, and shows why it has failed.
      if (isChosen && fault !== null && source.id !== undefined) await store.sources.setError(source.id, fault);
      const isSaved = source.id === undefined || (isChosen && fault === null);
      const stored = isSaved ? await store.sources.save(source) : (source as Source);
      if (isChosen && fault !== null) await store.history.end(stored.id, { result: "failed", error: fault });
      else if (isChosen) {
        this.#begun.add(stored.id);
        await store.history.begin(stored.id, this.request.byServer ?? false);
      }
      // A page in a mirror needs its assets, whichever source's options it is fetched with.
      const options = this.request.downloads ? { ...one.options, assets: true, downloads: true } : one.options;
      const resolved = new ResolvedSource(stored, options, credentials, fault);
      if (source.kind === "web") web.push(resolved);
      if (isChosen) sources.push({ resolved, error: fault, seedInterstitial: null, force: this.request.force });
    }
    const webSources = new WebSources(web);
    for (const source of runnable(sources)) this.progress.removed += await beginRefresh(store, source, this.#startedAt);
    return { sources, webSources };
  }

  /** Fetches and imports, with the index close behind. Without `hosts`, every host is this process's. */
  fetch(
    { sources, webSources }: JobSources,
    part: { hosts?: (stop: AbortController) => HostAssignment; walkScopes?: ReadonlyMap<string, WalkScope> } = {},
  ): Promise<void> {
    const web = runnable(sources).filter(({ resolved }) => resolved.source.kind === "web");
    const local = runnable(sources).filter(({ resolved }) => resolved.source.kind !== "web");
    return withAbort([this.request.signal], async (stop) => {
      if (!this.#isShared) await this.#countBacklog(web);
      const onError = (error: unknown): void => stop.abort(error);
      const importAll = async (): Promise<void> => {
        for (const one of local)
          one.error = await this.#import(one.resolved, stop.signal, part.walkScopes?.get(one.resolved.source.seed));
      };
      const work = (): Promise<unknown> =>
        Promise.all([
          (web.length > 0 || part.hosts) && this.#crawlWeb(web, webSources, stop, part.hosts?.(stop)).catch(onError),
          importAll().catch(onError),
        ]);
      await this.liveIndexer.during(work, stop).finally(() => this.progress.set({}));
    });
  }

  /** Accepts or rejects each refresh, analyses the site, and marks the sources as finished. */
  async finish(sources: readonly JobSource[], analyse?: () => Promise<void>): Promise<CrawlOutcome> {
    const { store, indexer, parsers } = this.backend;
    const { signal, onNotice } = this.request;
    this.progress.set({ phase: "indexing", queued: 0 });
    const { rolledBack, heldBack } = await this.#applyRefreshes(sources);
    for (const { resolved } of runnable(sources)) await this.#importStoredContainers(resolved);
    await store.crawl.deleteOrphans();
    // Site analysis and the last merge take the most memory, and need no parser.
    await allFinished([parsers.threads.stopIfIdle(), analyse ? analyse() : indexer.analyse({ signal })]);
    await store.reclaimSpace(signal);
    const results: CrawlOutcome["sources"] = [];
    for (const one of sources) {
      const { id, name } = one.resolved.source;
      const { pages } = await store.reports.totals([id]);
      one.error ??= await explainFewPages(store, one, pages, onNotice);
      if (one.resolved.fault === null) await markFinished(store, one);
      await this.#recordEnd(one, heldBack);
      results.push({ id, name, pages, error: one.error });
    }
    const ids = runnable(sources).map(({ resolved }) => resolved.source.id);
    const { failed, nameOnly, skipped } = await store.reports.counts(ids);
    const pages = await store.pages.count();
    return { pages, failed: sumOfCounts(failed), nameOnly, skipped, sources: results, rolledBack };
  }

  summarise({ pages, failed, nameOnly, skipped, sources, rolledBack }: CrawlOutcome): CrawlSummary {
    for (const source of rolledBack) this.progress.discount(source);
    const { changes, removed, badLines, seconds } = this.progress;
    const unread = this.request.badOutlines.map(({ name, error }) => ({ name, pages: 0, error }));
    const results = [...sources.map(({ id: _, ...result }) => result), ...unread];
    return { pages, ...changes, removed, failed: failed + badLines, nameOnly, skipped, seconds, sources: results };
  }

  /** Enters in the history that `error` has cut short the crawls that this job began, and those of the `joined` sources. */
  async recordInterruption(error: unknown, joined: readonly number[] = []): Promise<void> {
    const recorded = this.backend.store.history.interrupt(
      [...this.#begun, ...joined],
      this.request.signal.aborted ? { result: "stopped", error: null } : { result: "failed", error: messageOf(error) },
    );
    // If it cannot be written, the crawl counts as one that died.
    await unlessAborted(recorded, AbortSignal.timeout(RECORD_PATIENCE_MS)).catch(() => {});
  }

  /** A refresh is held back if it is rejected though its source could be read. */
  async #applyRefreshes(
    sources: readonly JobSource[],
    mayEmpty = false,
  ): Promise<{ rolledBack: number[]; heldBack: number[] }> {
    const readable = sources.flatMap(({ resolved, error }) => (error === null ? resolved.source.id : []));
    const rolledBack = await applyRefreshes(this.backend.store, runnable(sources), this.progress, mayEmpty);
    return { rolledBack, heldBack: rolledBack.filter((id) => readable.includes(id)) };
  }

  /** A folder's containers are opened as it is walked. Those that were fetched wait until their refresh is judged. */
  async #importStoredContainers(resolved: ResolvedSource): Promise<void> {
    const {
      backend: { store, parsers },
      progress,
      request: { signal },
    } = this;
    const { id, kind } = resolved.source;
    if (kind !== "web" && kind !== "archive") return;
    const { importStoredContainers } = await import("../sources/containers/stored-containers.ts");
    await importStoredContainers({
      store,
      parsers,
      resolved,
      signal,
      onStored: async (visits, committed) => progress.count(visits, committed),
      onPlanned({ unchanged, removed }) {
        progress.countUnread(id, unchanged);
        progress.removed += removed;
      },
    });
  }

  async #recordEnd({ resolved: { source, fault }, error }: JobSource, heldBack: readonly number[]): Promise<void> {
    // `begin` has recorded a source that cannot run. In a shared crawl, a fault means that its workers have left.
    if (fault !== null && !this.#isShared) return;
    const result = error === null ? "succeeded" : heldBack.includes(source.id) ? "held-back" : "failed";
    await this.backend.store.history.end(source.id, { result, error }, source.finishedAt ?? Date.now());
  }

  /** A stopped crawl waits for what it has stored to be indexed, but leaves a huge page to the next crawl. */
  async #stoppably<Result>(work: () => Promise<Result>): Promise<Result> {
    const { signal } = this.request;
    signal.throwIfAborted();
    // This process has the lock, so no other crawl is running.
    await this.backend.store.history.markDied();
    const working = work().catch((error) => Promise.reject(signal.aborted ? signal.reason : error));
    return unlessAborted(working, signal, HUGE_DOCUMENT_GRACE_MS)
      .catch((error) => (this.#mayIndexSlowly ? Promise.reject(error) : working))
      .catch((error) => this.recordInterruption(error).then(() => Promise.reject(error)));
  }

  async #countBacklog(web: readonly JobSource[]): Promise<void> {
    const { pages, crawl, changes } = this.backend.store;
    const counts = await Promise.all(web.map(({ resolved }) => crawl.counts(resolved.source.id)));
    this.progress.set({ pages: await pages.count(), queued: sumOf(counts, ({ queued }) => queued) });
    this.#mayIndexSlowly = (await changes.count()) > 0;
  }

  #onStored(visits: readonly Visit[], committed: CommitResult): Promise<void> {
    this.progress.count(visits, committed);
    const changed = visits.flatMap(({ entry, outcome }, i) => {
      const { change } = committed.visits[i];
      if (outcome?.kind !== "changed" || (change !== "added" && change !== "updated")) return [];
      return { url: entry.url, bytes: outcome.version.document?.bytes.length ?? 0, isNew: change === "added" };
    });
    this.#mayIndexSlowly ||= changed.some(({ bytes }) => bytes > HUGE_DOCUMENT_BYTES);
    return this.liveIndexer.add(changed);
  }

  async #crawlWeb(
    web: JobSource[],
    webSources: WebSources,
    stop: AbortController,
    assignment?: HostAssignment,
  ): Promise<void> {
    const { store, parsers, indexer } = this.backend;
    const { concurrency, force, onNotice: notify = () => {} } = this.request;
    const { signal } = stop;
    // The thread loads its modules while this one loads the crawler.
    await parsers.threads.start();
    const { crawlWeb } = await import("../sources/web/crawler.ts");
    signal.throwIfAborted();
    const onError = (error: unknown): void => stop.abort(error);
    const publisher = earlyPublisher(store, web, onError, async () => {
      this.progress.set({ pages: await store.pages.count() });
      // In a shared crawl, the workers claim whatever has changed by themselves.
      if (!this.#isShared) await indexer.catchUp(signal);
    });
    const onStored: OnStored = (visits, committed) => {
      publisher.add(committed.stagedPageSources);
      return this.#onStored(visits, committed);
    };
    const hosts = assignment ?? allHosts(store.crawl, signal, onError);
    const setup = { store, parsers, webSources, hosts, concurrency, force, signal, onError, onStored, notify };
    const resolved = web.map((source) => source.resolved);
    const crawls = await crawlWeb({ ...setup, startedAt: this.#startedAt }, resolved).finally(publisher.stop);
    for (const [i, { error, seedInterstitial }] of crawls.entries()) Object.assign(web[i], { error, seedInterstitial });
    this.progress.removed += sumOf(crawls, ({ removed }) => removed);
  }

  /** Returns why the source failed, if it did. */
  async #import(resolved: ResolvedSource, signal: AbortSignal, walkScope?: WalkScope): Promise<string | null> {
    const { backend, progress, request } = this;
    const { id, kind } = resolved.source;
    // Only the web's queue is in the store.
    const onStored: OnStored = (visits, committed) => this.#onStored(visits, { ...committed, queueGrowth: 0 });
    const setup = { store: backend.store, parsers: backend.parsers, resolved, signal, onStored };
    if (kind === "archive") return new (await import("../sources/warc/archive-import.ts")).WarcImporter(setup).run();
    if (kind === "records")
      return (await import("../sources/records/record-import.ts")).importRecords(setup, () => progress.badLines++);
    // A new kind of source fails to compile here until it has an importer.
    kind satisfies "folder" | "web" | "program";
    const { importFolder } = await import("../sources/folder/folder-import.ts");
    return importFolder({
      ...setup,
      walkScope: { places: new Set([""]), ...walkScope, mayBeEmpty: request.force || (walkScope?.mayBeEmpty ?? false) },
      isOwnFile: ownFileTest(backend.path),
      onPlanned({ unchanged, removed }) {
        progress.countUnread(id, unchanged);
        progress.removed += removed;
      },
      onQueued: (growth) => progress.countQueued(growth),
    });
  }
}

/** The sources that have all they need to run. */
export function runnable(sources: readonly JobSource[]): JobSource[] {
  return sources.filter(({ resolved }) => resolved.fault === null);
}
