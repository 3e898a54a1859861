import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { createServer, type ToolSetup } from "./server.ts";

/** Answers one POST of the streamable HTTP transport. There are no sessions, so each has a server of its own. */
export async function answerMessage(setup: ToolSetup, headers: Headers, message: unknown): Promise<Response> {
  const mcp = createServer(setup);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await mcp.connect(transport);
  // The transport needs a URL only to pass it to the tools, which have no use for it.
  const request = new Request("mcp:", { method: "POST", headers });
  return transport.handleRequest(request, { parsedBody: message }).finally(() => mcp.close());
}
