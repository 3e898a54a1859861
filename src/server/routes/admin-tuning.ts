// Trying a query, and mending it with a synonym, a pin or a boost.
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { isItsyError, messageOf } from "../../base/errors.ts";
import type { Reader } from "../../reader/reader.ts";
import type { Curation } from "../../search/curations.ts";
import { isWebUrl } from "../../url/normalize.ts";
import { type App, type Context, viewContextOf } from "../context.ts";
import { compare, listCurations, newCuration, saveCuration, TRIAL } from "../curations.ts";
import { readerFor } from "../reading.ts";
import type { AdminContext } from "../views/admin/layout.ts";
import { type Trial, type TuningFields, tuningView } from "../views/admin/tuning.ts";
import { type Html, queryString } from "../views/html.ts";
import { sendPage } from "../views/layout.ts";
import { addForm, checked, OWNER_PAGE, outcome } from "./admin-forms.ts";
import { ownerRoute, text } from "./schemas.ts";

const query = z.object({ q: text.trim().default("") });
const fields = query.extend({
  kind: z.enum(["synonym", "pin", "boost"]).optional(),
  words: text.optional(),
  url: text.optional(),
  glob: text.optional(),
  factor: text.optional(),
});
const id = z.object({ id: text.describe("As the list has it.") });

export function addTuning(app: App, context: Context): void {
  addTuningPages(app, context);
  addTuningApi(app, context);
}

function addTuningPages(app: App, context: Context): void {
  const pageOf = async (viewContext: AdminContext, asked: TuningFields, trial: Trial): Promise<Html> =>
    tuningView(
      { ...viewContext, problem: viewContext.problem ?? trial.problem },
      asked,
      trial,
      await listCurations(context),
    );
  const view = async (viewContext: AdminContext, request: FastifyRequest): Promise<Html> => {
    const asked = fields.safeParse(viewContext.typed).data ?? { q: "" };
    return pageOf(viewContext, asked, await tryOut(context, readerFor(context, request), asked));
  };

  const schema = { querystring: fields.extend(outcome.shape) };
  app.get("/admin/tuning", { config: OWNER_PAGE, schema }, async (request, reply) => {
    const { done, ...asked } = request.query;
    const trial = await tryOut(context, readerFor(context, request), asked);
    const page = await pageOf({ ...viewContextOf(context.settings, request), done }, asked, trial);
    return sendPage(reply.code(trial.problem ? 400 : 200), page);
  });
  addForm(app, context, "/admin/tuning/add", {
    body: fields,
    async act(asked, request) {
      await saveCuration(context, readerFor(context, request), curationOf(asked));
      return `admin/tuning${queryString({ q: asked.q, done: "curated" })}`;
    },
    view,
  });
  addForm(app, context, "/admin/tuning/remove", {
    body: query.extend(id.shape),
    async act({ q, id }) {
      await context.jobs.run("removeCuration", id);
      return `admin/tuning${queryString({ q, done: "uncurated" })}`;
    },
    view,
  });
}

function curationOf({ q, kind, words = "", url, glob, factor }: TuningFields): Curation {
  const list = words.split(/[,，、]/).filter((word) => word.trim() !== "");
  return checked(newCuration, { kind, words: list, query: q, url, glob, factor: Number(factor) });
}

/** A mistake in what was typed is shown above the forms, with as much of the trial as there is. */
async function tryOut(context: Context, reader: Reader, asked: TuningFields): Promise<Trial> {
  const { q, kind, url = "" } = asked;
  const trial: Trial = {};
  try {
    if (q === "") return trial;
    trial.result = await reader.search(q, TRIAL);
    // An owner knows a page's title sooner than its URL.
    if (kind === "pin" && url.trim() !== "" && !isWebUrl(url.trim()) && !(await reader.read(url)))
      trial.candidates = await reader.search(url, TRIAL);
    else if (kind) trial.comparison = await compare(context, reader, q, curationOf(asked));
  } catch (error) {
    if (!isItsyError(error, "usage") && !isItsyError(error, "not-found")) throw error;
    trial.problem = messageOf(error);
  }
  return trial;
}

function addTuningApi(app: App, context: Context): void {
  const list = ownerRoute("curations", "The synonyms, pins and boosts of the database and of itsy.toml", {});
  app.get("/api/admin/curations", list, async () => ({ curations: await listCurations(context) }));

  const add = ownerRoute("addCuration", "Store a synonym, a pin or a boost", { body: newCuration });
  app.post("/api/admin/curations", add, async (request, reply) =>
    reply.code(201).send(await saveCuration(context, readerFor(context, request), request.body)),
  );

  const remove = ownerRoute("removeCuration", "Remove a stored one", { querystring: id });
  app.delete("/api/admin/curations", remove, async ({ query }) => {
    await context.jobs.run("removeCuration", query.id);
    return { removed: query.id };
  });

  const preview = ownerRoute("previewCuration", "A query's hits without one and with it, with nothing stored", {
    body: z.object({ q: text, curation: newCuration }),
  });
  app.post("/api/admin/curations/preview", preview, (request) =>
    compare(context, readerFor(context, request), request.body.q, request.body.curation),
  );
}
