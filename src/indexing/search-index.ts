import { ItsyError } from "../base/errors.ts";
import type { Standing } from "../graph/link-graph.ts";
import type { SearchRequest } from "../search/request.ts";
import type { SearchResult } from "../search/types.ts";
import type { PageChange } from "../store/pages.ts";

/** The index cannot be written or read for now. The changes that it misses wait in the store. */
export class IndexUnavailable extends ItsyError {
  /** Whether that is by the user's choice, so that waiting cannot help. */
  readonly isAbsent: boolean;

  constructor(message: string, isAbsent = false) {
    super("database", message);
    this.isAbsent = isAbsent;
  }
}

/** The second seam: what indexes pages and searches them. It holds nothing that cannot be made again from the store. */
export interface SearchIndex {
  /** Whether a page's standing is indexed with its text. If so, `setStandings` only lists pages as changed. */
  readonly needsStandingsFirst: boolean;
  /** Adds, replaces and removes pages. A change that has been overtaken by a later one is ignored. */
  update(changes: readonly PageChange[]): Promise<void>;
  /** Replaces the PageRank and anchor text of every page. */
  setStandings(standingOf: (id: number) => Standing, signal?: AbortSignal): Promise<void>;
  /** Does the upkeep that keeps searches quick. With `thorough`, no more changes are expected soon. */
  tidy(thorough: boolean, signal?: AbortSignal): Promise<void>;
  /**
   * Starts a rebuild if the index cannot be used as it is, and has the store list every page as changed. Says whether
   * searches must wait for a rebuild.
   */
  resetIfUnusable(verify: boolean): Promise<boolean>;
  /** Ends any rebuild. Every page has been indexed, and has its standing. */
  markWhole(): Promise<void>;
  search(request: SearchRequest): Promise<Omit<SearchResult, "tookMs">>;
  /** Completions of the last word of the query. */
  suggest(request: SearchRequest): Promise<string[]>;
  /** Describes each piece of damage found. */
  check(): Promise<string[]>;
}
