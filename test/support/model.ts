// A server for OpenAI's chat completions: each event is a `chat.completion.chunk`, and `[DONE]` ends the stream.
import { json } from "node:stream/consumers";
import { startSite } from "./site.ts";

const chunkOf = (delta, reason = null) => ({
  id: "chatcmpl-1",
  object: "chat.completion.chunk",
  created: 1_700_000_000,
  model: "tiny",
  choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }],
});

function replyOn(response) {
  const event = (data) => {
    if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
    return new Promise((resolve) =>
      response.write(`data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`, resolve),
    );
  };
  return {
    response,
    event,
    delta: (delta) => event(chunkOf(delta)),
    async say(...pieces) {
      if (!response.headersSent) await event(chunkOf({ role: "assistant", content: "" }));
      for (const content of pieces) await event(chunkOf({ content }));
    },
    async finish(reason = "stop", usage = undefined) {
      await event(chunkOf({}, reason));
      if (usage) await event({ ...chunkOf({}), choices: [], usage });
      await event("[DONE]");
      response.end();
    },
    refuse(status, message, headers = {}) {
      const error = { message, type: "invalid_request_error", param: null, code: null };
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify({ error }));
    },
  };
}

export const says =
  (...pieces) =>
  async (reply) => {
    await reply.say(...pieces);
    await reply.finish();
  };

/** `script` answers each call, and may be replaced. A call's `reply` can also be driven by the test. */
export async function startModel(script = (_reply, _body) => {}) {
  const calls = [];
  const site = await startSite({
    async "/v1/chat/completions"(request, response) {
      const call = { headers: request.headers, body: await json(request), reply: replyOn(response), isClosed: false };
      response.on("close", () => (call.isClosed = true));
      calls.push(call);
      await model.script(call.reply, call.body);
    },
  });
  const llmUrl = site.url("/v1");
  const model = {
    ...site,
    script,
    calls,
    options: { llmUrl, llmModel: "tiny" },
    flags: ["--llm-url", llmUrl, "--llm-model", "tiny"],
  };
  return model;
}
