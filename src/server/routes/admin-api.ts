import { z } from "zod";
import { csvOf, MAX_ROWS, REPORT_LISTS, type ReportListName } from "../../reports/analytics/report.ts";
import type { App, Context } from "../context.ts";
import { HttpError } from "../context.ts";
import { addSource, newSource, refresh, reportOf } from "../owner.ts";
import { count, refusals, text } from "./schemas.ts";

const source = z.object({ source: text.describe("A source's seed or name.") });
const pattern = z.object({ pattern: text.describe("A URL or a glob.") });
const limit = z.object({ limit: count(1, 10_000).default(100) });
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
  const route = <Schema extends object>(operationId: string, summary: string, schema: Schema) => ({
    config: { audience: "owner" as const },
    schema: {
      operationId,
      summary,
      tags: ["admin"],
      security: [{ token: [] }],
      ...schema,
      response: { "2xx": z.unknown(), ...refusals },
    },
  });

  app.get(
    "/api/admin/status",
    route("status", "The sources, their counts and failures, and the running crawl", {}),
    async () => ({
      ...(await jobs.run("status", null)),
      crawl: crawls.state,
    }),
  );
  app.get("/api/admin/crawl", route("crawl", "The running crawl's progress", {}), async () => crawls.state);
  app.post(
    "/api/admin/sources",
    route("addSource", "Add a web source, and crawl it", { body: newSource }),
    async ({ body }, reply) => {
      addSource(context, body);
      return reply.code(202).send(crawls.state);
    },
  );
  app.delete("/api/admin/sources", route("removeSource", "Forget a source", { querystring: source }), ({ query }) =>
    jobs.run("remove", query.source),
  );
  app.post(
    "/api/admin/refresh",
    route("refresh", "Refresh a source, or all", { querystring: source.partial() }),
    async ({ query }, reply) => {
      await refresh(context, query.source);
      return reply.code(202).send(crawls.state);
    },
  );
  app.post(
    "/api/admin/blocks",
    route("block", "Take pages out of every result", { body: pattern }),
    async ({ body }) => ({ pages: await jobs.run("block", body.pattern) }),
  );
  app.delete("/api/admin/blocks", route("unblock", "Lift a block", { querystring: pattern }), async ({ query }) => ({
    pages: await jobs.run("unblock", query.pattern),
  }));
  app.get(
    "/api/admin/why",
    route("why", "Why a URL is searchable, or is not", { querystring: z.object({ url: text }) }),
    ({ query }) => jobs.run("why", query.url),
  );
  app.get(
    "/api/admin/health",
    route("siteHealth", "Failed URLs, broken links and the best-linked pages", { querystring: limit }),
    ({ query }) => jobs.run("siteHealth", query.limit),
  );
  app.get(
    "/api/admin/report",
    route("report", "What people searched for", { querystring: reportParameters }),
    async ({ query: { csv, ...options } }, reply) => {
      if (!csv) return reportOf(context, options);
      const lines = csvOf(await reportOf(context, { ...options, limit: options.limit ?? MAX_ROWS }), csv);
      reply.type("text/csv; charset=utf-8").header("content-disposition", `attachment; filename="${csv}.csv"`);
      return `${lines.join("\r\n")}\r\n`;
    },
  );
  // Without the token, an unknown route here is refused like any other.
  app.all("/api/admin/*", { config: { audience: "owner" } }, async () => {
    throw new HttpError(404, "there is no such route; /openapi.json lists them");
  });
}
