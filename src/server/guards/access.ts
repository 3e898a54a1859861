import { createHash, timingSafeEqual } from "node:crypto";
import { type App, type Context, HttpError } from "../context.ts";
import type { Settings } from "../settings.ts";
import { checkSameOrigin } from "./origins.ts";

export function checkAccess(app: App, { settings, sessions }: Context): void {
  app.decorateRequest("searchKey", undefined);
  app.addHook("onRequest", async (request, reply) => {
    const { audience = "visitor", takesSearchKey } = request.routeOptions.config;
    if (audience === "free" || audience === "anyone" || (audience === "visitor" && settings.accessToken === null))
      return;
    if (audience === "owner" && settings.adminToken === null)
      throw new HttpError(403, "the owner's view is shut; start the server with ITSY_ADMIN_TOKEN set to open it");
    const bearer = /^bearer (.*)$/i.exec(request.headers.authorization ?? "")?.[1];
    const role = bearer === undefined ? undefined : roleOfToken(settings, bearer);
    if (role === "owner" || role === audience) return;
    if (takesSearchKey && bearer !== undefined && (await sessions.isSearchKey(bearer))) return;
    request.searchKey = await sessions.find(request, audience === "owner" ? ["owner"] : USER_ROLES);
    if (request.searchKey !== undefined) {
      if (audience === "owner" && request.method !== "GET") checkSameOrigin(settings, request);
      return;
    }
    reply.header("www-authenticate", 'Bearer realm="itsy"');
    throw new HttpError(
      401,
      `this needs the ${audience === "owner" ? "admin" : "access"} token; send it as "Authorization: Bearer TOKEN"`,
    );
  });
}

/** The greater first. */
export const USER_ROLES = ["owner", "visitor"] as const;
export type UserRole = (typeof USER_ROLES)[number];

export function tokenFor({ adminToken, accessToken }: Settings, role: UserRole): string | null {
  return role === "owner" ? adminToken : accessToken;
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
