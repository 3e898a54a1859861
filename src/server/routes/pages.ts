import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { Answer } from "../../answer/types.ts";
import { ItsyError } from "../../base/errors.ts";
import type { Origin } from "../../reports/analytics/events.ts";
import { type App, type Context, HttpError, viewContextOf } from "../context.ts";
import { checkSameOrigin } from "../guards/origins.ts";
import { varyByLanguage } from "../languages.ts";
import { intentOfLoad } from "../page-loads.ts";
import type { QuestionService } from "../questions.ts";
import { EVENT_STREAM, streamAnswer } from "../questions.ts";
import { readerFor } from "../reading.ts";
import { type AnswerOutcome, answerBox } from "../views/answer-box.ts";
import { type Html, html, queryString } from "../views/html.ts";
import { sendPage, type ViewContext } from "../views/layout.ts";
import { markdownCopy } from "../views/markdown-copy.ts";
import { modelText } from "../views/model-text.ts";
import { hasAnswerBox, results, type SearchView, searchPage } from "../views/search-page.ts";
import { filterOf, optionsOf, type SearchState, searchState } from "../views/search-state.ts";
import { storedCopy } from "../views/stored-copy.ts";
import { WrittenAnswers } from "../written-answers.ts";
import { boxParameters, flag, shortId, text } from "./schemas.ts";

const SUGGESTIONS = 6;

/** `answer` is the id of a written one. It is no part of the state, so no link from the page carries it on. */
const pageParameters = searchState.extend({ answer: text.optional() });
/** While a crawl renews the hits, `quote=false` spares the reader's limit of questions. `again` is for Back and Forward. */
const resultsParameters = pageParameters.extend({
  typing: flag.default(false),
  again: flag.default(false),
  quote: flag.default(true),
  ...boxParameters,
});
/** `search` is the id of the results that a streamed answer is written for. */
const askingParameters = searchState.extend({ search: shortId.optional() });

export function addPages(app: App, context: Context, questions: QuestionService): void {
  const { settings } = context;
  const config = { isPage: true };
  const written = new WrittenAnswers(context);

  /** Renders a view whose links to pages report their clicks. */
  const rendered = (
    request: FastifyRequest,
    searchId: string | undefined,
    render: (viewContext: ViewContext) => Html,
  ): Html =>
    context.searches.withLinks(searchId, (clickReporter) =>
      render({ ...viewContextOf(settings, request), clickReporter }),
    );

  const sendView = (reply: FastifyReply, template: typeof searchPage, view: SearchView): FastifyReply =>
    sendPage(
      reply,
      rendered(reply.request, view.searchId, (viewContext) => template(viewContext, view)),
    );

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
    origin: Origin = { intent: intentOfLoad(request) },
  ): Promise<SearchView> => {
    const view = await viewOf(context, request, reply, state, origin);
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
    sendView(reply, searchPage, await answeredViewOf(request, reply, request.query)),
  );

  // Only a POST calls the model, so that no link, prefetch or robot does.
  app.post("/", { config, schema: { querystring: askingParameters } }, async (request, reply) => {
    checkSameOrigin(settings, request);
    const { search, ...state } = request.query;
    const viewContext = viewContextOf(settings, request);
    if (request.headers.accept !== EVENT_STREAM) {
      const view = await answeredViewOf(request, reply, state);
      // A browser would have to send the form again on Back.
      const address = request.headers.accept?.includes("text/html") && addressOf(request, state, view.outcome);
      return address ? reply.redirect(address, 303) : sendView(reply, searchPage, view);
    }
    return streamAnswer(varyByLanguage(reply), async (_, send) => {
      let draft = "";
      const onText = (piece: string): void => {
        draft += piece;
        send("draft", { draft: html`${modelText(viewContext, draft, [])}`.toString() });
      };
      const outcome = await outcomeOf(questions.ask(request, reply, state.q, { filter: filterOf(state), onText }));
      return {
        html: rendered(request, search, (withClicks) => answerBox(withClicks, state, outcome)).toString(),
        address: addressOf(request, state, outcome),
      };
    });
  });

  app.get("/results", { config, schema: { querystring: resultsParameters } }, async (request, reply) => {
    const { typing, again, quote, answer, box, step, ...state } = request.query;
    const intent = typing ? "keystroke" : again ? "return" : box === undefined ? "visit" : "search";
    const origin: Origin = { intent, box, step };
    const view =
      typing || !quote
        ? viewOf(context, request, reply, state, origin)
        : answeredViewOf(request, reply, { ...state, answer }, origin);
    return sendView(reply, results, await view);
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
  origin: Origin,
): Promise<SearchView> {
  const { searches, crawls } = context;
  const reader = readerFor(context, request);
  const { pages, isCrawling } = await reader.overview();
  const view = { state, pages, isCrawling: isCrawling || crawls.isBusy, result: null };
  const { q } = state;
  if (q.trim() === "") {
    searches.emptied(request, origin);
    return view;
  }
  try {
    const { result, id } = await searches.run(reply, origin, q, optionsOf(state), state.filter);
    const isTyping = origin.intent === "keystroke";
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
