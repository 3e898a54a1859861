import { entryOf, sumOf } from "../base/collections.ts";
import { type CrawlRecord, DAY_MS, FAILURES, HISTORY_DAYS } from "../storage/crawl-history.ts";

/** The sums over all sources at the end of one day, in UTC. A page that two sources hold counts twice. */
export interface CrawlDay {
  day: string;
  pages: number;
  failedUrls: number;
  /** The sources that were failing at any time of that day. */
  failedSources: number;
}

const dayOf = (time: number): number => Math.floor(time / DAY_MS);

/** A row for each day from the first crawl to `now`, as far back as the history goes. `crawls` are the oldest first. */
export function crawlDaysOf(crawls: readonly CrawlRecord[], now: number): CrawlDay[] {
  if (crawls.length === 0) return [];
  const today = dayOf(now);
  const first = Math.max(dayOf(crawls[0].endedAt), today - HISTORY_DAYS + 1);
  const byDay = new Map<number, CrawlRecord[]>();
  for (const crawl of crawls) entryOf(byDay, Math.max(first - 1, dayOf(crawl.endedAt)), () => []).push(crawl);
  const counted = new Map<number, CrawlRecord>();
  const failing = new Set<number>();
  const days: CrawlDay[] = [];
  for (let day = first - 1; day <= today; day++) {
    const failed = new Set(failing);
    for (const crawl of byDay.get(day) ?? []) {
      if (crawl.pages !== null) counted.set(crawl.source, crawl);
      if (crawl.result === "succeeded") failing.delete(crawl.source);
      if (FAILURES.includes(crawl.result)) for (const set of [failing, failed]) set.add(crawl.source);
    }
    days.push({
      day: new Date(day * DAY_MS).toISOString().slice(0, 10),
      pages: sumOf(counted.values(), ({ pages }) => pages ?? 0),
      failedUrls: sumOf(counted.values(), ({ failedUrls }) => failedUrls ?? 0),
      failedSources: failed.size,
    });
  }
  // The day before the first only gathers what came earlier.
  return days.slice(1);
}
