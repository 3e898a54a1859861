import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { z } from "zod";
import type { Overview } from "../../reader/reader.ts";
import type { App, Context } from "../context.ts";
import { readerFor } from "../reading.ts";
import { sourceGaugesOf } from "./source-metrics.ts";

const BUCKETS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

export function addMonitoring(app: App, context: Context): void {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const requests = new Counter({
    name: "itsy_http_requests_total",
    help: "Requests that were answered.",
    labelNames: ["route", "status"],
    registers,
  });
  const durations = new Histogram({
    name: "itsy_http_request_duration_seconds",
    help: "How long answers took.",
    labelNames: ["route"],
    buckets: BUCKETS_SECONDS,
    registers,
  });

  app.addHook("onResponse", (request, reply, done) => {
    // The route and not the path, so that a client cannot make up labels.
    const route = request.routeOptions.url ?? "unknown";
    requests.inc({ route, status: reply.statusCode });
    durations.observe({ route }, reply.elapsedTime / 1000);
    done();
  });

  app.get("/metrics", async (request, reply) => {
    const gauges = gaugesOf(await readerFor(context, request).overview(), context.crawls.isBusy);
    const bySource = request.visitor === null ? [await sourceGaugesOf(context)] : [];
    reply.type(registry.contentType);
    return Registry.merge([registry, gauges, ...bySource]).metrics();
  });

  const schema = {
    operationId: "health",
    summary: "Whether the database can be read",
    security: [],
    response: { 200: z.object({ status: z.literal("ok") }) },
  };
  app.get("/healthz", { config: { audience: "free" }, schema }, async () => {
    await context.overview();
    return { status: "ok" as const };
  });
}

/** They count what one visitor may read, so each request has gauges of its own. */
function gaugesOf({ pages, sources }: Overview, isCrawling: boolean): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, value: number): void =>
    new Gauge({ name: `itsy_${name}`, help, registers: [registry] }).set(value);
  const times = sources.flatMap(({ kind, finishedAt }) => (kind === "program" ? [] : (finishedAt ?? [])));
  const oldest = times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) / 1000 : 0;
  gauge("pages", "Searchable pages.", pages);
  gauge("failed_sources", "Sources whose last crawl failed.", sources.filter(({ error }) => error !== null).length);
  gauge("oldest_crawl_timestamp_seconds", "When the source that has waited longest was last crawled.", oldest);
  gauge("crawling", "1 while this server is crawling.", Number(isCrawling));
  return registry;
}
