import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { Answer } from "../../answer/types.ts";
import { ItsyError } from "../../base/errors.ts";
import { type App, type Context, HttpError, viewContextOf } from "../context.ts";
import { checkSameOrigin } from "../guards/origins.ts";
import type { QuestionService } from "../questions.ts";
import { EVENT_STREAM, streamAnswer } from "../questions.ts";
import { type AnswerOutcome, answerBox } from "../views/answer-box.ts";
import { sendPage } from "../views/layout.ts";
import { hasAnswerBox, results, type SearchView, searchPage } from "../views/search-page.ts";
import { isFiltered, optionsOf, type SearchState, searchState } from "../views/search-state.ts";
import { storedCopy } from "../views/stored-copy.ts";
import { flag, text } from "./schemas.ts";

const SUGGESTIONS = 6;

export function addPages(app: App, context: Context, questions: QuestionService): void {
  const { settings, engine } = context;
  const config = { isPage: true };

  /** A refusal of the question leaves the hits standing. */
  const outcomeOf = (asking: Promise<Answer>): Promise<AnswerOutcome> =>
    asking.catch((error) => {
      if (error instanceof HttpError || (error instanceof ItsyError && error.code === "usage"))
        return { refusal: error.message };
      throw error;
    });

  const answeredViewOf = async (
    request: FastifyRequest,
    reply: FastifyReply,
    state: SearchState,
  ): Promise<SearchView> => {
    const view = await viewOf(context, request, reply, state, false);
    if (!hasAnswerBox(view)) return view;
    const options = { filter: optionsOf(state).filter, llm: request.method === "POST" };
    return { ...view, outcome: await outcomeOf(questions.ask(request, reply, state.q, options)) };
  };

  app.get("/", { config, schema: { querystring: searchState } }, async (request, reply) =>
    sendPage(reply, searchPage(viewContextOf(settings, request), await answeredViewOf(request, reply, request.query))),
  );

  // Only a POST calls the model, so that no link, prefetch or robot does.
  app.post("/", { config, schema: { querystring: searchState } }, async (request, reply) => {
    checkSameOrigin(settings, request);
    const state = request.query;
    if (request.headers.accept !== EVENT_STREAM)
      return sendPage(reply, searchPage(viewContextOf(settings, request), await answeredViewOf(request, reply, state)));
    return streamAnswer(reply, async ({ onText }) => {
      const outcome = await outcomeOf(
        questions.ask(request, reply, state.q, { filter: optionsOf(state).filter, onText }),
      );
      return { html: answerBox(viewContextOf(settings, request), state, outcome).toString() };
    });
  });

  app.get(
    "/results",
    { config, schema: { querystring: searchState.extend({ typing: flag.default(false) }) } },
    async (request, reply) => {
      const { typing, ...state } = request.query;
      const view = typing ? viewOf(context, request, reply, state, true) : answeredViewOf(request, reply, state);
      return sendPage(reply, results(viewContextOf(settings, request), await view));
    },
  );

  app.get("/copy", { config, schema: { querystring: z.object({ url: text }) } }, async (request, reply) => {
    const { page, blocks } = (await engine.reader.read(request.query.url)) ?? {};
    if (!page || !blocks) throw new HttpError(404, "that page is not in the index");
    return sendPage(reply, storedCopy(viewContextOf(settings, request), page, blocks));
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
      : isRefined || request.method === "POST" || request.routeOptions.url === "/results"
        ? "refinement"
        : "search";
    const { result, id } = await searches.run(reply, intent, q, options);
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
