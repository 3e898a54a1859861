// How every form of the owner's view is received.
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { refuseUsage } from "../../base/errors.ts";
import { flagOf } from "../../config/defaults.ts";
import { type App, type Context, viewContextOf } from "../context.ts";
import { describeError } from "../errors.ts";
import { type AdminContext, DONE, type Done } from "../views/admin/layout.ts";
import type { Html } from "../views/html.ts";
import { sendPage } from "../views/layout.ts";

export const OWNER_PAGE = { audience: "owner", isPage: true } as const;

/** The query of a page that a form leads to. */
export const outcome = z.object({ done: z.enum(Object.keys(DONE) as Done[]).optional() });

export interface AdminForm<Body> {
  body: z.ZodType<Body>;
  /** Does what the form asks, and returns the path to go on to, such as `admin?done=added`. */
  act(body: Body, request: FastifyRequest): Promise<string>;
  /** The page that has the form, for when it is refused. Its context has the `problem`, and what was `typed`. */
  view(viewContext: AdminContext, request: FastifyRequest): Html | Promise<Html>;
}

export function addForm<Body>(app: App, { settings, onError }: Context, path: string, form: AdminForm<Body>): void {
  // The body is checked here, and not by a route's schema, which would replace what was typed.
  app.post(path, { config: OWNER_PAGE }, async (request, reply) => {
    const viewContext = viewContextOf(settings, request);
    try {
      const next = await form.act(checked(form.body, request.body ?? {}), request);
      return reply.redirect(viewContext.root + next, 303);
    } catch (error) {
      const { status, message } = describeError(error, true);
      if (status >= 500) onError(error);
      const refused = { ...viewContext, problem: message, typed: textFieldsOf(request.body) };
      return sendPage(reply.code(status), await form.view(refused, request));
    }
  });
}

export function checked<Body>(schema: z.ZodType<Body>, body: unknown): Body {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  return refuseUsage(path.length > 0 ? `${flagOf(String(path[0]))}: ${message}` : message);
}

function textFieldsOf(body: unknown): Record<string, string> {
  return Object.fromEntries(Object.entries(body ?? {}).filter(([, value]) => typeof value === "string"));
}
