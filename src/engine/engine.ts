import { resolve } from "node:path";
import type { Answer, AskOptions } from "../answer/types.ts";
import { ItsyError } from "../base/errors.ts";
import type { Block } from "../extract/document.ts";
import type { SearchIndex } from "../indexing/search-index.ts";
import { toRequest } from "../search/request.ts";
import type { SearchOptions, SearchResult } from "../search/types.ts";
import type { PageRecord } from "../sources/record.ts";
import { Workers } from "../workers/workers.ts";
import type { Backend } from "./backend.ts";
import { ClusterHome } from "./cluster-home.ts";
import type { Config } from "./config.ts";
import type { CrawlOptions, CrawlSummary } from "./crawl-types.ts";
import { FileHome } from "./file-home.ts";
import type { Holdings } from "./holdings.ts";
import { type Home, isCluster, type Location, locate } from "./home.ts";
import type { BrokenLink, Link } from "./links.ts";
import type { LocalFile } from "./local-files.ts";
import type { NotablePages, Overview } from "./overview.ts";
import type { Page } from "./pages.ts";
import type { Status } from "./status.ts";
import type { Why } from "./why.ts";

export interface OpenOptions {
  /** The path of an `itsy.toml`. None is read unless it is named. */
  config?: string;
  /** The URL of the OpenSearch that indexes a database in PostgreSQL. The default is `ITSY_OPENSEARCH`. */
  opensearch?: string;
}

/**
 * Opens the database at `path`, which is a file or a `postgres://` URL. If there is none, it is empty until the first
 * source or record creates it.
 */
export async function open(path: string, options: OpenOptions = {}): Promise<Engine> {
  const config =
    options.config === undefined ? undefined : await (await import("./config.ts")).loadConfig(options.config);
  return new Engine(locate(path, options.opensearch, config), config, false);
}

/** One database: its sources, pages and index. Code that only a crawl needs is loaded by the first crawl. */
export class Engine {
  readonly #home: Home;
  readonly #config: Config | undefined;
  readonly #notify: (message: string) => void;
  readonly #workers = new Workers();
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  #rebuilding: Promise<void> | undefined;
  #configApplied: Promise<void> | undefined;

