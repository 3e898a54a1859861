import { type App, type Context, Refusal } from "../context.ts";
import { checkSameOrigin } from "./origins.ts";
import { ROLES, roleOfToken } from "./tokens.ts";

export function checkAccess(app: App, { settings, sessions }: Context): void {
  app.decorateRequest("searchKey", undefined);
  app.addHook("onRequest", async (request, reply) => {
    const { audience = "visitor", takesSearchKey } = request.routeOptions.config;
    if (audience === "free" || audience === "anyone" || (audience === "visitor" && settings.accessToken === null))
      return;
    if (audience === "owner" && settings.adminToken === null)
      throw new Refusal(403, "the owner's view is shut; start the server with ITSY_ADMIN_TOKEN set to open it");
    const bearer = /^bearer (.*)$/i.exec(request.headers.authorization ?? "")?.[1];
    const role = bearer === undefined ? undefined : roleOfToken(settings, bearer);
    if (role === "owner" || role === audience) return;
    if (takesSearchKey && bearer !== undefined && (await sessions.isSearchKey(bearer))) return;
    request.searchKey = await sessions.find(request, audience === "owner" ? ["owner"] : ROLES);
    if (request.searchKey !== undefined) {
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
