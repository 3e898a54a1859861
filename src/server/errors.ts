import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { hasZodFastifySchemaValidationErrors } from "fastify-type-provider-zod";
import { type ErrorCode, ItsyError } from "../base/errors.ts";
import { type Context, viewContextOf } from "./context.ts";
import { tokenFor, type UserRole } from "./settings.ts";
import { isOwner } from "./sign-in/admission.ts";
import { readCookie } from "./sign-in/cookies.ts";
import { SignInProblem } from "./sign-in/problems.ts";
import { adminErrorView } from "./views/admin/layout.ts";
import { errorPage, sendPage } from "./views/layout.ts";
import { offersAccount, signInPage, signInProblemPage, signInUrl } from "./views/sign-in.ts";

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
  if (status < 500 || isForOwner || error instanceof SignInProblem) return { status, message };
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
  if (status >= 500 && !(error instanceof SignInProblem)) context.onError(error);
  reply.code(status);
  if (status === 401) reply.header("www-authenticate", 'Bearer realm="itsy"');
  if (!isPage) return reply.type("application/json").send({ error: message });
  const viewContext = viewContextOf(context.settings, request);
  const role = audience === "owner" ? "owner" : "visitor";
  const next = request.method === "GET" ? request.url.slice(1) : role === "owner" ? "admin" : "";
  if (error instanceof SignInProblem)
    return sendPage(reply, signInProblemPage(viewContext, error.kind, error.next ?? next));
  if (role === "owner" && status !== 401 && request.caller && isOwner(context.settings, request.caller))
    return sendPage(reply, adminErrorView(viewContext, message));
  if (status !== 401) return sendPage(reply, errorPage(viewContext, status, message));
  if (offersAccount(viewContext, role) && goesStraightToProvider(context, request, role))
    return reply.redirect(signInUrl(viewContext, next), 303);
  return sendPage(reply, signInPage(viewContext, role, next, false));
}

/** A script cannot follow there. Nor is a reader sent who may want to type a token, unless they used an account last time. */
function goesStraightToProvider({ settings, accounts }: Context, request: FastifyRequest, role: UserRole): boolean {
  if (!accounts || !request.headers.accept?.includes("text/html")) return false;
  return tokenFor(settings, role) === null || readCookie(request, accounts.cookie.name) !== undefined;
}
