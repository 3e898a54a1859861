import { createHash } from "node:crypto";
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
  };
  app.addHook("onRequest", async (request, reply) => {
    // Back would otherwise show a private page from the browser's cache, after its reader has signed out.
    const isPrivate = settings.accessToken !== null || request.routeOptions.config.audience === "owner";
    reply.headers({ ...headers, "cache-control": isPrivate ? "no-store" : "private, no-cache" });
  });
}
