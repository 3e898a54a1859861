import { STATUS_CODES } from "node:http";
import { firstHeader, type HttpHeaders } from "../../../document/headers.ts";
import { isWebUrl, normalizeUrl } from "../../../url/normalize.ts";

export interface HttpResponse {
  status: number;
  headers: HttpHeaders;
  /** Without its content encoding. Null if the status or the type made it not worth reading. */
  body: Buffer | null;
  latencyMs: number;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_RETRY_AFTER_MS = 7 * 24 * 3600_000;

export function describeStatus(status: number): string {
  return `${status} ${STATUS_CODES[status] ?? ""}`.trim();
}

export function isRedirect({ status }: Pick<HttpResponse, "status">): boolean {
  return REDIRECTS.has(status);
}

/** The web address that a response redirects to, or null. */
export function redirectOf(response: Pick<HttpResponse, "status" | "headers">, url: string): string | null {
  const location = locationOf(response);
  return location === undefined ? null : normalizeUrl(location, url);
}

/** The same with its session ids, which a sign-in needs. */
export function exactRedirectOf(response: HttpResponse, url: string): string | null {
  const location = locationOf(response);
  return location === undefined ? null : exactWebUrl(location, url);
}

/** Resolves `href` to what a browser would request. Null if that is no web address. */
export function exactWebUrl(href: string, base: string): string | null {
  const url = URL.parse(href, base);
  return url && isWebUrl(url.href) ? url.origin + url.pathname + url.search : null;
}

function locationOf(response: Pick<HttpResponse, "status" | "headers">): string | undefined {
  const location = isRedirect(response) ? firstHeader(response.headers, "location") : undefined;
  // Each character of a header is one byte. Browsers escape the bytes as they are, whatever their charset.
  return location?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
}

export function retryAfterMsOf({ status, headers }: HttpResponse): number | null {
  const value = status === 429 || status === 503 ? firstHeader(headers, "retry-after")?.trim() : undefined;
  if (!value) return null;
  // A date is by the server's clock, which may be wrong.
  const now = Date.parse(firstHeader(headers, "date") ?? "") || Date.now();
  const ms = /^\d+(?:\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : null;
}
