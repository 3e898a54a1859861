import { z } from "zod";
import { EVENT_STREAM, streamAnswer } from "../answer-stream.ts";
import type { App, Context } from "../context.ts";
import { checkTrustedOrigin } from "../guards/origins.ts";
import type { Questions } from "../questions.ts";
import { answerResult, askBody, refusals } from "./schemas.ts";

export function addAskApi(app: App, { settings }: Context, questions: Questions): void {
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
      return streamAnswer(reply, (onText) => questions.ask(request, reply, question, { ...options, onText }));
    },
  );
}
