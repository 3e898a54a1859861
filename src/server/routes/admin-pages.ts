import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { isItsyError, messageOf } from "../../base/errors.ts";
import { type App, type Context, viewContextOf } from "../context.ts";
import { describeError } from "../errors.ts";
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
import { type AdminContext, DONE } from "../views/admin/layout.ts";
import { type Explanation, LIST_LENGTH, type Lookup, pagesView } from "../views/admin/pages.ts";
import { PERIODS, searchesView } from "../views/admin/searches.ts";
import { crawlPanel, removalView, sourcesView } from "../views/admin/sources.ts";
import type { Html } from "../views/html.ts";
import { sendPage } from "../views/layout.ts";
import { text } from "./schemas.ts";

const PREVIEW_HITS = 20;

const outcome = z.object({ done: z.enum(Object.keys(DONE) as (keyof typeof DONE)[]).optional() });
const lookup = outcome.extend({ url: text.trim().default(""), as: text.trim().default("") });
const visitorSearch = z.object({ as: text.optional(), q: text.default("") });
const period = z.object({ days: z.coerce.number().pipe(z.literal(PERIODS)).default(30) });
const source = z.object({ source: text });
const pattern = z.object({ pattern: text });

export function addAdminPages(app: App, context: Context): void {
  const { settings, jobs, crawls } = context;
  const config = { audience: "owner", isPage: true } as const;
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

  /** Does what a form asks, and shows the view that it came from with how that went. */
  const act = async (
    request: FastifyRequest,
    reply: FastifyReply,
    view: keyof typeof views,
    done: keyof typeof DONE,
    work: () => unknown,
  ): Promise<FastifyReply> => {
    const viewContext = viewContextOf(settings, request);
    try {
      if (request.validationError) throw request.validationError;
      const hidNothing = (await work()) === 0 && done === "blocked";
      return reply.redirect(`${viewContext.root}${view}?done=${hidNothing ? "unmatched" : done}`, 303);
    } catch (error) {
      const { status, message } = describeError(error, true);
      return sendPage(reply.code(status), await views[view]({ ...viewContext, problem: message }));
    }
  };
  app.post("/admin/add", { config, schema: { body: newSource }, attachValidation: true }, (request, reply) =>
    act(request, reply, "admin", "added", () => addSource(context, request.body)),
  );
  app.post("/admin/refresh", { config, schema: { body: source.partial() } }, (request, reply) =>
    act(request, reply, "admin", "refreshing", () => refresh(context, request.body.source)),
  );
  app.post("/admin/remove", { config, schema: { body: source } }, (request, reply) =>
    act(request, reply, "admin", "removed", () => jobs.run("remove", request.body.source)),
  );
  app.post("/admin/block", { config, schema: { body: pattern } }, (request, reply) =>
    act(request, reply, "admin/pages", "blocked", () => jobs.run("block", request.body.pattern)),
  );
  app.post("/admin/unblock", { config, schema: { body: pattern } }, (request, reply) =>
    act(request, reply, "admin/pages", "unblocked", () => jobs.run("unblock", request.body.pattern)),
  );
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
