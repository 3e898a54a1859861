import { type App, type Context, HttpError } from "../context.ts";
import { describeError } from "../errors.ts";
import { checkTrustedOrigin } from "../guards/origins.ts";
import type { ToolSetup } from "../mcp/server.ts";
import type { QuestionService } from "../questions.ts";
import { readerFor } from "../reading.ts";

/** The headers that the protocol reads. The guards have dealt with the rest. */
const PROTOCOL_HEADERS = ["accept", "content-type", "mcp-protocol-version", "mcp-method", "mcp-name"];

export function addMcp(app: App, context: Context, questions: QuestionService): void {
  const { settings, onError } = context;
  const explain = (error: unknown): string => {
    const { status, message } = describeError(error, false);
    if (status >= 500) onError(error);
    return message;
  };

  app.route({
    method: ["POST", "GET", "DELETE"],
    url: "/mcp",
    async onRequest(request, reply) {
      checkTrustedOrigin(settings, request);
      if (request.method === "POST") return;
      // The protocol's way to say that there is no stream of the server's own messages, and no session to end.
      reply.header("allow", "POST");
      throw new HttpError(405, "this address is for an MCP client, which sends its messages by POST");
    },
    async handler(request, reply) {
      const { headers, body = null } = request;
      // One request would else be a hundred searches to the rate limit. The protocol dropped batches in 2025-06-18.
      if (Array.isArray(body)) throw new HttpError(400, "batches are not taken; send one message in each request");
      const { answerMessage } = await import("../mcp/http.ts");
      const given = new Headers();
      for (const name of PROTOCOL_HEADERS) if (headers[name]) given.set(name, String(headers[name]));
      const reader = readerFor(context, request);
      const setup: ToolSetup = {
        reader,
        overview: await reader.overview(),
        ask: (question, filter) => questions.ask(request, reply, question, { llm: false, filter }),
        explain,
      };
      return reply.send(await answerMessage(setup, given, body));
    },
  });
}
