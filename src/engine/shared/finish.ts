// What one member does for all, once no lane is left.
import { setTimeout as sleep } from "node:timers/promises";
import { Profile } from "../../crawl/profile.ts";
import type { Backlog } from "../../indexing/backlog.ts";
import { IndexUnavailable } from "../../indexing/search-index.ts";
import { longestPauseMs, type Member } from "../../store/crew.ts";
import { type Conclusion, conclude } from "../conclude.ts";
import type { Run } from "../run.ts";
import { settle } from "../settle.ts";
import type { Share } from "./enrol.ts";

/** How long the end of a crawl waits for an index that is down. */
const INDEX_PATIENCE = { ms: 60_000, pollMs: 1000 };
const UNSERVED = "it is unfinished, as no worker that is left can crawl it";

/** What all members report. */
export interface Ending {
  conclusion: Conclusion;
  /** The ids of the conclusion's sources, in its order. */
  sources: number[];
  takenBack: number[];
  isIndexed: boolean;
}

export async function finish(
  run: Run,
  member: Member,
  shares: readonly Share[],
  backlog: Backlog,
  onUnavailable: (error: IndexUnavailable) => void,
): Promise<Ending> {
  const { store } = run.backend;
  run.meter.set({ phase: "indexing", queued: 0 });
  // A source that another member has crawled is no fault of this one's, and one that nobody could is not finished.
  const chosen = shares.map(({ profile, assignment, ...share }) => {
    const fault = assignment.isDone ? null : `${UNSERVED}: ${profile.fault}`;
    return {
      ...share,
      error: fault ?? share.error,
      profile: new Profile(profile.source, profile.given, profile.credentials, fault),
    };
  });
  const takenBack = await settle(
    run,
    chosen.filter(({ profile }) => profile.fault === null),
  );
  await store.crawl.sweep();
  member.allowPauses(longestPauseMs(await store.pages.count()));
  const isIndexed = await analysePatiently(run, backlog, onUnavailable);
  const ending = {
    conclusion: await conclude(run, chosen),
    sources: shares.map(({ assignment }) => assignment.source),
    takenBack,
    isIndexed,
  };
  await member.endCrawl(ending);
  return ending;
}

/** Ranks need only the store, and are saved even if the index stays down. False if it does. */
async function analysePatiently(
  { backend, indexer, stop }: Run,
  backlog: Backlog,
  onUnavailable: (error: IndexUnavailable) => void,
): Promise<boolean> {
  const { pages } = backend.store;
  let [fewest, deadline] = [Number.POSITIVE_INFINITY, 0];
  for (;;) {
    try {
      await indexer.analyse(true, stop.signal, () => backlog.drain(() => pages.countChanges(), stop.signal));
      return true;
    } catch (error) {
      if (!(error instanceof IndexUnavailable)) throw error;
      onUnavailable(error);
      // An index that is only overloaded is waited for as long as it takes anything.
      const left = await pages.countChanges();
      if (left < fewest) [fewest, deadline] = [left, performance.now() + INDEX_PATIENCE.ms];
      if (error.isAbsent || performance.now() > deadline) return false;
      await sleep(INDEX_PATIENCE.pollMs, undefined, { signal: stop.signal });
    }
  }
}
