import { z } from "zod";
import { type App, type Context, rootOf } from "../context.ts";
import { checkSameOrigin, roleOfToken, sessionCookie } from "../guards/access.ts";
import { rateCheck } from "../guards/rate.ts";
import { sendPage } from "../views/layout.ts";
import { signInPage } from "../views/notices.ts";
import { text } from "./schemas.ts";

const ATTEMPTS_PER_MINUTE = 10;
/** One of this server's own paths, and so never a way to another site. */
const OWN_PATH = /^(?:[a-z]+(?:\/[a-z]+)*)?(?:\?[!-~]*)?$/;

export function addSessions(app: App, { settings }: Context): void {
  const config = { audience: "anyone", isPage: true } as const;
  const body = z.object({ token: text, role: z.enum(["visitor", "owner"]), next: text.regex(OWN_PATH).catch("") });

  app.post(
    "/sign-in",
    { config, schema: { body }, preValidation: rateCheck(app, ATTEMPTS_PER_MINUTE, "attempts") },
    async (request, reply) => {
      const { token, role: wanted, next } = request.body;
      const root = rootOf(settings, request);
      checkSameOrigin(settings, request);
      const role = roleOfToken(settings, token);
      if (role !== "owner" && role !== wanted)
        return sendPage(reply.code(401), signInPage({ settings, root }, wanted, next, true));
      return reply.header("set-cookie", sessionCookie(settings, request, role, true)).redirect(root + next, 303);
    },
  );

  app.post("/sign-out", { config }, async (request, reply) => {
    checkSameOrigin(settings, request);
    return reply
      .header("set-cookie", sessionCookie(settings, request, "owner", false))
      .redirect(rootOf(settings, request), 303);
  });
}
