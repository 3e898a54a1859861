import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ZodError } from "zod";
import { messageOf } from "../base/errors.ts";
import type { Engine } from "../engine/engine.ts";
import type { Overview } from "../engine/overview.ts";
import { createServer } from "./server.ts";

/** Serves until stdin has ended and all that was asked has been answered. */
export async function serveStdio(engine: Engine, overview: Overview, notify: (message: string) => void): Promise<void> {
  const mcp = createServer({ engine, overview, explain: messageOf });
  mcp.server.onerror = (error) =>
    notify(
      error instanceof SyntaxError || error instanceof ZodError
        ? "a line on stdin is no JSON-RPC message, and was skipped"
        : error.message,
    );
  await mcp.connect(new StdioServerTransport());
  await once(process, "beforeExit");
}
