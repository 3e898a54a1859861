import { readFileSync } from "node:fs";
import type { Cookie, CookieJar } from "tough-cookie";
import { ItsyError, messageOf } from "../../../base/errors.ts";
import { lazyDependency } from "../../../base/package.ts";
import type { Login } from "../../../config/option-types.ts";
import { descriptiveHeaders, type HttpHeaders } from "../../../document/headers.ts";
import { hostnameOf, originOf } from "../../../url/parts.ts";
import { exactWebUrl } from "./response.ts";

const toughCookie = lazyDependency<typeof import("tough-cookie")>("tough-cookie");
const sniffer = lazyDependency<typeof import("encoding-sniffer")>("encoding-sniffer");

/** A shorter value would match innocent headers by chance. */
const MIN_SECRET_LENGTH = 6;

/** A source's headers and cookies. Those that a person gave go to the seed's origin, or its https twin, and nowhere else. */
export class Credentials {
  /** Whether a person gave any. */
  readonly areGiven: boolean;
  /** Whether a server has set a cookie. */
  wasSentCookie = false;
  /** With its whole URL. */
  readonly login: Login | undefined;
  readonly #seed: string;
  readonly #typed: readonly string[];
  #fileCookies: Cookie[] = [];
  readonly #origins: readonly string[];
  /** A sign-in service shares the seed's cookies, but not its headers. */
  readonly #loginOrigins: readonly string[];
  readonly #headers: Record<string, string> = {};
  readonly #secrets: string[] = [];
  // Cookies ignore ports and may cover a whole domain, so the seed's origin has a jar of its own.
  #jars: { own: CookieJar; other: CookieJar } | undefined;
  #hasCookies = false;

  /** Each of `headers` is `Name: value`. `cookieFile` is in the Netscape format that curl and wget write. */
  constructor(seed: string, headers: readonly string[], cookieFile: string | undefined, login?: Login) {
    this.areGiven = headers.length > 0 || cookieFile !== undefined || login !== undefined;
    this.login = login && { ...login, url: exactWebUrl(login.url, seed) ?? seed };
    this.#seed = seed;
    this.#typed = headers;
    this.#origins = originsOf(seed);
    this.#loginOrigins = this.login ? originsOf(this.login.url) : [];
    this.#secrets.push(...Object.values(login?.fields ?? {}));
    for (const header of headers) {
      const name = headerNameOf(header);
      const value = header.slice(header.indexOf(":") + 1).trim();
      this.#headers[name] = Object.hasOwn(this.#headers, name)
        ? `${this.#headers[name]}${name === "cookie" ? ";" : ","} ${value}`
        : value;
      this.#secrets.push(value, value.slice(value.search(/[ =]/) + 1));
    }
    if (cookieFile !== undefined) this.#loadCookies(liveCookiesIn(cookieFile, hostnameOf(seed)));
  }

