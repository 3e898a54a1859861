import { createHash } from "node:crypto";
import { isIP } from "node:net";
import { hostname as machineName } from "node:os";
import rateLimit from "@fastify/rate-limit";
import type { FastifyReply, FastifyRequest } from "fastify";
import { isLoopback } from "../../url/address.ts";
import { type App, HttpError } from "../context.ts";
import type { Settings } from "../settings.ts";
import { themeOf } from "../views/layout.ts";

/** Any web page can point its own name at this machine, and then read what answers to it. So only known names do. */
export function checkHost(app: App, { host, publicUrl, allowHost }: Settings): void {
  const isExposed = !isLoopback(host);
  const known = [host, ...allowHost, publicUrl?.hostname ?? host, isExposed ? machineName() : host];
  const names = new Set(known.map((name) => name.toLowerCase()));
  // Nearly every request has the same header as the one before.
  let lastAllowed: string | null = null;
  app.addHook("onRequest", ({ headers: { host: header = "" } }, _, done) => {
    if (header === lastAllowed) return done();
    const [, name = ""] = /^([\w.-]+?|\[[\da-f:.]+\])\.?(?::\d{1,5})?$/.exec(header.toLowerCase()) ?? [];
    const isAddress = isIP(name.replace(/^\[|\]$/g, "")) !== 0;
    if (!(names.has(name) || isLoopback(name) || (isExposed && isAddress)))
      throw new HttpError(
        403,
        `this server does not answer to the host "${name}"; its owner can name it with --public-url or --allow-host`,
      );
    lastAllowed = header;
    done();
  });
}

export const SEARCH_ID_HEADER = "itsy-search-id";

export function setSafeHeaders(app: App, settings: Settings): void {
  const themeHash = createHash("sha256").update(themeOf(settings)).digest("base64");
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'sha256-${themeHash}'`,
    // The images tab shows pictures from the sites that were crawled.
    "img-src 'self' http: https:",
    "connect-src 'self'",
    // A browser holds a form's redirects to this too, and the provider may hand a sign-in on to another.
    `form-action 'self'${settings.oidc ? ` https: ${settings.oidc.issuer.origin}` : ""}`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  const headers = {
    "content-security-policy": policy.join("; "),
    "x-content-type-options": "nosniff",
    // A hit's site must not learn the query.
    "referrer-policy": "same-origin",
  };
  app.addHook("onRequest", (request, reply, done) => {
    // Back would otherwise show a private page from the browser's cache, after its reader has signed out.
    const isPrivate = settings.isPrivate || request.routeOptions.config.audience === "owner";
    reply.headers(headers).header("cache-control", isPrivate ? "no-store" : "private, no-cache");
    done();
  });
}

export type RateCheck = (request: FastifyRequest, reply: FastifyReply) => Promise<void>;

/** A limit for each address, or for each key of `keyOf`. `what` names the things that it counts. */
export function rateCheck(
  app: App,
  perMinute: number,
  what: string,
  keyOf?: (request: FastifyRequest) => string,
): RateCheck {
  const count = app.createRateLimit({ max: perMinute, timeWindow: 60_000, ...(keyOf && { keyGenerator: keyOf }) });
  return async (request, reply) => {
    const limit = await count(request);
    if (limit.isAllowed || !limit.isExceeded) return;
    reply.header("retry-after", limit.ttlInSeconds);
    throw new HttpError(
      429,
      `the rate limit of ${perMinute} ${what} a minute is reached; try again in ${limit.ttlInSeconds} s`,
    );
  };
}

export async function limitRate(app: App, settings: Settings): Promise<void> {
  await app.register(rateLimit, { global: false });
  if (settings.rateLimit === 0) return;
  const check = rateCheck(app, settings.rateLimit, "requests");
  app.addHook("onRequest", async (request, reply) => {
    if (request.routeOptions.config.audience !== "free") await check(request, reply);
  });
}
