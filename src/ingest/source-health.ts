import { type CrawlRecord, FAILURES } from "../storage/crawl-history.ts";
import type { Store } from "../storage/store.ts";

/** What a source's history says of it. */
export interface SourceHealth {
  last: CrawlRecord;
  lastSuccessAt: number | null;
  /** Why it is failing. That lasts until a crawl succeeds, so a crawl that is running or was stopped changes nothing. */
  failure: string | null;
}

const DIED = "its crawl died before it finished, as when a process is killed or runs out of memory";

const bySource = (crawls: readonly CrawlRecord[]): Map<number, CrawlRecord> =>
  new Map(crawls.map((crawl) => [crawl.source, crawl]));

/** Each source's last crawl, by its id. One that is recorded as running has died if no process holds the crawl lock. */
export async function lastCrawls(store: Store): Promise<Map<number, CrawlRecord>> {
  const first = bySource(await store.history.latest());
  if ([...first.values()].every(({ result }) => result !== "running") || (await store.isLocked())) return first;
  // A crawl may have ended, or begun, since the first look.
  const hasDied = ({ source, number, result }: CrawlRecord): boolean =>
    result === "running" && first.get(source)?.number === number;
  const second = await store.history.latest();
  return bySource(second.map((crawl) => (hasDied(crawl) ? { ...crawl, result: "died" } : crawl)));
}

/** By id, for the sources that have been crawled. */
export async function healthOfSources(store: Store): Promise<Map<number, SourceHealth>> {
  const crawls = await lastCrawls(store);
  const concluded = bySource(await store.history.latest(["succeeded", ...FAILURES]));
  const succeeded = bySource(await store.history.latest(["succeeded"]));
  const healthOf = (last: CrawlRecord): SourceHealth => ({
    last,
    lastSuccessAt: succeeded.get(last.source)?.endedAt ?? null,
    failure: failureOf(last.result === "died" ? last : concluded.get(last.source)),
  });
  return new Map(Array.from(crawls, ([source, last]) => [source, healthOf(last)]));
}

function failureOf(crawl: CrawlRecord | undefined): string | null {
  if (crawl?.result === "died") return DIED;
  return crawl?.result === "held-back" ? `its refresh was held back: ${crawl.error}` : (crawl?.error ?? null);
}
