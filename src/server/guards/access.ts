import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { parseCookie, stringifySetCookie } from "cookie";
import type { FastifyRequest } from "fastify";
import { type App, baseUrlOf, Refusal } from "../context.ts";
import type { Settings } from "../settings.ts";

export type Role = "visitor" | "owner";

const SESSION_SECONDS: Record<Role, number> = { visitor: 30 * 86_400, owner: 12 * 3600 };

/** It takes the same time wherever the two differ, and whatever their lengths. */
function isSame(a: string, b: string): boolean {
  const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digestOf(a), digestOf(b));
}

export function tokenFor({ adminToken, accessToken }: Settings, role: Role): string | null {
  return role === "owner" ? adminToken : accessToken;
}

/** The role that a token gives, the greater first. */
export function roleOfToken(settings: Settings, given: string): Role | undefined {
  return (["owner", "visitor"] as const).find((role) => {
    const token = tokenFor(settings, role);
    return token !== null && isSame(given.trim(), token);
  });
}

// A session is its end, signed with the token. So the server keeps nothing, and a new token ends every session.
function sessionUntil(end: number, role: Role, token: string): string {
  return `${end}.${createHmac("sha256", token).update(`${role} ${end}`).digest("base64url")}`;
}

/** The header that starts a browser's session, or ends it. */
export function sessionCookie(settings: Settings, request: FastifyRequest, role: Role, signsIn: boolean): string {
  const maxAge = signsIn ? SESSION_SECONDS[role] : 0;
  return stringifySetCookie({
    name: `itsy-${role}`,
    value: signsIn ? sessionUntil(Date.now() + maxAge * 1000, role, tokenFor(settings, role) ?? "") : "",
    maxAge,
    path: settings.publicUrl?.pathname ?? "/",
    httpOnly: true,
    sameSite: role === "owner" ? "strict" : "lax",
    secure: baseUrlOf(settings, request).startsWith("https:"),
  });
}

function hasSession(settings: Settings, request: FastifyRequest, role: Role): boolean {
  const token = tokenFor(settings, role);
  const session = parseCookie(request.headers.cookie ?? "")[`itsy-${role}`] ?? "";
  const end = Number.parseInt(session, 10);
  return token !== null && end > Date.now() && isSame(session, sessionUntil(end, role, token));
}

/** A browser sends its cookies with a form that another site, or another port of this one, has submitted. */
export function checkSameOrigin(settings: Settings, request: FastifyRequest): void {
  const { origin, host, "sec-fetch-site": site } = request.headers;
  const isOwn = site
    ? site === "same-origin"
    : origin === undefined || origin === settings.publicUrl?.origin || URL.parse(origin)?.host === host;
  if (!isOwn) throw new Refusal(403, "that request came from another site; use this server's own pages");
}

/** For a route that costs something, or that programs call: of other sites, only those of `--cors` may. */
export function checkKnownOrigin(settings: Settings, request: FastifyRequest): void {
  const { cors } = settings;
  if (!cors.includes("*") && !cors.includes(request.headers.origin ?? "")) checkSameOrigin(settings, request);
}

export function checkAccess(app: App, settings: Settings): void {
  app.addHook("onRequest", async (request, reply) => {
    const { audience = "visitor" } = request.routeOptions.config;
    if (audience === "free" || audience === "anyone" || (audience === "visitor" && settings.accessToken === null))
      return;
    if (audience === "owner" && settings.adminToken === null)
      throw new Refusal(403, "the owner's view is shut; start the server with ITSY_ADMIN_TOKEN set to open it");
    const bearer = /^bearer (.*)$/i.exec(request.headers.authorization ?? "")?.[1];
    const role = bearer === undefined ? undefined : roleOfToken(settings, bearer);
    if (role === "owner" || role === audience) return;
    if (hasSession(settings, request, "owner") || hasSession(settings, request, audience)) {
      if (audience === "owner" && request.method !== "GET") checkSameOrigin(settings, request);
      return;
    }
    reply.header("www-authenticate", 'Bearer realm="itsy"');
    throw new Refusal(
      401,
      `this needs the ${audience === "owner" ? "admin" : "access"} token; send it as "Authorization: Bearer TOKEN"`,
    );
  });
}