  /** @internal */
  constructor(
    location: Location,
    config: Config | undefined,
    mustExist: boolean,
    notify = (_message: string): void => {},
  ) {
    const setup = { location, mustExist, workers: this.#workers, notify };
    this.#home = isCluster(location.db) ? new ClusterHome(setup) : new FileHome(setup);
    this.#config = config;
    this.#notify = notify;
  }

  /** Crawls `sources`, or with none every source that is known. It resumes an unfinished crawl, and otherwise refreshes. */
  crawl(sources: readonly string[] = [], options: CrawlOptions = {}): Promise<CrawlSummary> {
    return this.#track(async () => {
      const [{ toCrawlRequest }, { crawl }] = await Promise.all([import("./crawl-request.ts"), import("./crawl.ts")]);
      const known = (await this.#home.exists()) ? await (await this.#created()).store.sources.list() : [];
      const seeds = known.map(({ seed }) => seed);
      const request = await toCrawlRequest(sources, options, await this.#currentConfig(), seeds);
      if (request.isVoid) return (await import("./conclude.ts")).emptySummary(await this.#existing());
      const hasSources = request.named.length + request.configured.length > 0;
      const backend = hasSources ? await this.#created() : await this.#home.existing();
      return crawl(backend, { ...request, signal: this.#orClosing(options.signal) });
    });
  }

  async search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    const started = performance.now();
    const settings = this.#config?.search ?? {};
    const request = toRequest(
      query,
      { ...options, limit: options.limit ?? settings.limit, match: options.match ?? settings.match },
      settings,
    );
    const index = await this.#searchable();
    const { store } = await this.#existing();
    if (request.images) request.blocked = await store.pages.blockedPatterns();
    const { hits, facets, ...totals } = await index.search(request);
    if (totals.total === 0) await (await import("./empty-search.ts")).checkFilters(store, request);
    return {
      ...totals,
      tookMs: Math.round((performance.now() - started) * 100) / 100,
      hits,
      ...(facets && { facets }),
    };
  }

  /** Ways to complete the last word of `prefix`, the commonest first. Each has a hit. */
  async suggest(
    prefix: string,
    { limit = 8, filter }: Pick<SearchOptions, "limit" | "filter"> = {},
  ): Promise<string[]> {
    const request = toRequest(prefix, { limit, filter }, this.#config?.search ?? {});
    return (await this.#searchable()).suggest(request);
  }

  /** Answers from the passages of the pages: with a quote, or with a model's words if one is named. */
  ask(question: string, options: AskOptions = {}): Promise<Answer> {
    return this.#track(async () => {
      const { ask } = await import("../answer/ask.ts");
      return ask(this, question, { ...options, signal: this.#orClosing(options.signal) }, this.#config?.ask);
    });
  }

  /** Adds records, or replaces those with the same `url`. Once it resolves, they are durable and searches see them. */
  put(records: readonly PageRecord[]): Promise<void> {
    return this.#track(async () => (await import("./changes.ts")).putRecords(records, () => this.#created()));
  }

  delete(urls: readonly string[]): Promise<void> {
    return this.#track(async () => (await import("./changes.ts")).deleteRecords(await this.#existing(), urls));
  }

  /** Forgets a source, by its seed or name, and the pages that only it holds. */
  remove(source: string): Promise<{ name: string; removed: number }> {
    return this.#track(async () => {
      const { removeSource } = await import("./changes.ts");
      const config = await this.#currentConfig();
      return this.#locked(await this.#existing(), (backend) => removeSource(backend, source, config));
    });
  }

  /** Takes the pages at these URLs or globs out of every result, and keeps them out. Returns how many there were. */
  block(patterns: readonly string[]): Promise<number> {
    return this.#track(async () =>
      (await import("./blocks.ts")).block(await this.#existing(), [patterns].flat(), this.#notify),
    );
  }

  unblock(patterns: readonly string[]): Promise<number> {
    return this.#track(async () => (await import("./blocks.ts")).unblock(await this.#existing(), [patterns].flat()));
  }

  /** Reads the stored pages again and rebuilds the index, without the network. */
  reindex({ signal }: { signal?: AbortSignal } = {}): Promise<{ pages: number }> {
    return this.#track(async () => {
      const { reindex } = await import("./reindex.ts");
      return this.#locked(await this.#existing(), (backend) => reindex(backend, this.#config, this.#orClosing(signal)));
    });
  }

  /** @internal Indexes the changes that the index has missed, and no more. */
  catchUp({ signal }: { signal?: AbortSignal } = {}): Promise<{ pages: number }> {
    return this.#track(async () => {
      const { catchUp } = await import("./reindex.ts");
      return this.#locked(await this.#existing(), (backend) => catchUp(backend, this.#orClosing(signal)));
    });
  }

  /** @internal Whether the index has missed changes that no process is seeing to. */
  async isIndexLeftBehind(): Promise<boolean> {
    const { store } = await this.#existing();
    return !(await store.isLocked()) && (await store.pages.countChanges()) > 0;
  }

  /** @internal Copies all that a file holds to an empty cluster, and indexes it there. */
  moveTo(target: Location, signal: AbortSignal): Promise<{ pages: number }> {
    return this.#track(async () => {
      const { moveToCluster } = await import("./move.ts");
      return this.#locked(await this.#existing(), (backend) => moveToCluster(backend, target, signal, this.#notify));
    });
  }

  async status(): Promise<Status> {
    return (await import("./status.ts")).statusOf((await this.#existing()).store);
  }

  /** @internal */
  async overview(): Promise<Overview> {
    return (await import("./overview.ts")).overviewOf((await this.#existing()).store);
  }

  /** @internal */
  async notablePages(limit: number): Promise<NotablePages> {
    return (await import("./overview.ts")).notablePagesOf((await this.#existing()).store, limit);
  }

  /** Why a URL is searchable, or is not. */
  async why(url: string): Promise<Why> {
    return (await import("./why.ts")).whyOf((await this.#existing()).store, url);
  }

  async show(url: string): Promise<Page> {
    const { findPage, toPage } = await import("./pages.ts");
    return toPage(await findPage((await this.#existing()).store, url));
  }

  /** @internal */
  async read(url: string): Promise<{ page: Page; blocks: Block[] }> {
    const { findPage, readPage } = await import("./pages.ts");
    return readPage(await findPage((await this.#existing()).store, url));
  }

  /** @internal The file from which a folder read this searchable page, or null. Nothing else ever gives a path. */
  async fileOf(url: string): Promise<LocalFile | null> {
    return (await import("./local-files.ts")).localFileOf((await this.#existing()).store, url);
  }

  /** @internal */
  async body(url: string): Promise<Uint8Array> {
    const { findPage, bodyOf } = await import("./pages.ts");
    const { store } = await this.#existing();
    return bodyOf(store, await findPage(store, url));
  }

  /** @internal */
  async linksAround(url: string): Promise<{ in: Link[]; out: Link[] }> {
    const { findPage, linksAround } = await import("./pages.ts");
    const { store } = await this.#existing();
    return linksAround(store, await findPage(store, url));
  }

  /** @internal */
  async wordCounts(url: string): Promise<{ word: string; count: number }[]> {
    return (await import("./pages.ts")).wordCountsOf(await this.show(url));
  }

  /** The searchable URLs in order, or with `all` every URL that was met. */
  async *urls({ all = false }: { all?: boolean } = {}): AsyncGenerator<string> {
    const { store } = await this.#existing();
    const isBlocked = (await import("../url/glob.ts")).blockTest(await store.pages.blockedPatterns());
    for await (const urls of store.reports.urls(!all)) yield* urls.filter((url) => !isBlocked(url));
  }

  async *pages(): AsyncGenerator<Page> {
    const { toPage } = await import("./pages.ts");
    for await (const pages of (await this.#existing()).store.pages.all()) for (const page of pages) yield toPage(page);
  }

  async *links(): AsyncGenerator<Link> {
    const { linksOf } = await import("./links.ts");
    for await (const { from, to, text } of linksOf((await this.#existing()).store)) yield { from, to, text };
  }

  async *brokenLinks(): AsyncGenerator<BrokenLink> {
    yield* (await import("./links.ts")).brokenLinksOf((await this.#existing()).store);
  }

  /** @internal */
  async holdings(sourceNames?: readonly string[]): Promise<Holdings> {
    return (await import("./holdings.ts")).Holdings.of(await this.#existing(), sourceNames);
  }

  /** Verifies the whole file, and describes each piece of damage. */
  async check(): Promise<{ ok: boolean; problems: string[] }> {
    const { store, index } = await this.#home.existing();
    const problems = [...(await store.check()), ...(await index.check())];
    return { ok: problems.length === 0, problems };
  }

  /** Writes a whole copy to `path`. Crawls and searches may go on meanwhile. */
  async backup(path: string): Promise<void> {
    this.#closing.signal.throwIfAborted();
    await this.#home.backup(resolve(path));
  }

  /** Replaces all that the database holds with a backup, which is verified first. */
  restore(path: string): Promise<void> {
    return this.#track(() => this.#home.restore(resolve(path)));
  }

  /** Stops a running crawl, and waits for writes that are under way. */
  async close(): Promise<void> {
    const pending = [...this.#running];
    this.#closing.abort(new ItsyError("usage", "the engine was closed"));
    await Promise.allSettled(pending);
    await this.#workers.stop();
    await this.#home.close();
  }

  async #created(): Promise<Backend> {
    if (this.#running.size === 0) this.#closing.signal.throwIfAborted();
    return this.#home.created();
  }

  async #existing(): Promise<Backend> {
    if (this.#running.size === 0) this.#closing.signal.throwIfAborted();
    const backend = await this.#home.existing();
    this.#configApplied ??= this.#applyConfig(backend).catch((error) => {
      this.#configApplied = undefined;
      throw error;
    });
    await this.#configApplied;
    return backend;
  }

  /** A source that has left the configuration file is hidden by the next command, whichever that is. */
  async #applyConfig(backend: Backend): Promise<void> {
    if (!this.#config || !(await backend.store.sources.list()).some(({ options }) => options.configured)) return;
    const { hideUnlisted, describeUnlisted } = await import("./config-sources.ts");
    for (const source of await hideUnlisted(backend, (await this.#currentConfig()) ?? this.#config))
      this.#notify(await describeUnlisted(backend, source));
  }

  /** A server outlives edits to the file, and must not bring back a source that has left it. */
  async #currentConfig(): Promise<Config | undefined> {
    return this.#config && (await import("./config.ts")).loadConfig(this.#config.path, this.#config.absolutePath);
  }

  /** The index. One that another release wrote, or that OpenSearch lacks, is first built again from the pages. */
  async #searchable(): Promise<SearchIndex> {
    const { store, index } = await this.#existing();
    const rebuild = async (): Promise<void> => {
      if (!(await index.resetIfUnusable(false))) return;
      this.#notify(`building the index of ${await store.pages.count()} pages anew; it is done once`);
      const { Indexer } = await import("../indexing/indexer.ts");
      await new Indexer(store.pages, index).analyse(true, this.#closing.signal);
    };
    this.#rebuilding ??= rebuild().finally(() => {
      this.#rebuilding = undefined;
    });
    await this.#rebuilding;
    return index;
  }

  async #locked<Result>(backend: Backend, work: (backend: Backend) => Promise<Result>): Promise<Result> {
    const unlock = await backend.store.lock();
    return work(backend).finally(unlock);
  }

  async #track<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#closing.signal.throwIfAborted();
    const running = work();
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  #orClosing(signal: AbortSignal | undefined): AbortSignal {
    return AbortSignal.any(signal ? [signal, this.#closing.signal] : [this.#closing.signal]);
  }
}
