// What a server has done in a process of its own: all that writes, or reads much.

import { setTimeout as sleep } from "node:timers/promises";
import type { RuleStatus } from "../../access/rule.ts";
import { isItsyError } from "../../base/errors.ts";
import { logBaseOf } from "../../database/location.ts";
import type { Engine } from "../../engine.ts";
import type { CrawlOptions } from "../../ingest/crawl-request.ts";
import { indexMissed } from "../../ingest/edits.ts";
import type { CrawlProgress, CrawlSummary } from "../../ingest/progress.ts";
import { type ReportOptions, readReport } from "../../reports/analytics/report.ts";
import { siteHealthOf, statusOf } from "../../reports/status.ts";
import { whyOf } from "../../reports/why.ts";

export type JobEvent = { progress: CrawlProgress } | { notice: string } | { crawled: CrawlSummary };

export interface TaskContext {
  engine: Engine;
  signal: AbortSignal;
  emit(event: JobEvent): void;
}

export interface CrawlOrder {
  sources: string[];
  flags: Omit<CrawlOptions, "signal" | `on${string}`>;
}

const RETRY_MS = 1000;

export const TASKS = {
  /** It waits for another process's crawl to end. */
  async crawl({ engine, signal, emit }: TaskContext, { sources, flags }: CrawlOrder): Promise<CrawlSummary> {
    for (let tries = 0; ; tries++) {
      try {
        return await engine.crawl(sources, {
          ...flags,
          signal,
          onProgress: (progress) => emit({ progress }),
          onNotice: (notice) => emit({ notice }),
          onCrawled: (crawled) => emit({ crawled }),
        });
      } catch (error) {
        if (signal.aborted || !isItsyError(error, "busy")) throw error;
        if (tries === 0) emit({ notice: "Waiting for another crawl of this database to end." });
        await sleep(RETRY_MS);
      }
    }
  },
  catchUp: ({ engine, signal }: TaskContext, _: null) => indexMissed(engine.database, { signal }),
  remove: ({ engine }: TaskContext, source: string) => engine.remove(source),
  block: ({ engine }: TaskContext, pattern: string) => engine.block([pattern]),
  unblock: ({ engine }: TaskContext, pattern: string) => engine.unblock([pattern]),
  why: async ({ engine }: TaskContext, url: string) => whyOf((await engine.database.openExisting()).store, url),
  status: async ({ engine }: TaskContext, rules: RuleStatus[]) =>
    statusOf((await engine.database.openExisting()).store, rules),
  report: async ({ engine }: TaskContext, options: ReportOptions) =>
    readReport(logBaseOf(engine.database.location), options),
  siteHealth: async ({ engine }: TaskContext, limit: number) =>
    siteHealthOf((await engine.database.openExisting()).store, limit),
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[1];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;
