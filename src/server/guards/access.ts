import { createHash, timingSafeEqual } from "node:crypto";
import type { FastifyReply, FastifyRequest } from "fastify";
import { type App, type Context, HttpError } from "../context.ts";
import { isSearchKey, searchKeyOf } from "../sessions.ts";
import { type Settings, tokenFor, USER_ROLES, type UserRole } from "../settings.ts";
import { checkSameOrigin } from "./origins.ts";

export function checkAccess(app: App, context: Context): void {
  const { settings } = context;
  app.decorateRequest("searchKey", undefined);
  app.decorateRequest("visitor", null);
  app.addHook("onRequest", (request, reply, done) => {
    request.visitor = { principals: [], filePermissions: settings.filePermissions };
    const { audience = "visitor" } = request.routeOptions.config;
    if (audience === "free" || audience === "anyone" || (audience === "visitor" && settings.accessToken === null))
      done();
    else authenticate(context, audience, request, reply).then(() => done(), done);
  });
}

async function authenticate(
  context: Context,
  audience: UserRole,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  const { settings } = context;
  const { takesSearchKey } = request.routeOptions.config;
  if (audience === "owner" && settings.adminToken === null)
    throw new HttpError(403, "the owner's view is shut; start the server with ITSY_ADMIN_TOKEN set to open it");
  const bearer = /^bearer (.*)$/i.exec(request.headers.authorization ?? "")?.[1];
  const role = bearer === undefined ? undefined : roleOfToken(settings, bearer);
  if (role === "owner" || role === audience) return;
  if (takesSearchKey && bearer !== undefined && (await isSearchKey(context, bearer))) return;
  request.searchKey = await searchKeyOf(context, request, "owner");
  if (audience === "visitor") request.searchKey ??= await searchKeyOf(context, request, "visitor");
  if (request.searchKey !== undefined) {
    if (audience === "owner" && request.method !== "GET") checkSameOrigin(settings, request);
    return;
  }
  reply.header("www-authenticate", 'Bearer realm="itsy"');
  throw new HttpError(
    401,
    `this needs the ${audience === "owner" ? "admin" : "access"} token; send it as "Authorization: Bearer TOKEN"`,
  );
}

export function roleOfToken(settings: Settings, given: string): UserRole | undefined {
  return USER_ROLES.find((role) => {
    const token = tokenFor(settings, role);
    return token !== null && isSame(given.trim(), token);
  });
}

/** It takes the same time wherever the two differ, and whatever their lengths. */
function isSame(a: string, b: string): boolean {
  const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digestOf(a), digestOf(b));
}
