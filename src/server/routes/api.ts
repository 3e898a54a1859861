import type { FastifyReply } from "fastify";
import { z } from "zod";
import type { App, Context } from "../context.ts";
import { checkTrustedOrigin } from "../guards/origins.ts";
import { SEARCH_ID_HEADER } from "../guards/request.ts";
import { EVENT_STREAM, type QuestionService, streamAnswer } from "../questions.ts";
import { readerFor } from "../reading.ts";
import {
  answerResult,
  askBody,
  clickParameters,
  refusals,
  searchOptionsOf,
  searchParameters,
  searchResult,
  suggestParameters,
} from "./schemas.ts";

/** Text is sent as it is, whatever type the route's schema gives the answer. */
function sendJson(reply: FastifyReply, json: string): FastifyReply {
  return reply.type("application/json; charset=utf-8").send(json);
}

export function addApi(app: App, context: Context): void {
  const { searches } = context;
  app.get(
    "/api/search",
    {
      config: { takesSearchKey: true },
      schema: {
        operationId: "search",
        summary: "Search the pages",
        querystring: searchParameters,
        response: { 200: searchResult, ...refusals },
      },
    },
    async (request, reply) => {
      const { q = "", typing, offset, box, step } = request.query;
      const intent = typing ? "keystroke" : offset ? "return" : "search";
      const { json, id } = await searches.runToJson(reply, { intent, box, step }, q, searchOptionsOf(request.query));
      if (id) reply.header(SEARCH_ID_HEADER, id);
      return sendJson(reply, json);
    },
  );

  const suggestions = z.object({ suggestions: z.array(z.string()) });
  app.get(
    "/api/suggest",
    {
      schema: {
        operationId: "suggest",
        summary: "Complete a query's last word",
        querystring: suggestParameters,
        response: { 200: suggestions, ...refusals },
      },
    },
    async (request) => {
      const { q, ...options } = request.query;
      return { suggestions: await readerFor(context, request).suggest(q, options) };
    },
  );

  // Hits link straight to their pages and the browser reports the click on the side, so nothing here redirects.
  app.addContentTypeParser("text/ping", { parseAs: "string" }, async () => null);
  app.post(
    "/api/click",
    {
      config: { takesSearchKey: true },
      schema: {
        operationId: "click",
        summary: "Report that a hit was opened",
        querystring: clickParameters,
        response: { 204: z.null(), ...refusals },
      },
    },
    async ({ query: { id, hit } }, reply) => {
      searches.clicked(id, hit);
      return reply.code(204).send(null);
    },
  );
}

export function addAskApi(app: App, { settings }: Context, questions: QuestionService): void {
  const content = { "application/json": { schema: answerResult }, [EVENT_STREAM]: { schema: z.string() } };
  app.post(
    "/api/ask",
    {
      schema: {
        operationId: "ask",
        summary: "Answer a question from the pages, with citations",
        body: askBody,
        response: { 200: { description: "The answer, or with `stream` its events.", content }, ...refusals },
      },
      onRequest: async (request) => {
        if (!settings.cors.includes("*")) checkTrustedOrigin(settings, request);
      },
    },
    async (request, reply) => {
      const { question, stream, ...options } = request.body;
      if (!stream) return questions.ask(request, reply, question, options);
      return streamAnswer(reply, (progress) => questions.ask(request, reply, question, { ...options, ...progress }));
    },
  );
}
