import type { Config } from "../config/option-types.ts";
import { ParserPool } from "../formats/parser-pool.ts";
import { Indexer } from "../indexing/indexer.ts";
import type { SearchIndex } from "../indexing/search-index.ts";
import type { Store } from "../storage/store.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import type { CrawlSummary } from "./progress.ts";

/** An open database: its store and its index, with the workers that fill them. */
export interface Backend<OwnStore extends Store = Store> {
  /** Of the file, or "" for a cluster. */
  path: string;
  store: OwnStore;
  index: SearchIndex;
  indexer: Indexer;
  parsers: ParserPool;
  /** In a cluster: takes part in the crawl that all of its workers share. */
  shareCrawl?(request: CrawlRequest): Promise<CrawlSummary>;
  close(): Promise<void>;
}

/** A database that is opened when it is first needed. */
export interface BackendOpener {
  /** As it was when the database was opened. */
  readonly config: Config | undefined;
  exists(): Promise<boolean>;
  /** For reading, or for changing what is there. */
  openExisting(): Promise<Backend>;
  /** For adding. It makes the database if there is none. */
  openOrCreate(): Promise<Backend>;
  /** The configuration file as it is now. */
  currentConfig(): Promise<Config | undefined>;
}

export function newBackend<OwnStore extends Store>(
  path: string,
  store: OwnStore,
  index: SearchIndex,
): Backend<OwnStore> {
  const parsers = new ParserPool();
  const close = (): Promise<void> => Promise.all([parsers.stop(), index.close()]).then(() => store.close());
  return { path, store, index, indexer: new Indexer(store, index), parsers, close };
}
