import { resolve } from "node:path";
import type { Answer, AskOptions } from "../answer/types.ts";
import { ItsyError } from "../base/errors.ts";
import type { Block } from "../extract/document.ts";
import { EmbeddedIndex } from "../indexing/embedded-index.ts";
import type { SearchIndex } from "../indexing/search-index.ts";
import { toRequest } from "../search/request.ts";
import type { SearchOptions, SearchResult } from "../search/types.ts";
import type { PageRecord } from "../sources/record.ts";
import { hasContent, IN_MEMORY } from "../store/sqlite/connection.ts";
import { missingFile } from "../store/sqlite/errors.ts";
import { SqliteStore } from "../store/sqlite/store.ts";
import { Workers } from "../workers/workers.ts";
import type { Backend } from "./backend.ts";
import type { Config } from "./config.ts";
import type { CrawlOptions, CrawlSummary } from "./crawl-types.ts";
import type { Holdings } from "./holdings.ts";
import type { BrokenLink, Link } from "./links.ts";
import type { LocalFile } from "./local-files.ts";
import type { NotablePages, Overview } from "./overview.ts";
import type { Page } from "./pages.ts";
import type { Status } from "./status.ts";
import type { Why } from "./why.ts";

export interface OpenOptions {
  /** The path of an `itsy.toml`. None is read unless it is named. */
  config?: string;
}

/** Opens the database at `path`. If there is none, it is empty until the first source or record creates it. */
export async function open(path: string, options: OpenOptions = {}): Promise<Engine> {
  const config =
    options.config === undefined ? undefined : await (await import("./config.ts")).loadConfig(options.config);
  return new Engine(path, config, false);
}

/** One database: its sources, pages and index. Code that only a crawl needs is loaded by the first crawl. */
export class Engine {
  readonly #path: string;
  readonly #config: Config | undefined;
  readonly #mustExist: boolean;
  readonly #notify: ((message: string) => void) | undefined;
  readonly #workers = new Workers();
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  #file: Backend | undefined;
  #blank: Backend | undefined;
  #rebuilding: Promise<void> | undefined;

