import { z } from "zod";
import { type App, type Context, viewContextOf } from "../context.ts";
import { checkSameOrigin } from "../guards/origins.ts";
import { rateCheck } from "../guards/request.ts";
import { endSessions, startSession } from "../sessions.ts";
import { ownPath } from "../sign-in/attempts.ts";
import { roleOfToken } from "../sign-in/identify.ts";
import { sendPage } from "../views/layout.ts";
import { signInPage } from "../views/sign-in.ts";
import { signOutOfAccount } from "./oidc.ts";
import { text } from "./schemas.ts";

const ATTEMPTS_PER_MINUTE = 10;

export function addSessions(app: App, context: Context): void {
  const { settings, accounts } = context;
  const config = { audience: "anyone", isPage: true } as const;
  const body = z.object({ token: text, role: z.enum(["visitor", "owner"]), next: text.transform(ownPath).catch("") });
  const preValidation = rateCheck(app, ATTEMPTS_PER_MINUTE, "attempts");

  app.post("/sign-in", { config, schema: { body }, preValidation }, async (request, reply) => {
    const { token, role: wanted, next } = request.body;
    const viewContext = viewContextOf(settings, request);
    checkSameOrigin(settings, request);
    const role = roleOfToken(settings, token);
    if (role !== "owner" && role !== wanted)
      return sendPage(reply.code(401), signInPage(viewContext, wanted, next, true));
    reply.header("set-cookie", await startSession(context, request, role));
    return reply.redirect(viewContext.root + next, 303);
  });

  app.post("/sign-out", { config }, async (request, reply) => {
    checkSameOrigin(settings, request);
    reply.header("set-cookie", await endSessions(context, request));
    const next = accounts
      ? await signOutOfAccount(settings, accounts, request, reply)
      : viewContextOf(settings, request).root;
    return reply.redirect(next, 303);
  });
}
