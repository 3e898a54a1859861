/** Header names are in lower case. One that came more than once has a list. */
export type HttpHeaders = Record<string, string | string[] | undefined>;

export function firstHeader(headers: HttpHeaders, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** The same body reads differently when one of these changes. */
export const READ_HEADERS = ["content-type", "content-language", "x-robots-tag"];

/** The headers that describe a body, its freshness, or a bot check. A server may put a token in any other. */
const DESCRIPTIVE = new Set(
  `accept-ranges access-control-allow-origin age cache-control cf-mitigated content-disposition content-encoding
  content-language content-length content-range content-type date etag expires last-modified link memento-datetime
  referrer-policy server transfer-encoding vary x-amzn-waf-action x-content-type-options x-frame-options x-robots-tag
  x-vercel-mitigated`.split(/\s+/),
);

/** The response headers that may be stored and exported. */
export function descriptiveHeaders(headers: HttpHeaders): HttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => DESCRIPTIVE.has(name)));
}
