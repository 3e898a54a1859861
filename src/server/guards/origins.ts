// What pages of other sites may do. `--cors '*'` lets any of them search, and the rest needs a site to be named.
import cors from "@fastify/cors";
import type { FastifyRequest } from "fastify";
import { type App, HttpError } from "../context.ts";
import type { Settings } from "../settings.ts";
import { SEARCH_ID_HEADER } from "./request.ts";

const FOR_ANY_SITE = /^\/(?:api\/(?:search|suggest|click|ask)|openapi\.json|widget\.js)(?:\?|$)/;
const FOR_NAMED_SITES = /^\/mcp(?:\?|$)/;

/** True also for a program, which sends neither header. A browser sends one with every POST, preflighted or not. */
function isSameOrigin({ publicUrl }: Settings, { headers }: FastifyRequest): boolean {
  const { origin, host, "sec-fetch-site": site } = headers;
  if (site) return site === "same-origin";
  return origin === undefined || origin === publicUrl?.origin || URL.parse(origin)?.host === host;
}

export function isNamedOrigin({ cors: origins }: Settings, origin: string | undefined): boolean {
  return origin !== undefined && origin !== "*" && origins.includes(origin);
}

export function isTrustedOrigin(settings: Settings, request: FastifyRequest): boolean {
  return isSameOrigin(settings, request) || isNamedOrigin(settings, request.headers.origin);
}

/** A browser sends its cookies with a form that another site, or another port of this one, has submitted. */
export function checkSameOrigin(settings: Settings, request: FastifyRequest): void {
  if (!isSameOrigin(settings, request))
    throw new HttpError(403, "that request came from another site; use this server's own pages");
}

export function checkTrustedOrigin(settings: Settings, request: FastifyRequest): void {
  if (!isTrustedOrigin(settings, request))
    throw new HttpError(403, "that request came from another site; this server's owner can name it with --cors");
}

/** Lets other sites read the API, and never the owner's routes or the pages. Only a named one may send cookies. */
export async function allowOrigins(app: App, settings: Settings): Promise<void> {
  if (settings.cors.length === 0) return;
  const shared = { methods: ["GET", "POST"], exposedHeaders: [SEARCH_ID_HEADER, "retry-after"], maxAge: 3600 };
  await app.register(cors, {
    delegator: async ({ url, headers }: FastifyRequest) => {
      const isForAny = FOR_ANY_SITE.test(url);
      if (!isForAny && !FOR_NAMED_SITES.test(url)) return { origin: false };
      const isNamed = isNamedOrigin(settings, headers.origin);
      const others = isForAny && settings.cors.includes("*") ? "*" : [];
      return { ...shared, origin: isNamed ? headers.origin : others, credentials: isNamed };
    },
  });
}
