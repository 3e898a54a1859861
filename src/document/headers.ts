/** Names are in lower case. A repeated header has an array of values. */
export type HttpHeaders = Record<string, string | string[] | undefined>;

export function firstHeader(headers: HttpHeaders, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** The headers that affect extraction. If one changes, the same body must be parsed again. */
export const EXTRACTION_HEADERS = ["content-type", "content-language", "x-robots-tag"];

/** An allow-list of headers about the body, caching and bot checks. Any other header might contain a secret. */
const DESCRIPTIVE = new Set(
  `accept-ranges access-control-allow-origin age cache-control cf-mitigated content-disposition content-encoding
  content-language content-length content-range content-type date etag expires last-modified link memento-datetime
  referrer-policy server transfer-encoding vary x-amzn-waf-action x-content-type-options x-frame-options x-robots-tag
  x-vercel-mitigated`.split(/\s+/),
);

/** The response headers that may be stored and exported. */
export function descriptiveHeaders(headers: HttpHeaders): HttpHeaders {
  const descriptive: HttpHeaders = {};
  for (const name in headers) if (DESCRIPTIVE.has(name)) descriptive[name] = headers[name];
  return descriptive;
}
