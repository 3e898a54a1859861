import { createHash } from "node:crypto";
import cors from "@fastify/cors";
import type { FastifyRequest } from "fastify";
import type { App } from "../context.ts";
import type { Settings } from "../settings.ts";
import { themeOf } from "../views/layout.ts";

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
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  const headers = {
    "content-security-policy": policy.join("; "),
    "x-content-type-options": "nosniff",
    // A hit's site must not learn the query.
    "referrer-policy": "same-origin",
    "cache-control": "private, no-cache",
  };
  app.addHook("onRequest", async (_, reply) => {
    reply.headers(headers);
  });
}

/** Lets the named origins read the API, and never the owner's routes or the pages. */
export async function allowOrigins(app: App, { cors: origins }: Settings): Promise<void> {
  if (origins.length === 0) return;
  const isAny = origins.includes("*");
  const options = {
    origin: isAny ? "*" : origins,
    credentials: !isAny,
    methods: ["GET", "POST"],
    exposedHeaders: [SEARCH_ID_HEADER],
    maxAge: 3600,
  };
  const isShared = ({ url }: FastifyRequest): boolean =>
    /^\/(?:api\/(?:search|suggest|click|ask)|mcp|openapi\.json|widget\.js)(?:\?|$)/.test(url);
  await app.register(cors, {
    delegator: async (request: FastifyRequest) => (isShared(request) ? options : { origin: false }),
  });
}
