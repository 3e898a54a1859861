// What the dialog on another site needs of its server, beside the API.
import { z } from "zod";
import { type App, baseUrlOf, type Context, HttpError, viewContextOf } from "../context.ts";
import { isNamedOrigin, isTrustedOrigin } from "../guards/origins.ts";
import { connectedPage, sendPage } from "../views/layout.ts";
import { text } from "./schemas.ts";

export function addWidgetRoutes(app: App, { settings }: Context): void {
  // A browser hides from a page why its request failed. This tells any page what its own origin may do, and no more.
  app.get("/widget/access", { config: { audience: "free" } }, async (request, reply) => {
    const isTrusted = isTrustedOrigin(settings, request);
    reply.headers({ "access-control-allow-origin": "*", "cache-control": "no-store" });
    return {
      maySearch: isTrusted || settings.cors.includes("*"),
      maySendCookies: isTrusted,
      maySignIn: isTrusted && (settings.accessToken !== null || settings.oidc !== null),
    };
  });

  // A browser keeps its cookies from a widget on another site. So that opens this page, and is given the search key.
  const querystring = z.object({ origin: text });
  app.get("/widget/connect", { config: { isPage: true }, schema: { querystring } }, async (request, reply) => {
    const { caller, query } = request;
    const searchKey = caller?.searchKey;
    // Behind a proxy, the site and its search may share an origin.
    const isOwnOrigin = query.origin === new URL(baseUrlOf(settings, request)).origin;
    if (!isOwnOrigin && !isNamedOrigin(settings, query.origin))
      throw new HttpError(403, "that site may not search here for you; this server's owner can name it with --cors");
    if (searchKey === undefined) throw new HttpError(400, "this page is for a browser that has signed in");
    return sendPage(reply, connectedPage(viewContextOf(settings, request), query.origin, searchKey));
  });
}
