// The sessions of browsers that signed in with the access token or the admin token. A cookie holds a random secret, whose
// hash is the session's search key, which a widget may be given. The stored id is that key signed with the role's token.
// So neither a key nor an id gives the cookie away, and a new token ends every session.
import { createHmac } from "node:crypto";
import type { FastifyRequest } from "fastify";
import type { Context } from "./context.ts";
import { type Settings, tokenFor, USER_ROLES, type UserRole } from "./settings.ts";
import { type CookieKind, cookieOf, hashOf, newSecret, readCookie } from "./sign-in/cookies.ts";

const COOKIES: Record<UserRole, CookieKind> = {
  visitor: { name: "itsy-visitor", seconds: 30 * 86_400, sameSite: "lax" },
  owner: { name: "itsy-owner", seconds: 12 * 3600, sameSite: "strict" },
};

/** Returns the cookie to set. The session whose cookie that replaces is ended, as nobody could sign out of it. */
export async function startSession(context: Context, request: FastifyRequest, role: UserRole): Promise<string> {
  const { settings, sessions } = context;
  await endSession(context, request, role);
  const secret = newSecret();
  await sessions.add(idOf(settings, role, hashOf(secret)), Date.now() + COOKIES[role].seconds * 1000);
  return cookieOf(settings, request, COOKIES[role], secret);
}

/** Ends this browser's sessions of both roles, and returns the cookies that clear them. */
export async function endSessions(context: Context, request: FastifyRequest): Promise<string[]> {
  for (const role of USER_ROLES) await endSession(context, request, role);
  return USER_ROLES.map((role) => cookieOf(context.settings, request, COOKIES[role], null));
}

/** The search key of this browser's session in `role`, if it has one. */
export async function searchKeyOf(
  context: Context,
  request: FastifyRequest,
  role: UserRole,
): Promise<string | undefined> {
  const secret = readCookie(request, COOKIES[role].name);
  return secret && (await isLive(context, role, hashOf(secret))) ? hashOf(secret) : undefined;
}

export async function isSearchKey(context: Context, key: string): Promise<boolean> {
  return (await isLive(context, "visitor", key)) || isLive(context, "owner", key);
}

async function isLive({ settings, sessions }: Context, role: UserRole, key: string): Promise<boolean> {
  return tokenFor(settings, role) !== null && sessions.has(idOf(settings, role, key));
}

async function endSession(context: Context, request: FastifyRequest, role: UserRole): Promise<void> {
  const key = await searchKeyOf(context, request, role);
  if (key !== undefined) await context.sessions.delete(idOf(context.settings, role, key));
}

function idOf(settings: Settings, role: UserRole, key: string): string {
  const token = tokenFor(settings, role) ?? "";
  return createHmac("sha256", token).update(`${role} ${key}`).digest("base64url");
}
