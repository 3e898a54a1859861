import { readFile } from "node:fs/promises";
import type { Answer, AnswerCorpus, AskOptions, CorpusMeaning } from "../answer/types.ts";
import { ItsyError } from "../base/errors.ts";
import { rerankerOf } from "../config/embed-settings.ts";
import type { Visitor } from "../config/principals.ts";
import type { Database } from "../database/database.ts";
import {
  namedPages,
  type ResultWith,
  type SerialisedHits,
  type TaskResults,
  type Untimed,
} from "../database/search-tasks.ts";
import { decompressBody } from "../document/body.ts";
import type { Block } from "../document/document.ts";
import type { LinkedBlock } from "../document/link-spans.ts";
import { type BrokenLink, brokenLinksOf, type Link, linksOf } from "../reports/links.ts";
import { type Curation, withCurations } from "../search/curations.ts";
import { checkFilters } from "../search/filter-errors.ts";
import { type SearchRequest, toRequest, withOwnerDefaults } from "../search/request.ts";
import type { SearchOptions, SearchResult, SearchSettings } from "../search/types.ts";
import type { OpenMember } from "../sources/containers/open-member.ts";
import type { LocalFile } from "../sources/lookup.ts";
import { type Page, readPage, type StoredPage } from "../storage/pages.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import type { CaptureReader } from "./captures.ts";
import { listPages, listUrls } from "./listings.ts";
import type { MarkdownPage } from "./markdown-page.ts";
import { searchByMeaning } from "./meaning-search.ts";
import { idTestOf, PageFilter } from "./page-filter.ts";
import type { PublicPages } from "./public-pages.ts";

/** What is cheap enough to ask of a database again and again. */
export interface Overview {
  pages: number;
  /** Less those that have left the configuration file. */
  sources: Source[];
  /** Whether any process is crawling. */
  isCrawling: boolean;
}

/**
 * All that a visitor can read: hits, spelling, suggestions, answers, stored copies, files, links and exports. The library,
 * the server and MCP read through it alone, so a page that it hides is hidden everywhere.
 */
export class Reader implements AnswerCorpus {
  readonly #database: Database;
  readonly #filter: string;
  /** They stand in for the stored ones. */
  readonly #curations: readonly Curation[] | undefined;
  readonly #pages: PageFilter;

  /** Every search and suggestion is kept to the pages that match `filter`. Without a visitor, no rule holds. */
  constructor(database: Database, filter = "", visitor: Visitor | null = null, curations?: readonly Curation[]) {
    this.#pages = new PageFilter(database, visitor);
    this.#database = database;
    this.#filter = filter;
    this.#curations = curations;
  }

  /** The owner's choice in the configuration, which comes before a terminal's locale. */
  get preferredLanguages(): SearchOptions["preferLanguage"] {
    return this.#database.config?.search.preferLanguage;
  }

