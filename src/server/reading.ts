// How a route reaches the pages. None reads through `engine` itself, which knows no visitor and so hides nothing.
import { createHash } from "node:crypto";
import type { FastifyRequest } from "fastify";
import type { Reader } from "../reader/reader.ts";
import type { Context } from "./context.ts";

/** The pages of whoever sent the request. The guard has said who that is, and no parameter has a part in it. */
export function readerFor({ engine }: Pick<Context, "engine">, request: FastifyRequest): Reader {
  return engine.reader.as(request.visitor);
}

/** What the server keeps between requests is kept under this, so that it never passes to a visitor with other names. */
export function visitorKeyOf({ visitor }: FastifyRequest): string {
  if (visitor === null) return "owner";
  if (visitor.principals.length === 0) return "anonymous";
  return createHash("sha256").update(visitor.principals.toSorted().join("\n")).digest("base64url");
}
