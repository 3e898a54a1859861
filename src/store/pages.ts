import type { Headers } from "../extract/headers.ts";
import type { Version } from "./crawl.ts";
import type { BlockedText } from "./visibility.ts";

export interface StoredPage {
  id: number;
  url: string;
  /** For `StoredDocument`. */
  document: Uint8Array;
  /** The blocks that belong to its site's template. */
  template: number[];
  /** A feed's date for it, or its file's. */
  listedDate: number | null;
  rank: number;
  fetchedAt: number;
}

/** Something that the index has yet to learn. */
export interface PageChange {
  /** Rises with each change. A later change to the same URL replaces this one. */
  revision: number;
  url: string;
  /** Null if it is no longer searchable. */
  page: (StoredPage & { blockSummaries: Uint8Array }) | null;
}

export interface PageBlocks {
  id: number;
  url: string;
  textHash: string;
  blockSummaries: Uint8Array;
  template: number[];
}

export interface PageLinks {
  id: number;
  url: string;
  /** For each link, the id of its target and its flags. */
  targets: number[];
  flags: number[];
  /** For `decodeLinkTexts`. */
  texts: Uint8Array;
}

export interface StoredResponse {
  url: string;
  status: number;
  headers: Headers;
  body: Uint8Array;
  bodyHash: string;
  rendered: Uint8Array | null;
  /** The sources that hold it. */
  sources: number[];
}

/** The searchable pages: the truth from which the index is derived. Hidden pages are not among them. */
export interface PageStore {
  count(): Promise<number>;
  get(url: string): Promise<StoredPage | null>;
  /** In the order of their URLs. */
  all(): AsyncIterable<StoredPage[]>;
  /** With `latest` it is the newest one, even if that is staged or hidden. */
  response(url: string, options?: { latest: boolean }): Promise<StoredResponse | null>;
  /** Where the folders that hold a page have read it from. */
  pathsOf(url: string): Promise<string[]>;
  /** Replaces what was read from a page's stored body, unless a newer one is staged. */
  reread(pages: readonly { url: string; version: Version }[]): Promise<void>;

  /** The changes past revision `after`, up to about `maxBytes` of stored documents. */
  changes(after: number, maxBytes: number): Promise<PageChange[]>;
  changesTo(urls: readonly string[]): Promise<PageChange[]>;
  countChanges(): Promise<number>;
  markIndexed(changes: readonly PageChange[]): Promise<void>;
  markAllChanged(): Promise<void>;

  blocks(): AsyncIterable<PageBlocks[]>;
  /** With `reindex`, the pages also count as changed. */
  saveTemplates(pages: readonly { id: number; template: number[] }[], reindex: boolean): Promise<void>;

  /** These two go in the order of the pages' ids. */
  ids(): AsyncIterable<{ id: number; url: string }[]>;
  links(): AsyncIterable<PageLinks[]>;
  /** From the id of each URL that redirects to the id of its target. */
  redirects(): Promise<Map<number, number>>;
  urlsOf(ids: readonly number[]): Promise<string[]>;
  saveRanks(ids: ArrayLike<number>, ranks: ArrayLike<number>): Promise<void>;

  /** Rises whenever a page comes, goes or changes, and so tells whether templates and ranks are out of date. */
  editions(): Promise<{ current: number; analysed: number }>;
  markAnalysed(edition: number): Promise<void>;

  blockedPatterns(): Promise<string[]>;
  /** A block also hides the pages that have one of `texts`. Returns the URLs of the pages that it hides or brings back. */
  setBlocked(pattern: string, blocked: boolean, texts?: readonly BlockedText[]): Promise<string[]>;
  /** Holds every page against the blocks and the unlisted sources again, as its text or its sources may have changed. */
  updateVisibility(): Promise<void>;
  /** Drops the pages at these URLs, whichever sources hold them. A source that still has one brings it back when it is crawled. */
  forget(urls: readonly string[]): Promise<void>;
}
