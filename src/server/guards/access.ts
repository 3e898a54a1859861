import type { FastifyReply, FastifyRequest } from "fastify";
import { type App, type Context, HttpError } from "../context.ts";
import type { Settings, UserRole } from "../settings.ts";
import { isAdmitted, isOwner } from "../sign-in/admission.ts";
import type { Caller } from "../sign-in/caller.ts";
import { identify } from "../sign-in/identify.ts";
import { SignInProblem } from "../sign-in/problems.ts";
import { checkSameOrigin, checkTrustedOrigin } from "./origins.ts";

/** Sets `request.caller` and `request.visitor`, or refuses the request. */
export function checkAccess(app: App, context: Context): void {
  const { settings } = context;
  app.decorateRequest("caller", null);
  // It starts undefined, since null would open every page.
  app.decorateRequest("visitor");
  app.addHook("onRequest", (request, reply, done) => {
    request.visitor = { principals: [], filePermissions: settings.filePermissions };
    const { audience = "visitor" } = request.routeOptions.config;
    const { authorization, cookie } = request.headers;
    const isAnonymous = audience === "visitor" && !settings.isPrivate && !authorization && !cookie;
    if (audience === "free" || audience === "anyone" || isAnonymous) done();
    else admit(context, audience, request, reply).then(() => done(), done);
  });
}

async function admit(
  context: Context,
  audience: UserRole,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  const { settings } = context;
  if (audience === "owner" && settings.adminToken === null && settings.owners.length === 0)
    throw new HttpError(403, "the owner's view is shut; start the server with ITSY_ADMIN_TOKEN or --owners to open it");
  const caller = await identify(context, request);
  request.caller = caller;
  if (caller === null) {
    if (audience === "owner" || settings.isPrivate) throw new HttpError(401, whatIsNeeded(settings, audience));
    return;
  }
  reply.header("cache-control", "no-store");
  if (audience === "owner") checkOwner(settings, caller, request);
  else checkVisitor(context, caller, request);
  request.visitor = caller.isAdmin
    ? null
    : { principals: caller.principals, filePermissions: settings.filePermissions };
}

function checkOwner(settings: Settings, caller: Caller, request: FastifyRequest): void {
  if (!isOwner(settings, caller))
    throw settings.adminToken === null
      ? new HttpError(403, "this is only for those whom --owners names")
      : new HttpError(401, whatIsNeeded(settings, "owner"));
  if (caller.by !== "token" && request.method !== "GET") checkSameOrigin(settings, request);
}

function checkVisitor({ settings, warn }: Context, caller: Caller, request: FastifyRequest): void {
  // A proxy may know a visitor by their network, with no cookie. `--cors '*'` would then let any site read as them.
  if (caller.by === "proxy" && request.headers.origin !== undefined) checkTrustedOrigin(settings, request);
  if (isAdmitted(settings, caller)) return;
  warn(`${caller.name} was turned away, as --visitors has none of: ${caller.principals.join(", ") || "(no names)"}`);
  throw new SignInProblem("account-refused");
}

function whatIsNeeded(settings: Settings, audience: UserRole): string {
  const how = 'send it as "Authorization: Bearer TOKEN"';
  if (audience === "owner")
    return `this needs ${settings.adminToken === null ? "a token of one of --owners" : "the admin token"}; ${how}`;
  if (settings.proxy) return `the request names no user; go through the sign-in proxy, or make a token and ${how}`;
  return `this needs ${settings.oidc ? "a sign-in or a token" : "the access token"}; ${how}`;
}
