import type { CrawlStore, Lane } from "../store/crawl.ts";
import { type Budget, PageBudget } from "./frontier/budget.ts";
import type { Frontier } from "./frontier/frontier.ts";
import type { Turns } from "./frontier/turns.ts";
import type { Fetcher } from "./net/fetcher.ts";
import type { Profile } from "./profile.ts";
import type { SourceRun } from "./source-run.ts";

/** The parts of a crawl that a territory steers. */
export interface Machinery {
  runs: ReadonlyMap<number, SourceRun>;
  frontier: Frontier;
  turns: Turns;
  fetcher: Fetcher;
  /** Reads a source's seed, and queues its sitemaps. */
  readSeed(run: SourceRun): Promise<void>;
  /** Asks for a source's seed only for the cookies that it sets. */
  fetchCookies(run: SourceRun): Promise<void>;
}

/** Which hosts and queues are this process's to crawl. */
export interface Territory {
  mayAsk(hostname: string): boolean;
  mayServe(lane: Lane): boolean;
  /** The most visits that one lane may have waiting for its host. */
  maxWidth(): number;
  budgetOf(profile: Profile): Promise<Budget>;
  /** How many redirects are known to have led to `url` in other processes. */
  hopsTo(url: string): Promise<number>;
  /** Gives the frontier its lanes. It resolves when there is no more to do, and every visit has been stored. */
  work(machinery: Machinery): Promise<void>;
}

/** For a crawl that is alone. */
export function wholeTerritory(store: CrawlStore, onError: (error: unknown) => void): Territory {
  return {
    mayAsk: () => true,
    mayServe: () => true,
    maxWidth: () => Number.POSITIVE_INFINITY,
    budgetOf: async ({ source, options }) => new PageBudget((await store.counts(source.id)).held, options.maxPages),
    hopsTo: async () => 0,
    async work({ runs, frontier, readSeed }) {
      const open = async (run: SourceRun): Promise<void> => {
        await readSeed(run);
        run.isOpen = true;
        for (const lane of await store.lanes(run.profile.source.id)) frontier.add(lane);
      };
      await Promise.all([...runs.values()].map((run) => open(run).catch(onError)));
      await frontier.drained();
    },
  };
}
