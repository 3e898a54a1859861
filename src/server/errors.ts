import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { hasZodFastifySchemaValidationErrors } from "fastify-type-provider-zod";
import { type ErrorCode, ItsyError } from "../base/errors.ts";
import { type Context, viewContextOf } from "./context.ts";
import { errorPage, sendPage, signInPage } from "./views/layout.ts";

export const MAX_BODY_BYTES = 64 * 1024;

const STATUS_OF: Record<ErrorCode, number> = { usage: 400, input: 400, "not-found": 404, busy: 409, database: 503 };

/** What to tell the client. Only the owner is told of an internal error's cause, as that may name files. */
export function describeError(error: unknown, isForOwner: boolean): { status: number; message: string } {
  if (hasZodFastifySchemaValidationErrors(error)) {
    const [{ instancePath, message }] = error.validation;
    return { status: 400, message: `${instancePath.slice(1) || "the body"}: ${message}` };
  }
  const { statusCode = 500, message = "" } = error as Partial<FastifyError>;
  const status = error instanceof ItsyError ? STATUS_OF[error.code] : statusCode;
  if (status === 413) return { status, message: `the body is larger than the limit of ${MAX_BODY_BYTES} bytes` };
  if (status < 500 || isForOwner) return { status, message };
  return { status, message: "the server could not answer; its log has the cause" };
}

export function sendError(
  context: Context,
  error: unknown,
  request: FastifyRequest,
  reply: FastifyReply,
): FastifyReply {
  const { audience, isPage = request.headers.accept?.includes("text/html") && !request.url.startsWith("/api/") } =
    request.routeOptions.config ?? {};
  const { status, message } = describeError(error, audience === "owner");
  if (status >= 500) context.onError(error);
  reply.code(status);
  if (status === 401) reply.header("www-authenticate", 'Bearer realm="itsy"');
  if (!isPage) return reply.type("application/json").send({ error: message });
  const viewContext = viewContextOf(context.settings, request);
  if (status !== 401) return sendPage(reply, errorPage(viewContext, status, message));
  const role = audience === "owner" ? "owner" : "visitor";
  const next = request.method === "GET" ? request.url.slice(1) : role === "owner" ? "admin" : "";
  return sendPage(reply, signInPage(viewContext, role, next, false));
}
