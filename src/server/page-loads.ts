import type { FastifyRequest } from "fastify";
import type { Intent } from "../reports/analytics/events.ts";

/** Whether a request for a whole page of results shows that its query was searched for before. */
export function intentOfLoad({ method, headers, query, url }: FastifyRequest): Intent {
  const { q, answer } = query as { q: string; answer?: string };
  if (method === "POST" || answer !== undefined) return "return";
  const from = URL.parse(headers.referer ?? "");
  const isFromHere = from !== null && from.host === headers.host;
  // A link to another page or filter comes from the same query. The form for signing in comes from the same address.
  if (isFromHere && from.searchParams.get("q") === q) return url.endsWith(from.search) ? "visit" : "return";
  // A browser marks a reload with this header, but also the redirect that ends a sign-in.
  const mayEndSignIn = from ? !isFromHere || !from.pathname.endsWith("/") : headers["sec-fetch-site"] !== "none";
  return headers["cache-control"] === "max-age=0" && !mayEndSignIn ? "return" : "visit";
}