  /** A copy that has only what a person gave. */
  withoutSession(): Credentials {
    const copy = new Credentials(this.#seed, this.#typed, undefined, this.login);
    copy.#loadCookies(this.#fileCookies);
    return copy;
  }

  areFor(url: string): boolean {
    return this.areGiven && (this.#isOwn(url) || this.#loginOrigins.includes(originOf(url)));
  }

  headersFor(url: string): Record<string, string> {
    if (!this.areGiven && !this.#hasCookies) return {};
    const { cookie = "", ...headers } = this.#isOwn(url) ? this.#headers : ({} as Record<string, string>);
    const fresh = this.#hasCookies ? this.#jarFor(url).getCookiesSync(url) : [];
    // A session that the server has renewed replaces the one that was typed.
    const typed = cookie
      .split(/;\s*/)
      .filter((pair) => pair !== "" && !fresh.some(({ key }) => pair.startsWith(`${key}=`)));
    const pairs = [...typed, ...fresh.map((item) => item.cookieString())];
    return pairs.length > 0 ? { ...headers, cookie: pairs.join("; ") } : headers;
  }

  keepCookies(url: string, headers: HttpHeaders): void {
    const lines = headers["set-cookie"] ?? [];
    for (const line of typeof lines === "string" ? [lines] : lines) {
      this.#jarFor(url).setCookieSync(line, url, { ignoreError: true });
      this.#hasCookies = true;
      this.wasSentCookie = true;
    }
  }

  /** A response's descriptive headers, less any that echo a secret. */
  storable(headers: HttpHeaders): HttpHeaders {
    const descriptive = descriptiveHeaders(headers);
    if (this.#secrets.length === 0) return descriptive;
    const isSecret = (value: string): boolean =>
      this.#secrets.some((secret) => secret.length >= MIN_SECRET_LENGTH && value.includes(secret));
    return Object.fromEntries(Object.entries(descriptive).filter(([, value]) => !isSecret(String(value))));
  }

  #isOwn(url: string): boolean {
    return this.#origins.includes(originOf(url));
  }

  #jarFor(url: string): CookieJar {
    this.#jars ??= { own: newJar(), other: newJar() };
    return this.areFor(url) ? this.#jars.own : this.#jars.other;
  }

  #loadCookies(cookies: Cookie[]): void {
    this.#fileCookies = cookies;
    for (const cookie of cookies) {
      const copy = Object.assign(new (toughCookie().Cookie)(), cookie, { domain: null });
      this.#jarFor(this.#seed).setCookieSync(copy, this.#origins[1], { ignoreError: true });
      this.#secrets.push(cookie.value);
      this.#hasCookies = true;
    }
  }
}

/** A URL's origin, and its https twin. */
export function originsOf(url: string): string[] {
  return [originOf(url), originOf(url).replace(/^http:/, "https:")];
}

function liveCookiesIn(path: string, hostname: string): Cookie[] {
  const cookies = readCookieFile(path).filter(
    ({ domain, hostOnly }) => domain === hostname || (!hostOnly && hostname.endsWith(`.${domain}`)),
  );
  const live = cookies.filter((cookie) => cookie.TTL() > 0);
  if (live.length > 0) return live;
  throw new ItsyError(
    "input",
    `${path} has ${cookies.length > 0 ? "only expired cookies" : "no cookie"} for ${hostname}; log in and export it again`,
  );
}

export function headerNameOf(header: string): string {
  return header.split(":", 1)[0].trim().toLowerCase();
}

function newJar(): CookieJar {
  return new (toughCookie().CookieJar)(undefined, { looseMode: true, rejectPublicSuffixes: false });
}

function readCookieFile(path: string): Cookie[] {
  let text: string;
  try {
    text = sniffer().decodeBuffer(readFileSync(path), { transportLayerEncodingLabel: "utf-8" });
  } catch (error) {
    throw new ItsyError(
      "input",
      `cannot read the cookie file ${path} (${messageOf(error)}); export it again, or give --cookies another`,
    );
  }
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trim().replace(/^#HttpOnly_/i, "");
    if (line === "" || line.startsWith("#")) return [];
    const [, domain, coversSubdomains, folder, secure, expiry, key, value = ""] =
      /^\.?(\S+)\s+(true|false)\s+(\S+)\s+(true|false)\s+(-?[\d.]*)\s+(\S+)(?:\s+(.*))?$/i.exec(line) ?? [];
    if (key === undefined) {
      throw new ItsyError(
        "input",
        `line ${index + 1} of ${path} is not a cookie; the file must be in the Netscape format that "curl -c" writes`,
      );
    }
    const expires = Number(expiry) > 0 ? new Date(Math.min(Number(expiry) * 1000, 8e15)) : "Infinity";
    return new (toughCookie().Cookie)({
      key,
      value,
      domain: domain.toLowerCase().replace(/:\d+$/, ""),
      hostOnly: /false/i.test(coversSubdomains),
      path: folder,
      secure: /true/i.test(secure),
      expires,
    });
  });
}
