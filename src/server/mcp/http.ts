import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer, type ToolSetup } from "./server.ts";

/** Answers one POST, in the version of the protocol that it speaks. There are no sessions, so each has its own server. */
export function answerMessage(setup: ToolSetup, headers: Headers, message: unknown): Promise<Response> {
  // A subscription would hold a connection open, with nothing ever to tell.
  const handler = createMcpHandler(() => createServer(setup), { maxSubscriptions: 0 });
  // The handler needs a URL only to pass it to the tools, which have no use for it.
  return handler.fetch(new Request("mcp:", { method: "POST", headers }), { parsedBody: message });
}
