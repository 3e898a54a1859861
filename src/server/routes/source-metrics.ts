import { Gauge, Registry } from "prom-client";
import { healthOfSources } from "../../ingest/source-health.ts";
import { timetableOf } from "../../ingest/timetable.ts";
import type { Context } from "../context.ts";

const HELP = {
  failing: "1 if the source's last crawl failed, was held back or died.",
  last_success_timestamp_seconds: "When its last good crawl ended, or 0.",
  next_refresh_timestamp_seconds: "When it is next to be crawled.",
  pages: "Its searchable pages after its last crawl.",
  failed_urls: "Its URLs that failed in that crawl.",
  crawl_duration_seconds: "How long that crawl took.",
};

/** They name every source and count all its pages, so they are for the owner alone. */
export async function sourceGaugesOf({ engine, settings }: Context): Promise<Registry> {
  const { store } = await engine.database.openExisting();
  const health = await healthOfSources(store);
  const counted = new Map((await store.history.latestCounted()).map((crawl) => [crawl.source, crawl]));
  const rows = (await timetableOf(store, engine.database.config, settings.refresh)).flatMap(({ source, nextAt }) => {
    if (!source) return [];
    const { failure = null, lastSuccessAt } = health.get(source.id) ?? {};
    const crawl = counted.get(source.id);
    const values: Record<string, number | null> = {
      failing: Number(failure !== null),
      last_success_timestamp_seconds: (lastSuccessAt ?? 0) / 1000,
      next_refresh_timestamp_seconds: nextAt && nextAt / 1000,
      pages: crawl?.pages ?? null,
      failed_urls: crawl?.failedUrls ?? null,
      crawl_duration_seconds: crawl ? (crawl.endedAt - crawl.startedAt) / 1000 : null,
    } satisfies Record<keyof typeof HELP, number | null>;
    // Sources may share a name.
    return { labels: { source: source.name, id: source.id }, values };
  });
  const registry = new Registry();
  for (const [name, help] of Object.entries(HELP)) {
    const gauge = new Gauge({ name: `itsy_source_${name}`, help, labelNames: ["source", "id"], registers: [registry] });
    for (const { labels, values } of rows) if (values[name] !== null) gauge.set(labels, values[name]);
  }
  return registry;
}