  /** @internal */
  constructor(path: string, config: Config | undefined, mustExist: boolean, notify?: (message: string) => void) {
    if (typeof path !== "string" || path === "")
      throw new ItsyError("usage", "the path of a database is needed, such as itsy.db");
    if (/^[a-z]+:\/\//i.test(path)) throw new ItsyError("usage", "the database must be a file's path, and not a URL");
    this.#path = resolve(path);
    this.#config = config;
    this.#mustExist = mustExist;
    this.#notify = notify;
    if (hasContent(this.#path)) this.#created();
  }

  /** Crawls `sources`, or with none every source that is known. It resumes an unfinished crawl, and otherwise refreshes. */
  crawl(sources: readonly string[] = [], options: CrawlOptions = {}): Promise<CrawlSummary> {
    return this.#track(async () => {
      const [{ toCrawlRequest }, { crawl }] = await Promise.all([import("./crawl-request.ts"), import("./crawl.ts")]);
      const known = hasContent(this.#path) ? await this.#created().store.sources.list() : [];
      const seeds = known.map(({ seed }) => seed);
      const request = await toCrawlRequest(sources, options, this.#config, seeds);
      const backend = request.named.length + request.configured.length > 0 ? this.#created() : this.#existing();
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
    const { hits, facets, ...totals } = await (await this.#searchable()).search(request);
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
    return this.#track(async () => (await import("./changes.ts")).deleteRecords(this.#existing(), urls));
  }

  /** Forgets a source, by its seed or name, and the pages that only it holds. */
  remove(source: string): Promise<{ name: string; removed: number }> {
    return this.#track(async () => {
      const { removeSource } = await import("./changes.ts");
      return this.#locked(this.#existing(), (backend) => removeSource(backend, source));
    });
  }

  /** Takes the pages at these URLs or globs out of every result, and keeps them out. Returns how many there were. */
  block(patterns: readonly string[]): Promise<number> {
    return this.#track(async () =>
      (await import("./changes.ts")).setBlocked(this.#existing(), [patterns].flat(), true),
    );
  }

  unblock(patterns: readonly string[]): Promise<number> {
    return this.#track(async () =>
      (await import("./changes.ts")).setBlocked(this.#existing(), [patterns].flat(), false),
    );
  }

  /** Reads the stored pages again and rebuilds the index, without the network. */
  reindex({ signal }: { signal?: AbortSignal } = {}): Promise<{ pages: number }> {
    return this.#track(async () => {
      const { reindex } = await import("./reindex.ts");
      return this.#locked(this.#existing(), (backend) => reindex(backend, this.#config, this.#orClosing(signal)));
    });
  }

  async status(): Promise<Status> {
    return (await import("./status.ts")).statusOf(this.#existing().store);
  }

  /** @internal */
  async overview(): Promise<Overview> {
    return (await import("./overview.ts")).overviewOf(this.#existing().store);
  }

  /** @internal */
  async notablePages(limit: number): Promise<NotablePages> {
    return (await import("./overview.ts")).notablePagesOf(this.#existing().store, limit);
  }

  /** Why a URL is searchable, or is not. */
  async why(url: string): Promise<Why> {
    return (await import("./why.ts")).whyOf(this.#existing().store, url);
  }

  async show(url: string): Promise<Page> {
    const { findPage, toPage } = await import("./pages.ts");
    return toPage(await findPage(this.#existing().store, url));
  }

  /** @internal */
  async read(url: string): Promise<{ page: Page; blocks: Block[] }> {
    const { findPage, readPage } = await import("./pages.ts");
    return readPage(await findPage(this.#existing().store, url));
  }

  /** @internal The file from which a folder read this searchable page, or null. Nothing else ever gives a path. */
  async fileOf(url: string): Promise<LocalFile | null> {
    return (await import("./local-files.ts")).localFileOf(this.#existing().store, url);
  }

  /** @internal */
  async body(url: string): Promise<Uint8Array> {
    const { findPage, bodyOf } = await import("./pages.ts");
    const { store } = this.#existing();
    return bodyOf(store, await findPage(store, url));
  }

  /** @internal */
  async linksAround(url: string): Promise<{ in: Link[]; out: Link[] }> {
    const { findPage, linksAround } = await import("./pages.ts");
    const { store } = this.#existing();
    return linksAround(store, await findPage(store, url));
  }

  /** @internal */
  async wordCounts(url: string): Promise<{ word: string; count: number }[]> {
    return (await import("./pages.ts")).wordCountsOf(await this.show(url));
  }

  /** The searchable URLs in order, or with `all` every URL that was met. */
  async *urls({ all = false }: { all?: boolean } = {}): AsyncGenerator<string> {
    const { store } = this.#existing();
    const isBlocked = (await import("../url/glob.ts")).blockTest(await store.pages.blockedPatterns());
    for await (const urls of store.reports.urls(!all)) yield* urls.filter((url) => !isBlocked(url));
  }

  async *pages(): AsyncGenerator<Page> {
    const { toPage } = await import("./pages.ts");
    for await (const pages of this.#existing().store.pages.all()) for (const page of pages) yield toPage(page);
  }

  async *links(): AsyncGenerator<Link> {
    const { linksOf } = await import("./links.ts");
    for await (const { from, to, text } of linksOf(this.#existing().store)) yield { from, to, text };
  }

  async *brokenLinks(): AsyncGenerator<BrokenLink> {
    yield* (await import("./links.ts")).brokenLinksOf(this.#existing().store);
  }

  /** @internal */
  async holdings(sourceNames?: readonly string[]): Promise<Holdings> {
    return (await import("./holdings.ts")).Holdings.of(this.#existing(), sourceNames);
  }

  /** Verifies the whole file, and describes each piece of damage. */
  async check(): Promise<{ ok: boolean; problems: string[] }> {
    const { store, index } = this.#existing();
    const problems = [...(await store.check()), ...(await index.check())];
    return { ok: problems.length === 0, problems };
  }

  /** Writes a whole copy to `path`. Crawls and searches may go on meanwhile. */
  async backup(path: string): Promise<void> {
    if (!hasContent(this.#path)) throw missingFile(this.#path);
    await this.#existing().store.backup(resolve(path));
  }

  /** Replaces all that the database holds with a backup, which is verified first. */
  restore(path: string): Promise<void> {
    return this.#track(async () => (await import("./restore.ts")).restoreFile(resolve(path), this.#path));
  }

  /** Stops a running crawl, and waits for writes that are under way. */
  async close(): Promise<void> {
    const pending = [...this.#running];
    this.#closing.abort(new ItsyError("usage", "the engine was closed"));
    await Promise.allSettled(pending);
    await this.#workers.stop();
    for (const backend of [this.#file, this.#blank]) await backend?.store.close();
  }

  #connect(path: string): Backend {
    const store = new SqliteStore(path);
    return { path, store, index: new EmbeddedIndex(store.segments, this.#workers), workers: this.#workers };
  }

  #created(): Backend {
    if (this.#running.size === 0) this.#closing.signal.throwIfAborted();
    this.#file ??= this.#connect(this.#path);
    return this.#file;
  }

  /** The file if there is one by now, and otherwise an empty database in memory. */
  #existing(): Backend {
    if (this.#file || this.#closing.signal.aborted || hasContent(this.#path)) return this.#created();
    if (this.#mustExist) throw missingFile(this.#path);
    this.#blank ??= this.#connect(IN_MEMORY);
    return this.#blank;
  }

  /** The index. One that another release wrote is first built again from the pages. */
  async #searchable(): Promise<SearchIndex> {
    const { store, index } = this.#existing();
    const rebuild = async (): Promise<void> => {
      if (!(await index.resetIfUnusable(false))) return;
      this.#notify?.(`building the index of ${await store.pages.count()} pages anew for this release; it is done once`);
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
