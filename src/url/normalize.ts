/** Longer URLs are not followed. Common servers refuse a request line past 8 KB. */
export const MAX_URL_LENGTH = 8192;
/** DNS has no longer name (RFC 1035, 2.3.4). */
const MAX_HOSTNAME_LENGTH = 255;

const TRACKING_PARAMETER =
  /^(?:utm_\w+|[dg]clid|gclsrc|[gw]braid|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id|mkt_tok|_ga|_gl|_hsenc|_hsmi|(?:pk|mtm)_(?:campaign|source|medium|content|keyword))(?:=|$)/i;
const SESSION_PARAMETER = /^(?:phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cfid|cftoken)=/i;
// These names also stand for real things, such as a story or a talk, so the value must look like a token.
const LIKELY_SESSION_PARAMETER = /^(?:sid|sessid|session|session_?id)=(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{16,}$/i;
const PATH_SESSION = /;(?:jsessionid|phpsessid|sid)=[^/;]*|\/\([SAF]\([\w-]{20,}\)\)/gi;
const UNRESERVED = /[\w.~-]/;

/** The canonical form of an HTTP(S) URL, or null if `href` is not one. Parameter order is kept, as it may matter. */
export function normalizeUrl(href: string, base?: string): string | null {
  const url = URL.parse(href, base);
  if (url === null || (url.protocol !== "http:" && url.protocol !== "https:")) return null;
  if (url.hostname.length > MAX_HOSTNAME_LENGTH) return null;
  const [pathname, search] = [normalizeEscapes(url.pathname), normalizeEscapes(url.search)];
  const path = pathname.includes(";") || pathname.includes("(") ? pathname.replace(PATH_SESSION, "") : pathname;
  return `${url.protocol}//${url.host}${path || "/"}${search && cleanQuery(search)}`;
}

function cleanQuery(search: string): string {
  const kept = search
    .slice(1)
    .split("&")
    .filter((pair) => pair !== "" && !TRACKING_PARAMETER.test(pair))
    .filter((pair) => !SESSION_PARAMETER.test(pair) && !LIKELY_SESSION_PARAMETER.test(pair));
  return kept.length > 0 ? `?${kept.join("&")}` : "";
}

/** RFC 3986, 6.2.2: escapes are upper case, and unreserved characters have none. */
export function normalizeEscapes(text: string): string {
  if (!text.includes("%")) return text;
  // A stray percent sign must not join up with the digits that are unescaped after it.
  const hasStrayPercent = /%(?![\da-f]{2})/i.test(text);
  return text.replace(/%[\da-f]{2}/gi, (sequence) => {
    const character = String.fromCharCode(Number.parseInt(sequence.slice(1), 16));
    return UNRESERVED.test(character) && !hasStrayPercent ? character : sequence.toUpperCase();
  });
}

/** A record's key: any URL, of any scheme. It keeps its fragment and parameters, as two records may differ in them. */
export function recordKey(url: string): string | null {
  const trimmed = url.trim();
  if (!/^[a-z][a-z\d+.-]*:\P{Cc}+$/iu.test(trimmed)) return null;
  return isWebUrl(trimmed) ? (URL.parse(trimmed)?.href ?? null) : trimmed;
}

export function isWebUrl(url: string): boolean {
  return /^https?:\/\//i.test(url);
}
