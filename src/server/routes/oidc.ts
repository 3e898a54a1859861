// Signing in and out at an OpenID Connect provider.
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { type App, baseUrlOf, type Context, viewContextOf } from "../context.ts";
import type { Settings } from "../settings.ts";
import type { AccountSessions } from "../sign-in/account-sessions.ts";
import {
  attemptCookie,
  CALLBACK_PATH,
  clearedAttemptCookie,
  findAttempt,
  newAttempt,
  SIGNED_OUT_PATH,
} from "../sign-in/attempts.ts";
import { cookieOf, hashOf, readCookie } from "../sign-in/cookies.ts";
import { SignInProblem } from "../sign-in/problems.ts";
import type { Account } from "../sign-in/provider.ts";
import { sendPage } from "../views/layout.ts";
import { signedOutPage } from "../views/sign-in.ts";
import { text } from "./schemas.ts";

export function addOidcRoutes(app: App, { settings, accounts }: Context): void {
  if (!accounts) return;
  const config = { audience: "anyone", isPage: true } as const;
  const retryingWith =
    (next: string) =>
    (error: unknown): never => {
      if (error instanceof SignInProblem) error.next = next;
      throw error;
    };

  const start = z.object({ next: text.catch("") });
  app.get("/sign-in", { config, schema: { querystring: start } }, async (request, reply) => {
    const attempt = newAttempt(request.query.next);
    const redirectUri = baseUrlOf(settings, request) + CALLBACK_PATH;
    const url = await accounts.provider.authorizationUrl(attempt, redirectUri).catch(retryingWith(attempt.next));
    return reply.header("set-cookie", attemptCookie(settings, request, attempt)).redirect(url.href, 303);
  });

  const answer = z.object({ state: text.catch("") });
  app.get(`/${CALLBACK_PATH}`, { config, schema: { querystring: answer } }, async (request, reply) => {
    const attempt = findAttempt(request, request.query.state);
    if (!attempt) return retryingWith("")(new SignInProblem("sign-in-failed"));
    reply.header("set-cookie", clearedAttemptCookie(settings, request, attempt));
    // The provider checks the address that the browser saw, which behind a proxy is not the request's.
    const callback = new URL(
      baseUrlOf(settings, request) + CALLBACK_PATH + request.url.slice(request.url.indexOf("?")),
    );
    const account = await accounts.provider.signIn(attempt, callback).catch(retryingWith(attempt.next));
    // The session whose cookie is replaced is ended, as nobody could sign out of it.
    await endAccountSession(accounts, request);
    reply.header("set-cookie", cookieOf(settings, request, accounts.cookie, await accounts.start(account)));
    return reply.redirect(viewContextOf(settings, request).root + attempt.next, 303);
  });

  // The search page would send the browser to the provider, which might sign it straight back in.
  app.get(`/${SIGNED_OUT_PATH}`, { config }, async (request, reply) =>
    sendPage(reply, signedOutPage(viewContextOf(settings, request))),
  );
}

/** Ends this browser's session, and returns where to send it: to the provider's own sign-out, if there is one. */
export async function signOutOfAccount(
  settings: Settings,
  accounts: AccountSessions,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<string> {
  const account = await endAccountSession(accounts, request);
  reply.header("set-cookie", cookieOf(settings, request, accounts.cookie, null));
  const url =
    account && (await accounts.provider.endSessionUrl(account, baseUrlOf(settings, request) + SIGNED_OUT_PATH));
  return url?.href ?? viewContextOf(settings, request).root + SIGNED_OUT_PATH;
}

async function endAccountSession(accounts: AccountSessions, request: FastifyRequest): Promise<Account | null> {
  const secret = readCookie(request, accounts.cookie.name);
  return secret === undefined ? null : accounts.end(hashOf(secret));
}