  within(filter: string): Reader {
    return new Reader(this.#database, this.#narrowed(filter), this.#pages.visitor, this.#curations);
  }

  /** Reads what an index of only this visitor's pages would give. Null stands for the owner, who may read all. */
  as(visitor: Visitor | null): Reader {
    return new Reader(this.#database, this.#filter, visitor, this.#curations);
  }

  /** Searches as if these synonyms, pins and boosts were the stored ones. */
  withCurations(curations: readonly Curation[]): Reader {
    return new Reader(this.#database, this.#filter, this.#pages.visitor, curations);
  }

  /** The synonyms, pins and boosts in force: those of the configuration file, and the stored ones. */
  async searchSettings(): Promise<Required<SearchSettings>> {
    const curations = this.#curations ?? (await (await this.#store()).curations.list());
    return withCurations(this.#database.config?.search, curations);
  }

  search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    return this.#search("search", query, options);
  }

  /** As `search`, with the hits as JSON. */
  serialisedSearch(query: string, options: SearchOptions = {}): Promise<ResultWith<SerialisedHits>> {
    return this.#search("serialisedSearch", query, options);
  }

  async suggest(
    prefix: string,
    { limit = 8, filter }: Pick<SearchOptions, "limit" | "filter"> = {},
  ): Promise<string[]> {
    const request = this.#request(prefix, { limit, filter });
    const backend = await this.#database.searchable();
    Object.assign(request, await this.searchSettings());
    const visibility = await this.#pages.visibilityOf(await this.#pages.grant());
    return (await this.#database.executor.run(backend, "suggest", { ...request, visibility })).result;
  }

  ask(question: string, options: AskOptions = {}): Promise<Answer> {
    const { config } = this.#database;
    const meaning = options.meaning ?? config?.search.meaning;
    const ask = async (signal: AbortSignal): Promise<Answer> =>
      (await import("../answer/ask.ts")).ask(this, question, { ...options, meaning, signal }, config?.ask);
    return this.#database.track(ask, options.signal);
  }

  async meaning(rerankModel?: string): Promise<CorpusMeaning | null> {
    const { settings, space } = (await (await this.#store()).vectors.state()) ?? {};
    if (!settings || !space) return null;
    const name = rerankModel === undefined ? settings.rerankModel : rerankerOf(rerankModel);
    return {
      chunkLength: space.chunkLength,
      withCrossEncoder: async (work) => (name === null ? null : this.#database.models.withCrossEncoder(name, work)),
    };
  }

  async overview(): Promise<Overview> {
    const store = await this.#store();
    const grant = await this.#pages.grant();
    const listed = (await store.sources.list()).filter(({ isUnlisted }) => !isUnlisted);
    const sources = await this.#pages.sourcesAmong(listed, grant);
    const isUnfinished = sources.some(({ startedAt, finishedAt }) => startedAt !== null && finishedAt === null);
    return {
      pages: grant?.count ?? (await this.#database.pageCounter.count(store)),
      sources,
      isCrawling: isUnfinished && (await store.isLocked()),
    };
  }

  /** Null if there is no such page. `url` may be typed loosely, or be a file's path. */
  async read(url: string): Promise<{ page: Page; blocks: Block[] } | null> {
    const stored = await this.#find(url);
    return stored && readPage(stored);
  }

  /** As `read`, with the links in each block. It costs a parse of the page. */
  async readWithLinks(url: string): Promise<{ page: Page; blocks: LinkedBlock[] } | null> {
    const { page, blocks } = (await this.read(url)) ?? {};
    if (!page || !blocks) return null;
    const { withLinks } = await import("./links/linked-blocks.ts");
    return { page, blocks: await withLinks(await this.#store(), idTestOf(await this.#pages.grant()), page, blocks) };
  }

  /** A Markdown page as its author laid it out. Null for any other, and if only its stored text can be had. */
  async markdown({ url, type }: Page): Promise<MarkdownPage | null> {
    if (type !== "md" || !(await this.#pages.shows(url))) return null;
    return (await import("./markdown-page.ts")).readMarkdownPage(await this.#store(), this.#pages, url);
  }

  async page(url: string): Promise<Page> {
    return readPage(await this.#get(url)).page;
  }

  /** The response or file that a page was read from. */
  async body(typed: string): Promise<Uint8Array> {
    const { url } = await this.#get(typed);
    const response = await (await this.#store()).pages.response(url);
    if (response) return decompressBody(response.body);
    const file = await this.file(url);
    if (file) return readFile(file.path);
    const { readMember } = await import("../sources/containers/open-member.ts");
    const member = await readMember(await this.#store(), url);
    if (member) return member;
    const cause = "is a record or a file that has gone, and has no body besides its text; show it without --raw";
    throw new ItsyError("not-found", `${url} ${cause}`);
  }

  /** The file from which a folder read this page, or null. Nothing else ever gives a path. */
  async file(url: string): Promise<LocalFile | null> {
    if (!(await this.#showsWhole(url))) return null;
    return (await import("../sources/lookup.ts")).localFileOf(await this.#store(), url);
  }

  /** The file or message that this page is, out of its container, or null. */
  async member(url: string): Promise<OpenMember | null> {
    if (!(await this.#showsWhole(url))) return null;
    return (await import("../sources/containers/open-member.ts")).openMember(await this.#store(), url);
  }

  /** A container's bytes would give away its hidden members. */
  async #showsWhole(url: string): Promise<boolean> {
    if (!(await this.#pages.shows(url))) return false;
    const { holdsHidden } = await import("../sources/lookup.ts");
    return !(await holdsHidden(await this.#store(), url, async () => idTestOf(await this.#pages.grant())));
  }

  /** The searchable URLs in order, or with `all` every URL that was met. */
  async *urls({ all = false }: { all?: boolean } = {}): AsyncGenerator<string> {
    yield* listUrls(await this.#store(), await this.#pages.grant(), all);
  }

  async *pages(): AsyncGenerator<Page> {
    yield* listPages(await this.#store(), await this.#pages.grant(), this.#pages.visitor === null);
  }

  /** Every link, or those to and from the page at `url`. */
  async *links(url?: string): AsyncGenerator<Link> {
    const id = url === undefined ? undefined : (await this.#get(url)).id;
    const isShown = idTestOf(await this.#pages.grant());
    const isWanted = (from: number, to: number): boolean =>
      isShown(from) && (id === undefined || from === id || to === id);
    for await (const { from, to, text } of linksOf(await this.#store(), isWanted)) yield { from, to, text };
  }

  async *brokenLinks(): AsyncGenerator<BrokenLink> {
    yield* brokenLinksOf(await this.#store(), idTestOf(await this.#pages.grant()));
  }

  /** The stored responses of the sources with these names, or of all. */
  async captures(sourceNames?: readonly string[]): Promise<CaptureReader> {
    return (await import("./captures.ts")).CaptureReader.of(
      await this.#database.openExisting(),
      this.#pages,
      sourceNames,
    );
  }

  /** The pages of the sources with these names, or of all that need no login and have a public address. */
  async publicPages(sourceNames: readonly string[] = []): Promise<PublicPages> {
    return (await import("./public-pages.ts")).readPublicPages(await this.#store(), this.#pages, sourceNames);
  }

  async #search<Task extends "search" | "serialisedSearch">(
    task: Task,
    query: string,
    options: SearchOptions,
  ): Promise<ResultWith<TaskResults[Task]["hits"]>> {
    const started = performance.now();
    const { config, executor, models } = this.#database;
    const { meaning = true } = config?.search ?? {};
    const request = this.#request(query, withOwnerDefaults(options, config?.search ?? {}));
    const backend = await this.#database.searchable();
    const { store } = backend;
    if (request.images) request.blocked = await store.blocks.patterns();
    const goesByMeaning = (options.meaning ?? meaning) && !request.images;
    const [settings, embedding] = await Promise.all([
      this.searchSettings(),
      goesByMeaning ? store.vectors.state() : null,
    ]);
    Object.assign(request, settings);
    const space = embedding?.space;
    let queuedMs = 0;
    const search = async (asked: SearchRequest): Promise<Untimed<TaskResults[Task]["hits"]>> => {
      const { result, waitedMs } = await executor.run(backend, task, asked);
      queuedMs += waitedMs;
      return result;
    };
    const { hits, facets, ...totals } = await this.#pages.read(
      async (grant) => {
        const asked = grant ? { ...request, visibility: await this.#pages.visibilityOf(grant) } : request;
        return space ? searchByMeaning(search, models, space, asked, options.question) : search(asked);
      },
      (result) => pagesOf(result.hits),
    );
    if (totals.total === 0) await checkFilters(request, async () => (await this.overview()).sources);
    return {
      ...totals,
      tookMs: Math.round((performance.now() - started - queuedMs) * 100) / 100,
      hits,
      ...(facets && { facets }),
    };
  }

  async #store(): Promise<Store> {
    return (await this.#database.openExisting()).store;
  }

  #narrowed(filter = ""): string {
    return this.#filter === "" ? filter : `${this.#filter} ${filter}`.trim();
  }

  #request(query: string, options: SearchOptions): SearchRequest {
    const filter = this.#narrowed(options.filter);
    const request = toRequest(query, { ...options, filter }, {});
    return { ...request, scope: this.#filter };
  }

  async #find(typed: string): Promise<StoredPage | null> {
    const [{ findPage }, store] = [await import("../sources/lookup.ts"), await this.#store()];
    return this.#pages.read(
      (grant) => findPage(store, typed, idTestOf(grant)),
      (page) => (page ? [page.url] : []),
    );
  }

  async #get(typed: string): Promise<StoredPage> {
    const page = await this.#find(typed);
    if (page) return page;
    throw new ItsyError("not-found", `${typed} is not in the index; "itsy why" with that URL says why not`);
  }
}

function pagesOf(hits: SearchResult["hits"] | SerialisedHits): string[] {
  return Array.isArray(hits) ? namedPages(hits) : hits.pages;
}
