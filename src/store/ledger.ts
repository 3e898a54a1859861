import type { Headers } from "../extract/headers.ts";
import type { Miss, Version } from "./crawl.ts";
import type { Hidden } from "./visibility.ts";

/** Values of an entry's `held`. */
export const HELD = 1;
export const NEWLY_HELD = 2;

export interface EntryRow {
  /** An index into `ROLES`. */
  role: number;
  depth: number;
  barrenRun: number;
  /** The host in whose queue it is. */
  queuedOn: string | null;
  refusal: string | null;
  held: number;
}

export interface NewEntry extends EntryRow {
  priority: number;
  detail: string | null;
  path: string | null;
  stamp: string | null;
}

export interface ContentRow {
  version: number | null;
  documentHash: string | null;
  isPage: boolean;
  /** The version that searches see while a newer one is staged. */
  previousVersion: number | null;
  hidden: Hidden | null;
}

/** The rows that one commit reads and writes, by the ids of their URLs. It sees its own writes. */
export interface Ledger {
  readonly now: number;
  /** Adds the URL if it is new. */
  idOf(url: string, foundOn?: number | null): number;
  /** Says whether that changed the date of a page. */
  setDate(id: number, date: number): boolean;
  /** Notes that the URL was asked just now, and gave its content or else `miss`. */
  setAnswer(id: number, miss: (Miss & { redirectId: number | null }) | null): void;
  setBarren(id: number, barren: boolean): void;

  entry(source: number, id: number): EntryRow | undefined;
  putEntry(source: number, id: number, entry: NewEntry): void;
  setBarrenRun(source: number, id: number, barrenRun: number): void;

  content(id: number): ContentRow;
  /** Whether `version` has other links than the URL's present one. */
  hasOtherLinks(id: number, version: Version): boolean;
  /** Makes it the URL's present version. The old one stays until it is deleted. */
  addVersion(id: number, version: Version, fetchedAt: number): void;
  touchVersion(version: number, fetchedAt: number, headers: Headers | null): void;
  deleteVersion(version: number | null): void;
  /** For a URL that is no page. */
  dropVersion(id: number): void;

  /** Whether it is a page that no refresh has found to be gone. */
  isLivePage(id: number): boolean;
  addPage(id: number, hidden: Hidden | null): void;
  setHidden(id: number, hidden: Hidden | null): void;
  setDoomed(id: number, doomed: boolean): void;
  /** Searches go on seeing `previousVersion`. */
  stagePage(id: number, previousVersion: number | null): void;
  /** Searches see the present version, for which the page's template is void. */
  renewPage(id: number): void;

  /** Tells the index, and the passes over all pages, that a page has come or changed. */
  noteChange(id: number): void;
  /** Tells only those passes. */
  noteEdition(): void;
}
