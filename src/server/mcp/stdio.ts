import { once } from "node:events";
import { PassThrough } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { ZodError } from "zod";
import { messageOf } from "../../base/errors.ts";
import type { Overview, Reader } from "../../reader/reader.ts";
import { createServer, type ToolSetup } from "./server.ts";

/** Serves until stdin has ended and all that was asked has been answered. */
export async function answerStdin(
  reader: Reader,
  overview: Overview,
  notify: (message: string) => void,
): Promise<void> {
  const setup: ToolSetup = {
    reader,
    overview,
    ask: (question, filter, signal) => reader.ask(question, { llm: false, filter, signal }),
    explain: messageOf,
  };
  // The transport drops the requests in flight when its input ends, so it is not told of the end.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  serveStdio(() => createServer(setup), {
    transport: new StdioServerTransport(input),
    onerror: (error) =>
      notify(error instanceof ZodError ? "a line on stdin is no JSON-RPC message, and was skipped" : error.message),
  });
  await once(process, "beforeExit");
}
