import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { isItsyError, messageOf } from "../../base/errors.ts";
import { type App, type Context, viewContextOf } from "../context.ts";
import {
  addSource,
  explain,
  namesIn,
  newSource,
  previewReader,
  refresh,
  reportOf,
  rulesInForce,
  statusOf,
} from "../owner.ts";
import { readerFor } from "../reading.ts";
import { accessView, type Preview } from "../views/admin/access.ts";
import type { AdminContext, Done } from "../views/admin/layout.ts";
import { type Explanation, LIST_LENGTH, type Lookup, pagesView } from "../views/admin/pages.ts";
import { PERIODS, searchesView } from "../views/admin/searches.ts";
import { crawlPanel, removalView, sourcesView } from "../views/admin/sources.ts";
import type { Html } from "../views/html.ts";
import { sendPage } from "../views/layout.ts";
import { addForm, OWNER_PAGE, outcome } from "./admin-forms.ts";
import { text } from "./schemas.ts";

const PREVIEW_HITS = 20;

const lookup = outcome.extend({ url: text.trim().default(""), as: text.trim().default("") });
const visitorSearch = z.object({ as: text.optional(), q: text.default("") });
const period = z.object({ days: z.coerce.number().pipe(z.literal(PERIODS)).default(30) });
const source = z.object({ source: text });
const pattern = z.object({ pattern: text });

export function addAdminPages(app: App, context: Context): void {
  const { settings, jobs, crawls } = context;
  const config = OWNER_PAGE;
  const views = {
    admin: async (viewContext: AdminContext): Promise<Html> => {
      // Read first, so that a crawl which ends meanwhile is still waited for.
      const crawl = crawls.state;
      return sourcesView(viewContext, await statusOf(context), crawl);
    },
    "admin/pages": async (
      viewContext: AdminContext,
      asked: Lookup = { url: "", as: "" },
      found: Explanation | null = null,
    ): Promise<Html> => {
      const [health, blocked] = await Promise.all([
        jobs.run("siteHealth", LIST_LENGTH),
        context.engine.database.openExisting().then(({ store }) => store.blocks.patterns()),
      ]);
      return pagesView(viewContext, health, blocked, asked, found);
    },
  };

  app.get("/admin", { config, schema: { querystring: outcome } }, async (request, reply) =>
    sendPage(reply, await views.admin({ ...viewContextOf(settings, request), done: request.query.done })),
  );
  app.get("/admin/crawl", { config }, async (_, reply) => sendPage(reply, crawlPanel(crawls.state)));
  app.get("/admin/remove", { config, schema: { querystring: source } }, async (request, reply) =>
    sendPage(reply, removalView(viewContextOf(settings, request), request.query.source)),
  );
  app.get("/admin/pages", { config, schema: { querystring: lookup } }, async (request, reply) => {
    const { done, ...asked } = request.query;
    const { found, problem } = await lookUp(reply, () => explanationOf(context, request, asked));
    return sendPage(
      reply,
      await views["admin/pages"]({ ...viewContextOf(settings, request), done, problem }, asked, found),
    );
  });
  app.get("/admin/access", { config, schema: { querystring: visitorSearch } }, async (request, reply) => {
    const { as, q } = request.query;
    const [rules, { pages }, { found, problem }] = await Promise.all([
      rulesInForce(context),
      context.engine.reader.overview(),
      lookUp(reply, async () => (as === undefined ? {} : previewOf(context, namesIn(as), q))),
    ]);
    return sendPage(
      reply,
      accessView({ ...viewContextOf(settings, request), problem }, rules, pages, { as: as ?? "", q, ...found }),
    );
  });
  app.get("/admin/searches", { config, schema: { querystring: period } }, async (request, reply) => {
    const { days } = request.query;
    const since = new Date(Date.now() - (days - 1) * 86_400_000).toISOString().slice(0, 10);
    const report = await reportOf(context, { since });
    return sendPage(reply, searchesView(viewContextOf(settings, request), report, since, days));
  });

  const onSources = <Body>(path: string, body: z.ZodType<Body>, done: Done, work: (body: Body) => unknown): void =>
    addForm(app, context, path, {
      body,
      view: views.admin,
      async act(fields) {
        await work(fields);
        return `admin?done=${done}`;
      },
    });
  onSources("/admin/add", newSource, "added", (body) => addSource(context, body));
  onSources("/admin/refresh", source.partial(), "refreshing", (body) => refresh(context, body.source));
  onSources("/admin/remove", source, "removed", (body) => jobs.run("remove", body.source));
  const view = (viewContext: AdminContext): Promise<Html> => views["admin/pages"](viewContext);
  addForm(app, context, "/admin/block", {
    body: pattern,
    view,
    act: async (body) => `admin/pages?done=${(await jobs.run("block", body.pattern)) === 0 ? "unmatched" : "blocked"}`,
  });
  addForm(app, context, "/admin/unblock", {
    body: pattern,
    view,
    act: (body) => jobs.run("unblock", body.pattern).then(() => "admin/pages?done=unblocked"),
  });
}

/** A mistake in what was typed is shown above its form, which keeps the text. */
async function lookUp<Found>(
  reply: FastifyReply,
  find: () => Promise<Found>,
): Promise<{ found?: Found; problem?: string }> {
  try {
    return { found: await find() };
  } catch (error) {
    if (!isItsyError(error, "usage")) throw error;
    reply.code(400);
    return { problem: messageOf(error) };
  }
}

async function explanationOf(
  context: Context,
  request: FastifyRequest,
  { url, as }: Lookup,
): Promise<Explanation | null> {
  if (url === "") return null;
  const why = await explain(context, url, as === "" ? undefined : namesIn(as));
  return { ...why, mayOpen: (await readerFor(context, request).read(why.url)) !== null };
}

async function previewOf(context: Context, names: string[], query: string): Promise<Pick<Preview, "pages" | "result">> {
  const reader = previewReader(context, names);
  const { pages } = await reader.overview();
  // As the search page asks.
  const options = { limit: PREVIEW_HITS, prefix: true };
  return { pages, result: query.trim() === "" ? undefined : await reader.search(query, options) };
}
