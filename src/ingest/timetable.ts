// When each source is next to be refreshed.

import { entryOf } from "../base/collections.ts";
import { ItsyError } from "../base/errors.ts";
import { withVariables } from "../config/config-file.ts";
import type { Config } from "../config/option-types.ts";
import { parseSchedule, type Schedule } from "../config/schedule.ts";
import { contentHash } from "../document/content-hash.ts";
import { rememberedBy, storedOptions } from "../sources/remembered-options.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { CrawlRecord } from "../storage/crawl-history.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import { lastCrawls } from "./source-health.ts";

export interface TimetableEntry {
  seed: string;
  /** Undefined for one that is in `itsy.toml`, and not yet in the database. */
  source: Source | undefined;
  last: CrawlRecord | undefined;
  /** Its own schedule, or else the server's. */
  refresh: string | null;
  schedule: Schedule;
  /** The first time after its last crawl, so any number of missed times are made up once. It may be past. */
  nextAt: number | null;
}

const NEVER: Schedule = () => null;

/** It has an entry for each source that can be crawled. `fallback` is the server's schedule. */
export async function timetableOf(
  store: Store,
  config: Config | undefined,
  fallback: string | null,
): Promise<TimetableEntry[]> {
  const stored = new Map((await store.sources.list()).map((source) => [source.seed, source]));
  const crawls = await lastCrawls(store);
  const inFile = schedulesIn(config);
  const removed = new Set((await store.sources.removals()).map(({ seedHash }) => seedHash));
  const schedules = new Map<string, Schedule>();
  return [...new Set([...stored.keys(), ...inFile.keys()])].flatMap((seed) => {
    const source = stored.get(seed);
    if (source ? source.kind === "program" || source.isUnlisted : removed.has(contentHash(seed))) return [];
    // What a source remembers of the file is only as new as its last crawl.
    const own = inFile.has(seed)
      ? (inFile.get(seed) ?? rememberedBy(source).flags?.refresh)
      : source && storedOptions(source).refresh;
    const refresh = own ?? fallback;
    const schedule = refresh === null ? NEVER : entryOf(schedules, refresh, () => parseSchedule(refresh) ?? NEVER);
    const last = source && crawls.get(source.id);
    const nextAt = last ? schedule(last.endedAt) : schedule(Date.now()) && Date.now();
    return { seed, source, last, refresh, schedule, nextAt };
  });
}

/** By seed. One that cannot be read is left out, and a crawl says what is wrong with it. */
function schedulesIn(config: Config | undefined): Map<string, string | undefined> {
  const schedules = new Map<string, string | undefined>();
  for (const { seed, options } of config?.sources ?? []) {
    const unset = new Set<string>();
    const typed = withVariables(seed, unset);
    try {
      if (unset.size === 0) schedules.set(parseSeed(typed, config?.folder).seed, options.refresh);
    } catch (error) {
      if (!(error instanceof ItsyError)) throw error;
    }
  }
  return schedules;
}
