import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "./backend.ts";

const POLL_MS = 1000;
/** It runs at so many pages, each time that they have doubled, and each hour, but rests 15 times as long as it took. */
const SCHEDULE = { firstPages: 30, growth: 2, everyMs: 3_600_000, rest: 15 };
/** Until then it only learns templates, as a crawl that ends sooner would rank its links only to rank them again. */
const FIRST_RANKING_MS = 60_000;

/** In a crawl that several workers share, one at a time begins passes, and the others help with them. */
export interface AnalystRole {
  take(): Promise<boolean>;
  resign(): Promise<void>;
  /** Rethrows the error, unless it only says that the index is unavailable. */
  tolerate(error: unknown): unknown;
}

interface LiveAnalysis {
  backend: Backend;
  role: AnalystRole | undefined;
  countPages(): number | Promise<number>;
  /** Hears of pages whose template has changed, and which wait in the change log. */
  onTemplates(urls: string[]): void;
}

/** Analyses the site now and then as a crawl grows, until `signal` aborts. */
export async function analyseWhileCrawling(live: LiveAnalysis, signal: AbortSignal): Promise<void> {
  try {
    await keepAnalysing(live, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await live.role?.resign();
  }
}

async function keepAnalysing(
  { backend: { indexer }, role, countPages, onTemplates }: LiveAnalysis,
  signal: AbortSignal,
): Promise<never> {
  const started = performance.now();
  let last = { pages: await countPages(), endedAt: started, tookMs: 0 };
  const analyseIfDue = async (): Promise<void> => {
    await indexer.helpToAnalyse(signal);
    const [pages, now] = [await countPages(), performance.now()];
    const hasGrown = pages >= Math.max(SCHEDULE.firstPages, SCHEDULE.growth * last.pages);
    const isDue = hasGrown || now - last.endedAt > SCHEDULE.everyMs;
    if (!isDue || now - last.endedAt < SCHEDULE.rest * last.tookMs || (await role?.take()) === false) return;
    try {
      if (now - started < FIRST_RANKING_MS) onTemplates(await indexer.learnTemplates(signal));
      else await indexer.analyseProvisionally(signal);
    } finally {
      last = { pages, endedAt: performance.now(), tookMs: performance.now() - now };
    }
  };
  for (;;) {
    await sleep(POLL_MS, undefined, { signal });
    await analyseIfDue().catch((error) => (role ? role.tolerate(error) : Promise.reject(error)));
  }
}
