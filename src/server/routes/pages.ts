import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { ItsyError } from "../../base/errors.ts";
import { type App, type Context, Refusal, rootOf } from "../context.ts";
import { type Frame, sendPage } from "../views/layout.ts";
import { results, type SearchView, searchPage } from "../views/search-page.ts";
import { isFiltered, optionsOf, type SearchState, searchState } from "../views/search-state.ts";
import { storedCopy } from "../views/stored-copy.ts";
import { flag, text } from "./schemas.ts";

const SUGGESTIONS = 6;

export function addPages(app: App, context: Context): void {
  const { settings, engine } = context;
  const config = { isPage: true };
  const frameOf = (request: FastifyRequest): Frame => ({ settings, root: rootOf(settings, request) });

  app.get("/", { config, schema: { querystring: searchState } }, async (request, reply) =>
    sendPage(reply, searchPage(frameOf(request), await viewOf(context, request, reply, request.query, false))),
  );

  app.get(
    "/results",
    { config, schema: { querystring: searchState.extend({ typing: flag.default(false) }) } },
    async (request, reply) => {
      const { typing, ...state } = request.query;
      return sendPage(reply, results(frameOf(request), await viewOf(context, request, reply, state, typing)));
    },
  );

  app.get("/copy", { config, schema: { querystring: z.object({ url: text }) } }, async (request, reply) => {
    const { page, blocks } = await engine.read(request.query.url).catch((error) => {
      throw error instanceof ItsyError && error.code === "not-found"
        ? new Refusal(404, "that page is not in the index")
        : error;
    });
    return sendPage(reply, storedCopy(frameOf(request), page, blocks));
  });

  // For a browser's address bar, in the shape that OpenSearch Suggestions gives.
  app.get("/opensearch.json", { schema: { querystring: z.object({ q: text }) } }, async ({ query: { q } }) => [
    q,
    await engine.suggest(q),
  ]);
}

async function viewOf(
  { engine, searches, crawls, overview }: Context,
  request: FastifyRequest,
  reply: FastifyReply,
  state: SearchState,
  isTyping: boolean,
): Promise<SearchView> {
  const { pages, isCrawling } = await overview();
  const view = { state, pages, isCrawling: isCrawling || crawls.isBusy, result: null };
  const { q, tab, sort, page, correct } = state;
  if (q.trim() === "") return view;
  try {
    const options = optionsOf(state);
    const isRefined = isFiltered(state) || [tab, sort, page, correct].some(Boolean);
    const intent = isTyping
      ? "keystroke"
      : isRefined || request.routeOptions.url === "/results"
        ? "refinement"
        : "search";
    const { result, id } = await searches.run(request, intent, q, options);
    const suggestions = isTyping ? await engine.suggest(q, { limit: SUGGESTIONS, filter: options.filter }) : undefined;
    return {
      ...view,
      result,
      searchId: id,
      suggestions: suggestions?.filter((other) => other.toLowerCase() !== q.toLowerCase()),
    };
  } catch (error) {
    if (!(error instanceof ItsyError && error.code === "usage")) throw error;
    reply.code(400);
    return { ...view, refusal: error.message };
  }
}
