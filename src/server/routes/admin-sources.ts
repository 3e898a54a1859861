// The owner's pages for sources and their crawls.
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { ItsyError, refuseUsage } from "../../base/errors.ts";
import { checkNameIsFree } from "../../ingest/source-edits.ts";
import { findSource } from "../../sources/lookup.ts";
import { type App, type Context, viewContextOf } from "../context.ts";
import { addSource, newSource, refresh, statusOf, webSeedOf } from "../owner.ts";
import {
  acceptHeldBack,
  editSource,
  heldBackSeeds,
  removeSource,
  sourceSettingsOf,
  storedSources,
} from "../source-actions.ts";
import { changesInForm, optionChanges } from "../source-options.ts";
import { crawlPanel } from "../views/admin/crawl-panel.ts";
import { heldBackView } from "../views/admin/held-back.ts";
import type { AdminContext, Done } from "../views/admin/layout.ts";
import { optionsView } from "../views/admin/source-options.ts";
import { removalView, sourcesView } from "../views/admin/sources.ts";
import { type Html, queryString } from "../views/html.ts";
import { sendPage } from "../views/layout.ts";
import { addForm, checked, OWNER_PAGE, outcome } from "./admin-forms.ts";
import { count, text } from "./schemas.ts";

const source = z.object({ source: text });

export function addSourcePages(app: App, context: Context): void {
  const { settings, jobs, crawls } = context;
  const config = OWNER_PAGE;
  const listPage = async (viewContext: AdminContext): Promise<Html> => {
    // Read first, so that a crawl which ends meanwhile is still waited for.
    const crawl = crawls.state;
    const [status, heldBack] = await Promise.all([statusOf(context), heldBackSeeds(context)]);
    return sourcesView(viewContext, status, crawl, heldBack);
  };
  const optionsPage = async (viewContext: AdminContext, typed: string): Promise<Html> =>
    optionsView(viewContext, await sourceSettingsOf(context, typed), crawls.state);
  const reviewPage = async (viewContext: AdminContext, typed: string, page = 1): Promise<Html> =>
    heldBackView(viewContext, await jobs.run("heldBack", typed), page);
  const contextOf = (request: FastifyRequest, done?: Done): AdminContext => ({
    ...viewContextOf(settings, request),
    done,
  });

  app.get("/admin", { config, schema: { querystring: outcome } }, async (request, reply) =>
    sendPage(reply, await listPage(contextOf(request, request.query.done))),
  );
  app.get("/admin/crawl", { config }, async (request, reply) =>
    sendPage(reply, crawlPanel(contextOf(request), crawls.state)),
  );
  app.get("/admin/source", { config, schema: { querystring: outcome.extend(source.shape) } }, async (request, reply) =>
    sendPage(reply, await optionsPage(contextOf(request, request.query.done), request.query.source)),
  );
  const review = source.extend({ page: count(1, 1_000_000).optional() });
  app.get("/admin/held-back", { config, schema: { querystring: review } }, async (request, reply) =>
    sendPage(reply, await reviewPage(contextOf(request), request.query.source, request.query.page)),
  );
  app.get("/admin/remove", { config, schema: { querystring: source } }, async (request, reply) =>
    sendPage(reply, removalView(contextOf(request), findSource(await storedSources(context), request.query.source))),
  );

  addForm(app, context, "/admin/add", { body: newSource, view: listPage, act: (body) => addNewSource(context, body) });
  addForm(app, context, "/admin/refresh", {
    body: source.partial(),
    view: listPage,
    act: (body) => refresh(context, body.source).then(() => "admin?done=refreshing"),
  });
  addForm(app, context, "/admin/stop", {
    body: z.object({}),
    view: listPage,
    act: async () => ((await crawls.stop()) ? "admin?done=stopped" : "admin"),
  });
  addForm(app, context, "/admin/remove", {
    body: source,
    view: listPage,
    act: (body) => removeSource(context, body.source).then(() => "admin?done=removed"),
  });
  addForm(app, context, "/admin/source", {
    body: source.catchall(z.string()),
    view: (viewContext) => optionsPage(viewContext, viewContext.typed?.source ?? ""),
    act: (fields) => saveOptions(context, fields),
  });
  addForm(app, context, "/admin/accept", {
    body: source.extend({ version: text }),
    view: (viewContext) => reviewPage(viewContext, viewContext.typed?.source ?? ""),
    act: (body) => acceptHeldBack(context, body.source, body.version).then(() => "admin?done=accepted"),
  });
}

/** The form cannot show what a source has already, so it changes none. It may still give one its password again. */
async function addNewSource(context: Context, body: { seed: string; name?: string }): Promise<string> {
  const [{ seed, authorization }, sources] = [webSeedOf(body.seed), await storedSources(context)];
  const known = sources.find((other) => other.seed === seed);
  if (known && !known.isUnlisted && !authorization)
    throw new ItsyError("busy", `that is the source ${known.name} already; change it under its Options`);
  if (body.name && body.name !== known?.name) checkNameIsFree(sources, seed, body.name);
  addSource(context, body);
  return `admin?done=${known ? "known" : "added"}`;
}

async function saveOptions(context: Context, fields: Record<string, string>): Promise<string> {
  const { seed, options } = await sourceSettingsOf(context, fields.source);
  const changes = checked(optionChanges, changesInForm(fields));
  const readers = options.readers?.value;
  if (changes.readers === null && Array.isArray(readers) && fields.opensToAll === undefined) {
    if (readers.length > 0)
      refuseUsage(
        'without readers, every visitor may read its pages; if you mean that, tick "Open it to every visitor"',
      );
    // An empty list, which admits nobody, was shown as an empty field.
    changes.readers = undefined;
  }
  const done: Done = (await editSource(context, seed, changes)) ? "edited" : "saved";
  return `admin/source${queryString({ source: seed, done })}`;
}
