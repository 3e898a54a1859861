import { runInRounds } from "../../base/batch-loader.ts";
import { unpackVarints } from "../../base/bytes.ts";
import { type Columns, StoredColumns } from "../../index/columns.ts";
import { DocSet } from "../../index/doc-set.ts";
import type { SearchableSegment } from "../../index/segment.ts";
import type { PageCatalog } from "../../search/catalog.ts";
import { checkFilters } from "../../search/filter-errors.ts";
import { presenceOf, type SearchRequest, toRequest, withOwnerDefaults } from "../../search/request.ts";
import { search } from "../../search/search.ts";
import type { Searcher } from "../../search/searcher.ts";
import { IndexSnapshot } from "../../search/snapshot.ts";
import { lastWordOf, suggest } from "../../search/suggest.ts";
import type { SearchOptions, SearchResult } from "../../search/types.ts";
import { BundleDictionary } from "./dictionary.ts";
import { documentRow, UrlListCursor, unpackPlaces } from "./documents.ts";
import { BLOCK_KEYS, type FileList, unpackFileList, WORD_KEYS } from "./file-list.ts";
import type { BundleFiles, FileLoader } from "./files.ts";
import { MANIFEST_PARTS, type Manifest, type PositionsFile } from "./format.ts";
import { relocate, withRelativeFilters } from "./relocate.ts";
import { BundleSearcher } from "./searcher.ts";
import { BundleTexts } from "./texts.ts";

/** Each reranked page may cost a request for its outline. The first hit is seldom further down than this. */
const RERANK_DEPTH = 40;

/** What `open` in a bundle's search.js gives. The methods are those of the library's `Engine`. */
export interface StaticIndex {
  search(query: string, options?: SearchOptions): Promise<SearchResult>;
  suggest(prefix: string, options?: Pick<SearchOptions, "limit" | "filter">): Promise<string[]>;
}

type Loaders = Record<"terms" | "wordLists" | "positions" | "documents" | "texts", FileLoader>;

/** One deploy of a bundle. It runs the same search as a file does, in rounds that each download what they lacked. */
export class Bundle implements StaticIndex {
  /** The top of the site, if the links are relative to the bundle. */
  readonly #site: URL | undefined;
  readonly #files: BundleFiles;
  readonly #manifest: Manifest;
  readonly #part: (name: (typeof MANIFEST_PARTS)[number]) => Uint8Array;
  readonly #lists: { terms: FileList<string>; outlines: FileList<number>; texts: FileList<number> };
  readonly #outlinePlaces: readonly number[];
  readonly #positions: ReadonlyMap<string, PositionsFile>;
  readonly #columns: Columns;
  readonly #sourcesOf: (doc: number) => string[];

  /** `parts` are those of the manifest. */
  constructor(base: URL, files: BundleFiles, parts: readonly Uint8Array[]) {
    this.#files = files;
    this.#part = (name) => parts[MANIFEST_PARTS.indexOf(name)];
    this.#manifest = JSON.parse(new TextDecoder().decode(this.#part("json")));
    this.#lists = {
      terms: unpackFileList(this.#part("termFiles"), WORD_KEYS),
      outlines: unpackFileList(this.#part("outlineFiles"), BLOCK_KEYS),
      texts: unpackFileList(this.#part("textFiles"), BLOCK_KEYS),
    };
    this.#positions = new Map(this.#manifest.positions);
    this.#outlinePlaces = unpackPlaces(this.#part("outlinePlaces"));
    const { columns, sourceSets, root } = this.#manifest;
    this.#site = root === undefined ? undefined : new URL(root, base);
    const { dates, qualities, lengths, extents } = new StoredColumns((blob) => parts[blob], columns);
    this.#columns = { ids: Uint32Array.from(qualities.keys()), dates, qualities, lengths, extents };
    const memberships = unpackVarints(this.#part("memberships"));
    this.#sourcesOf = (doc) => sourceSets[memberships[doc]];
  }

  async search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    const started = performance.now();
    const { settings, sources } = this.#manifest;
    const request = this.#request(query, withOwnerDefaults(options, settings));
    const found = await this.#inRounds(search, request, presenceOf(request));
    if (found.total === 0) await checkFilters(request, async () => sources);
    const tookMs = Math.round(performance.now() - started);
    return { ...(this.#site ? relocate(found, this.#site) : found), query, tookMs };
  }

  async suggest(prefix: string, { limit = 8, filter }: SearchOptions = {}): Promise<string[]> {
    return this.#inRounds(suggest, { ...this.#request(prefix, { limit, filter }), query: prefix }, 0);
  }

  #request(query: string, options: SearchOptions): SearchRequest {
    const request = toRequest(query, options, this.#manifest.settings);
    for (const text of ["query", "filter"] as const)
      if (this.#site) request[text] = withRelativeFilters(request[text], this.#site);
    return this.#lists.outlines.names.length > RERANK_DEPTH ? { ...request, rerankDepth: RERANK_DEPTH } : request;
  }

  /** `presence` is the share of its weight that a word earns by matching at all. */
  #inRounds<Result>(
    work: (searcher: Searcher, request: SearchRequest) => Result,
    request: SearchRequest,
    presence: number,
  ): Promise<Result> {
    const [terms, wordLists, positions, documents, texts] = Array.from({ length: 5 }, () => this.#files.newLoader());
    const loaders = { terms, wordLists, positions, documents, texts };
    const stages = [[terms], [wordLists], [positions, documents], [texts]];
    const unfinishedWord = request.prefix ? lastWordOf(request.query)?.form : undefined;
    return runInRounds(() => work(this.#newSearcher(loaders, unfinishedWord, presence), request), stages);
  }

  /** A search remembers what it has worked out from a segment, so each round gets a new one. */
  #newSearcher(loaders: Loaders, unfinishedWord: string | undefined, presence: number): Searcher {
    const { header, urls, sources } = this.#manifest;
    const { terms, outlines, texts } = this.#lists;
    const [columns, positions, commonKeywords] = [this.#columns, this.#positions, this.#part("commonKeywords")];
    const dictionary = new BundleDictionary({
      files: terms,
      positions,
      commonKeywords,
      extents: columns.extents,
      loaders,
      unfinishedWord,
    });
    const segment: SearchableSegment = {
      content: {
        header,
        dictionary,
        columns,
        documents: { cursor: () => new UrlListCursor(loaders.documents.get(urls)) },
        outlines: { get: (doc) => documentRow(outlines, loaders.documents, this.#outlinePlaces[doc]) },
      },
      linkLayer: { dictionary: { get: (term) => dictionary.get(term, true) }, popularity: this.#part("popularity") },
      deleted: new DocSet(header.docCount),
    };
    const pages = new BundleTexts(texts, loaders.texts);
    const catalog: PageCatalog = {
      text: (doc) => pages.of(doc),
      sourcesOf: (doc) => [...this.#sourcesOf(doc)],
      nearest: () => [],
      sources: () => sources,
      memberships: () => this.#sourcesOf,
    };
    const isLacking = (): boolean => Object.values(loaders).some(({ lacking }) => lacking.size > 0);
    return new BundleSearcher(IndexSnapshot.of([segment]), catalog, presence, { dictionary, positions, isLacking });
  }
}
