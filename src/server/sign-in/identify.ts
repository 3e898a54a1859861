// Finds out who is asking. Whether they get in is for `guards/access.ts`.
import { createHash, timingSafeEqual } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { TOKEN_PREFIX } from "../../storage/tokens.ts";
import { type Context, HttpError } from "../context.ts";
import { isSearchKey, searchKeyOf } from "../sessions.ts";
import { type Settings, tokenFor, USER_ROLES, type UserRole } from "../settings.ts";
import type { Caller } from "./caller.ts";
import { hashOf, readCookie } from "./cookies.ts";
import { SignInProblem } from "./problems.ts";

const SEARCH_KEY = /^[\w-]{43}$/;

/** A bearer token that is not this server's is passed over, as a proxy may send its own along. */
export async function identify(context: Context, request: FastifyRequest): Promise<Caller | null> {
  const bearer = /^bearer (.*)$/i.exec(request.headers.authorization ?? "")?.[1].trim();
  return (bearer ? await bearerOf(context, request, bearer) : null) ?? browserOf(context, request);
}

async function bearerOf(context: Context, request: FastifyRequest, bearer: string): Promise<Caller | null> {
  const { audience, takesSearchKey } = request.routeOptions.config;
  const role = roleOfToken(context.settings, bearer);
  // A proxy may add the access token to every request, and the owner must still get through.
  if (role === "visitor" && audience === "owner") return null;
  if (role) return { by: "token", isAdmin: role === "owner", principals: [] };
  if (bearer.startsWith(TOKEN_PREFIX)) {
    const token = await context.tokens.find(bearer);
    if (!token) throw new HttpError(401, 'that token is unknown or revoked; "itsy token create" makes a new one');
    return { by: "token", isAdmin: false, principals: token.principals };
  }
  if (!takesSearchKey || !SEARCH_KEY.test(bearer)) return null;
  const account = await context.accounts?.find(bearer);
  if (account) return { by: "key", isAdmin: false, name: account.name, principals: account.principals };
  // A key lies in another site's storage, so even the admin's opens no restricted page.
  return (await isSearchKey(context, bearer)) ? { by: "key", isAdmin: false, principals: [] } : null;
}

/** Of several ways in, the one that opens the most. */
async function browserOf(context: Context, request: FastifyRequest): Promise<Caller | null> {
  const sessionOf = async (role: UserRole): Promise<Caller | null> => {
    const searchKey = await searchKeyOf(context, request, role);
    return searchKey === undefined ? null : { by: "session", isAdmin: role === "owner", principals: [], searchKey };
  };
  const admin = await sessionOf("owner");
  if (admin) return admin;
  const guest = await sessionOf("visitor");
  const person = await personOf(context, request).catch((error) => {
    // The access token needs no provider.
    if (guest && error instanceof SignInProblem) return null;
    throw error;
  });
  return person ?? guest;
}

async function personOf({ accounts, proxy }: Context, request: FastifyRequest): Promise<Caller | null> {
  const person = proxy?.personOf(request.raw);
  if (person) return { ...person, by: "proxy", isAdmin: false };
  const secret = accounts && readCookie(request, accounts.cookie.name);
  if (!secret) return null;
  const searchKey = hashOf(secret);
  const account = await accounts.find(searchKey);
  return account && { by: "session", isAdmin: false, name: account.name, principals: account.principals, searchKey };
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
