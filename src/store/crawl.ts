import type { ContentKind, Digest } from "../extract/digest.ts";
import type { Headers } from "../extract/headers.ts";
import type { Links } from "../extract/links.ts";
import type { Staged } from "./staged.ts";

/** Why a source wants a URL, the strongest claim first. A `guess` is a place where a sitemap may be. */
export const ROLES = ["seed", "listing", "page", "asset", "guess"] as const;
export type Role = (typeof ROLES)[number];

/** A name for scripts, and a sentence for people. */
export interface Cause {
  reason: string;
  detail: string;
}

/** One source's claim on one URL. */
export interface Entry {
  source: number;
  url: string;
  role: Role;
  /** The fewest links from the seed. */
  depth: number;
  /** How many pages in a row, on the way here, had nothing new to say. */
  barrenRun: number;
}

export interface Task extends Entry {
  /** Whether the source already holds a page at this URL. */
  held: boolean;
}

export interface StoredEntry extends Task {
  /** The reason why the source turned it away. */
  refusal: string | null;
}

/** A URL that was met. It is queued unless it is refused, or the source has come to it before by as short a way. */
export interface Offer extends Entry {
  /** Lower goes first. */
  priority: number;
  refusal: Cause | null;
  foundOn: string | null;
  /** A feed's date for it. */
  date: number | null;
}

/** The queue that one source has for one host. */
export interface Lane {
  source: number;
  host: string;
  /** Of its first task. */
  priority: number;
}

/** What a URL gave. A record has no status, headers or body. */
export interface Version extends Pick<Digest, "kind" | "rendered" | "document" | "links" | "linkTexts" | "wall"> {
  status: number | null;
  headers: Headers;
  body: Uint8Array | null;
  bodyHash: string;
  /** Stands for the options with which it was read. */
  recipeHash: string;
}

export interface Miss extends Cause {
  kind: "skipped" | "failed";
  status: number | null;
  redirect: string | null;
  /** Whether a page that was here should go. A passing fault removes nothing. */
  gone: boolean;
}

export type Outcome =
  { kind: "changed"; version: Version; barren: boolean } | { kind: "unchanged"; headers: Headers | null } | Miss;

export interface Visit {
  entry: Entry;
  /** Null if nothing was asked, as the URL was refused or what is known of it is fresh. */
  outcome: Outcome | null;
  refusal: Cause | null;
  /** When the answer was given, if that was not just now. */
  at?: number | null;
  file?: Pick<FileEntry, "path" | "stamp"> & { date: number | null };
}

/** A folder's entry for one of its files or folders. */
export interface FileEntry {
  url: string;
  /** Absolute, with no link in it, and with one character for each byte. */
  path: string;
  /** Stands for the file as it was when it was read. Null if it has to be read again. */
  stamp: string | null;
  held: boolean;
  /** The sentence with which it was turned away. */
  refusal: string | null;
  /** Whether a crawl that did not end took it as gone. */
  isLost: boolean;
}

/** What is stored of a URL. */
export interface Known {
  checkedAt: number | null;
  /** Null if the last answer was its content. */
  miss: Omit<Miss, "gone"> | null;
  barren: boolean;
  version:
    | (Pick<Version, "headers" | "bodyHash" | "recipeHash" | "wall"> & {
        kind: ContentKind;
        fetchedAt: number;
        textHash: string | null;
      })
    | null;
}

export interface Receipt {
  /** For each visit, what became of its page, and whether its source now holds one more. */
  visits: { change: "added" | "updated" | "unchanged" | null; newlyHeld: boolean }[];
  /** The source of each new page that waits for its refresh to be accepted. */
  pending: number[];
  /** The lanes that got tasks. */
  lanes: Lane[];
  /** By how much the queue grew. */
  queueGrowth: number;
}

/** The state of crawls. What a refresh adds, changes and removes is staged: searches see none of it until `finish`. */
export interface CrawlStore {
  /** Starts a source's crawl afresh: queues the pages that it holds, and forgets its other entries. */
  begin(source: number): Promise<void>;
  counts(source: number): Promise<{ held: number; queued: number }>;
  lanes(source: number): Promise<Lane[]>;
  /** The first tasks of a lane. They stay in it until their visits are committed. */
  tasks(lane: Lane, limit: number): Promise<Task[]>;
  /** Null if the URL has neither an answer nor content on record. */
  known(url: string): Promise<Known | null>;
  storedLinks(url: string): Promise<Links>;
  /** Stores all of it or none. What is `final` is part of no crawl, and keeps no old version. */
  commit(visits: readonly Visit[], offers: readonly Offer[], options?: { final: boolean }): Promise<Receipt>;

  entries(source: number): AsyncIterable<StoredEntry[]>;
  /** Turns entries away after all. Returns how many pages went, as no other source holds them. */
  release(source: number, refusals: readonly { url: string; refusal: Cause }[]): Promise<number>;
  /** Makes ordinary pages of a source's seeds other than `current`, to which its seed once led. Returns their URLs. */
  retireSeeds(source: number, current: readonly string[]): Promise<string[]>;
  /** The URLs of the pages that a source holds beyond the first `count`, the deepest and latest last. */
  heldBeyond(source: number, count: number): Promise<string[]>;
  /** Takes what a source holds, and this crawl has not come to, as gone. */
  loseUnvisited(source: number): Promise<void>;
  /** A folder's entries whose paths start with `prefix`. */
  files(source: number, prefix: string): Promise<FileEntry[]>;
  /** Takes what a folder had at these URLs as gone. */
  lose(source: number, urls: readonly string[]): Promise<void>;

  staged(source: number): Promise<Staged>;
  /** Makes the new pages of a source's refresh searchable, and those that it adds from now on. */
  publishAdditions(source: number): Promise<void>;
  /** Discards what is staged for these pages, and notes that they failed behind a wall. */
  keep(pages: readonly { url: string; detail: string }[]): Promise<void>;
  /** Puts a source's pages back as they were when its crawl began. */
  takeBack(source: number): Promise<void>;
  /** Makes a source's changes final. Returns how many pages were removed. */
  finish(source: number): Promise<number>;
  /** Forgets the URLs that no source has an entry for and no page links to. */
  sweep(): Promise<void>;

  /** The hosts that have asked to be left alone past `now`, with the time until when. */
  pauses(now: number): Promise<Map<string, number>>;
  pause(host: string, until: number): Promise<void>;
}
