import { z } from "zod";
import { csvOf, MAX_ROWS, REPORT_LISTS, type ReportListName } from "../../reports/analytics/report.ts";
import { linksAsCsv } from "../../reports/broken-links.ts";
import { type App, type Context, HttpError } from "../context.ts";
import { addSource, explain, newSource, previewReader, refresh, reportOf, statusOf } from "../owner.ts";
import { acceptHeldBack, bringIn, diagnose, editSource, removeSource, sourceSettingsOf } from "../source-actions.ts";
import { optionChanges } from "../source-options.ts";
import { count, flag, ownerRoute, searchOptionsOf, searchParameters, text } from "./schemas.ts";

const source = z.object({ source: text.describe("A source's seed or name.") });
const pattern = z.object({ pattern: text.describe("A URL or a glob.") });
const limit = z.object({ limit: count(1, 10_000).default(100) });
const names = z
  .union([text, z.array(text)])
  .optional()
  .describe(
    "A visitor's name or group, such as group:hr. Repeat it for each. Empty, it stands for a visitor with none.",
  );
const listOf = (given: string | string[]): string[] => [given].flat().filter((name) => name !== "");
const reportParameters = z.object({
  since: text.optional().describe("A date such as 2026-03-01, or an age such as 30d."),
  until: text.optional(),
  limit: count(1, MAX_ROWS).optional(),
  csv: z
    .enum(Object.keys(REPORT_LISTS) as ReportListName[])
    .optional()
    .describe("One of the report's lists, as CSV."),
});

export function addAdminApi(app: App, context: Context): void {
  const { jobs, crawls } = context;

  const status = ownerRoute("status", "The sources, their counts and failures, and the running crawl", {});
  app.get("/api/admin/status", status, async () => ({ ...(await statusOf(context)), crawl: crawls.state }));

  const progress = ownerRoute("crawl", "The running crawl's progress", {});
  app.get("/api/admin/crawl", progress, async () => crawls.state);

  const adding = ownerRoute("addSource", "Add a web source, and crawl it", { body: newSource });
  app.post("/api/admin/sources", adding, async ({ body }, reply) => {
    addSource(context, body);
    return reply.code(202).send(crawls.state);
  });

  const removing = ownerRoute("removeSource", "Forget a source", { querystring: source });
  app.delete("/api/admin/sources", removing, ({ query }) => removeSource(context, query.source));

  const settings = ownerRoute("sourceOptions", "A source's options, and where each is set", { querystring: source });
  app.get("/api/admin/sources", settings, ({ query }) => sourceSettingsOf(context, query.source));

  const editing = ownerRoute("editSource", "Change a source's options; null clears one", {
    querystring: source,
    body: optionChanges,
  });
  app.patch("/api/admin/sources", editing, async ({ query, body }) => {
    // A change of name would leave the query behind.
    const { seed } = await sourceSettingsOf(context, query.source);
    const isRefreshing = await editSource(context, seed, body);
    return { ...(await sourceSettingsOf(context, seed)), isRefreshing };
  });

  const stopping = ownerRoute("stopCrawl", "Stop the running crawl", {});
  app.delete("/api/admin/crawl", stopping, async () => ({ stopped: await crawls.stop() }));

  const review = ownerRoute("heldBack", "What a source's rejected refresh would do", { querystring: source });
  app.get("/api/admin/held-back", review, ({ query }) => jobs.run("heldBack", query.source));

  const accepting = ownerRoute("acceptHeldBack", "Accept that refresh, and crawl the source again", {
    querystring: source.extend({ version: text.optional().describe("That of the refresh which was reviewed.") }),
  });
  app.post("/api/admin/held-back", accepting, async ({ query }, reply) => {
    await acceptHeldBack(context, query.source, query.version);
    return reply.code(202).send(crawls.state);
  });

  const refreshing = ownerRoute("refresh", "Refresh a source, or all", { querystring: source.partial() });
  app.post("/api/admin/refresh", refreshing, async ({ query }, reply) => {
    await refresh(context, query.source);
    return reply.code(202).send(crawls.state);
  });

  const block = ownerRoute("block", "Take pages out of every result", { body: pattern });
  app.post("/api/admin/blocks", block, async ({ body }) => ({ pages: await jobs.run("block", body.pattern) }));

  const hiding = ownerRoute("previewBlock", "The pages that a block would hide", {
    querystring: pattern.extend(limit.shape),
  });
  app.get("/api/admin/blocks/preview", hiding, ({ query }) => jobs.run("previewBlock", query));

  const unblock = ownerRoute("unblock", "Lift a block", { querystring: pattern });
  app.delete("/api/admin/blocks", unblock, async ({ query }) => ({ pages: await jobs.run("unblock", query.pattern) }));

  const why = ownerRoute("why", "Why a URL is searchable or is not, and who may read it", {
    querystring: z.object({ url: text, as: names }),
  });
  app.get("/api/admin/why", why, async ({ query: { url, as } }) => {
    const found = await explain(context, url, as === undefined ? as : listOf(as));
    return { ...found, ...(await diagnose(context, found)) };
  });

  const bringing = ownerRoute("bringIn", "Apply the remedy that why gives for a URL", {
    body: z.object({ url: text }),
  });
  app.post("/api/admin/bring-in", bringing, async ({ body }, reply) =>
    reply.code(202).send(await bringIn(context, body.url)),
  );

  const preview = ownerRoute("searchAs", "Search as a visitor, with nothing recorded", {
    querystring: searchParameters.safeExtend({ as: names }),
  });
  app.get("/api/admin/search", preview, async ({ query: { as = [], ...parameters } }) =>
    previewReader(context, listOf(as)).search(parameters.q ?? "", searchOptionsOf(parameters)),
  );

  const health = ownerRoute("siteHealth", "Failed URLs, broken links and the best-linked pages", {
    querystring: limit,
  });
  app.get("/api/admin/health", health, ({ query }) => jobs.run("siteHealth", query.limit));

  const broken = ownerRoute("brokenLinks", "Broken links with their texts, by the page that has them", {
    querystring: limit.extend({
      offset: count(0, 2 ** 31).default(0),
      csv: flag.optional().describe("All of them, as CSV."),
    }),
  });
  app.get("/api/admin/broken-links", broken, async ({ query: { csv, ...range } }, reply) => {
    if (!csv) return jobs.run("brokenLinks", range);
    const { links } = await jobs.run("brokenLinks", null);
    reply.type("text/csv; charset=utf-8").header("content-disposition", 'attachment; filename="broken-links.csv"');
    return linksAsCsv(links);
  });

  const report = ownerRoute("report", "What people searched for", { querystring: reportParameters });
  app.get("/api/admin/report", report, async ({ query: { csv, ...options } }, reply) => {
    if (!csv) return reportOf(context, options);
    const lines = csvOf(await reportOf(context, { ...options, limit: options.limit ?? MAX_ROWS }), csv);
    reply.type("text/csv; charset=utf-8").header("content-disposition", `attachment; filename="${csv}.csv"`);
    return `${lines.join("\r\n")}\r\n`;
  });

  // Without the token, an unknown route here is refused like any other.
  app.all("/api/admin/*", { config: { audience: "owner" } }, async () => {
    throw new HttpError(404, "there is no such route; /openapi.json lists them");
  });
}
