import ipaddr from "ipaddr.js";
import { listOf, parseDuration, type Rule, SWITCH, text, wholeNumber } from "../crawl/options.ts";

/** Each is a flag of `serve` and a key of `[serve]`. docs/serving.md describes them. */
export interface ServeOptions {
  host?: string;
  port?: number;
  title?: string;
  color?: string;
  public?: boolean;
  publicUrl?: string;
  allowHost?: string[];
  trustProxy?: string[];
  cors?: string[];
  rateLimit?: number;
  askLimit?: number;
  refresh?: string;
  analytics?: boolean;
  keepSearches?: string;
}

const textThat = (expects: string, test: (value: string) => boolean): Rule => ({
  expects,
  accepts: (value) => typeof value === "string" && test(value),
});
const isWebUrl = (value: string, path: RegExp): boolean => {
  const url = URL.parse(value);
  return (
    url !== null && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname && path.test(url.pathname)
  );
};
const HOST = text("a host's name or address, without a port", /^(?:[\w.-]+|\[?[\da-f]*:[\da-f.]*:[\da-f:.]*\]?)$/i);
const TIME = textThat("a time of a second or more, such as 30m, 24h or 7d", (value) => parseDuration(value) >= 1000);

export const SERVE_RULES: Record<keyof ServeOptions, Rule> = {
  host: HOST,
  port: wholeNumber(0, 65_535),
  title: text("one line of text", /^(?=.*\S)\P{Cc}+$/u),
  color: text(
    "a colour such as '#0f766e' or teal",
    /^(?:#?(?:[\da-f]{3}){1,2}|[a-z]+|(?:rgb|hsl|oklch)\([\w\s.,%]+\))$/i,
  ),
  public: SWITCH,
  publicUrl: textThat("a URL such as https://example.com/search/", (value) => isWebUrl(value, /^(?:\/[\w.~%-]+)*\/?$/)),
  allowHost: listOf(HOST),
  trustProxy: listOf(
    textThat(
      "an address or a range, such as 127.0.0.1 or 10.0.0.0/8",
      (value) => /[.:]/.test(value) && (ipaddr.isValid(value) || ipaddr.isValidCIDR(value)),
    ),
  ),
  cors: listOf(
    textThat("an origin such as https://docs.example.com, or *", (value) => value === "*" || isWebUrl(value, /^\/$/)),
  ),
  rateLimit: wholeNumber(0),
  askLimit: wholeNumber(0),
  refresh: TIME,
  analytics: SWITCH,
  keepSearches: TIME,
};
