import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { Answer } from "../../answer/types.ts";
import { ItsyError } from "../../base/errors.ts";
import { type App, type Context, HttpError, viewContextOf } from "../context.ts";
import { checkSameOrigin } from "../guards/origins.ts";
import { varyByLanguage } from "../languages.ts";
import type { QuestionService } from "../questions.ts";
import { EVENT_STREAM, streamAnswer } from "../questions.ts";
import { readerFor } from "../reading.ts";
import { type AnswerOutcome, answerBox } from "../views/answer-box.ts";
import { html, queryString } from "../views/html.ts";
import { sendPage } from "../views/layout.ts";
import { markdownCopy } from "../views/markdown-copy.ts";
import { modelText } from "../views/model-text.ts";
import { hasAnswerBox, results, type SearchView, searchPage } from "../views/search-page.ts";
import { filterOf, isFiltered, optionsOf, type SearchState, searchState } from "../views/search-state.ts";
import { storedCopy } from "../views/stored-copy.ts";
import { WrittenAnswers } from "../written-answers.ts";
import { flag, text } from "./schemas.ts";

const SUGGESTIONS = 6;

/** `answer` is the id of a written one. It is no part of the state, so no link from the page carries it on. */
const pageParameters = searchState.extend({ answer: text.optional() });
/** While a crawl renews the hits, `quote=false` spares the reader's limit of questions. */
const resultsParameters = pageParameters.extend({ typing: flag.default(false), quote: flag.default(true) });

export function addPages(app: App, context: Context, questions: QuestionService): void {
  const { settings } = context;
  const config = { isPage: true };
  const written = new WrittenAnswers(context);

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
    { answer: id, ...state }: z.infer<typeof pageParameters>,
  ): Promise<SearchView> => {
    const view = await viewOf(context, request, reply, state, false);
    if (!hasAnswerBox(view)) return view;
    const options = { filter: filterOf(state), llm: request.method === "POST" };
    const kept = id === undefined ? undefined : await written.find(request, id, state.q);
    return { ...view, outcome: kept ?? (await outcomeOf(questions.ask(request, reply, state.q, options))) };
  };

  /** The address at which a model's answer is shown again. A quote needs none. */
  const addressOf = (request: FastifyRequest, state: SearchState, outcome?: AnswerOutcome): string | undefined =>
    outcome && "model" in outcome && outcome.model !== null
      ? viewContextOf(settings, request).root +
        queryString({ ...state, answer: written.keep(request, state.q, outcome) })
      : undefined;

  app.get("/", { config, schema: { querystring: pageParameters } }, async (request, reply) =>
    sendPage(reply, searchPage(viewContextOf(settings, request), await answeredViewOf(request, reply, request.query))),
  );

  // Only a POST calls the model, so that no link, prefetch or robot does.
  app.post("/", { config, schema: { querystring: searchState } }, async (request, reply) => {
    checkSameOrigin(settings, request);
    const state = request.query;
    const viewContext = viewContextOf(settings, request);
    if (request.headers.accept !== EVENT_STREAM) {
      const view = await answeredViewOf(request, reply, state);
      // A browser would have to send the form again on Back.
      const address = request.headers.accept?.includes("text/html") && addressOf(request, state, view.outcome);
      return address ? reply.redirect(address, 303) : sendPage(reply, searchPage(viewContext, view));
    }
    return streamAnswer(varyByLanguage(reply), async (_, send) => {
      let draft = "";
      const onText = (piece: string): void => {
        draft += piece;
        send("draft", { draft: html`${modelText(viewContext, draft, [])}`.toString() });
      };
      const outcome = await outcomeOf(questions.ask(request, reply, state.q, { filter: filterOf(state), onText }));
      return {
        html: answerBox(viewContext, state, outcome).toString(),
        address: addressOf(request, state, outcome),
      };
    });
  });

  app.get("/results", { config, schema: { querystring: resultsParameters } }, async (request, reply) => {
    const { typing, quote, answer, ...state } = request.query;
    const view =
      typing || !quote
        ? viewOf(context, request, reply, state, typing)
        : answeredViewOf(request, reply, { ...state, answer });
    return sendPage(reply, results(viewContextOf(settings, request), await view));
  });

  app.get("/copy", { config, schema: { querystring: z.object({ url: text }) } }, async (request, reply) => {
    const reader = readerFor(context, request);
    const { page, blocks } = (await reader.read(request.query.url)) ?? {};
    if (!page || !blocks) throw new HttpError(404, "that page is not in the index");
    const viewContext = viewContextOf(settings, request);
    const markdown = await reader.markdown(page);
    return sendPage(
      reply,
      markdown ? await markdownCopy(viewContext, page, markdown) : storedCopy(viewContext, page, blocks),
    );
  });

  // For a browser's address bar, in the shape that OpenSearch Suggestions gives.
  app.get("/opensearch.json", { schema: { querystring: z.object({ q: text }) } }, async (request) => [
    request.query.q,
    await readerFor(context, request).suggest(request.query.q),
  ]);
}

async function viewOf(
  context: Context,
  request: FastifyRequest,
  reply: FastifyReply,
  state: SearchState,
  isTyping: boolean,
): Promise<SearchView> {
  const { searches, crawls } = context;
  const reader = readerFor(context, request);
  const { pages, isCrawling } = await reader.overview();
  const view = { state, pages, isCrawling: isCrawling || crawls.isBusy, result: null };
  const { q, tab, sort, page, correct } = state;
  if (q.trim() === "") return view;
  try {
    const { answer } = request.query as { answer?: string };
    const isRefined = isFiltered(state) || [tab, sort, page, correct, answer].some(Boolean);
    const intent = isTyping
      ? "keystroke"
      : isRefined || request.method === "POST" || request.routeOptions.url === "/results"
        ? "refinement"
        : "search";
    const { result, id } = await searches.run(reply, intent, q, optionsOf(state), state.filter);
    const suggestions = isTyping ? await reader.suggest(q, { limit: SUGGESTIONS, filter: filterOf(state) }) : undefined;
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
