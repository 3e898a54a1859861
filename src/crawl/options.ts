import { ItsyError } from "../base/errors.ts";
import type { ScopeKind } from "../url/scope.ts";

/** What a source remembers. Each is the flag of the same name, and docs/crawling.md describes them. */
export interface SourceOptions {
  scope?: ScopeKind;
  include?: string[];
  exclude?: string[];
  maxPages?: number;
  maxDepth?: number;
  /** Milliseconds. */
  delay?: number;
  perHost?: number;
  /** Milliseconds. */
  timeout?: number;
  retries?: number;
  maxBytes?: number;
  /** Such as `"7d"`. */
  maxAge?: string;
  /** Each is `Name: value`. Only the names are remembered. */
  header?: string[];
  /** The path of a Netscape cookie file. */
  cookies?: string;
  allowPrivate?: boolean;
  ignoreRobots?: boolean;
  userAgent?: string;
  name?: string;
  language?: string;
  render?: boolean;
  assets?: boolean;
  /** A CSS selector for a page's main content. */
  content?: string;
  /** CSS selectors for what is not content. */
  ignore?: string[];
  /** For a folder: the public address under which its files are reported. */
  baseUrl?: string;
  /** For a folder: read no `.gitignore` or `.itsyignore`. */
  noIgnore?: boolean;
  /** For a folder: also take keys and credentials. */
  secrets?: boolean;
}

export const DEFAULTS = {
  scope: "path" as ScopeKind,
  include: [] as string[],
  exclude: [] as string[],
  maxPages: Number.POSITIVE_INFINITY,
  maxDepth: Number.POSITIVE_INFINITY,
  perHost: 8,
  timeout: 30_000,
  retries: 2,
  maxBytes: 32 * 2 ** 20,
  allowPrivate: false,
  ignoreRobots: false,
  userAgent: "Mozilla/5.0 (compatible; itsy/0.1)",
  language: "en",
  render: false,
};
export const DEFAULT_DELAY_MS = 250;
export const DEFAULT_CONCURRENCY = 64;
const WEB_SCOPE_PAGES = 1000;

/** `downloads` holds for one run, and is never remembered. */
export type GivenOptions = SourceOptions & { downloads?: boolean };
export type OptionsInForce = GivenOptions & typeof DEFAULTS;

export function withDefaults(options: GivenOptions): OptionsInForce {
  return { ...DEFAULTS, ...(options.scope === "web" && { maxPages: WEB_SCOPE_PAGES }), ...options };
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3600_000, d: 86_400_000, w: 7 * 86_400_000 };

/** Reads `90s`, `30m`, `24h`, `7d` or `2w` as milliseconds. Anything else is NaN. */
export function parseDuration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*(ms|[smhdw])$/.exec(text.trim().toLowerCase()) ?? [];
  return text.trim() === "0" ? 0 : Number(amount) * UNIT_MS[unit];
}

export function flagOf(option: string): string {
  return option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

export interface Rule {
  /** Finishes the sentence "It must be ...". */
  expects: string;
  accepts(value: unknown): boolean;
  isList?: boolean;
}

export const wholeNumber = (least: number, most = 2 ** 31 - 1): Rule => ({
  expects: `a whole number from ${least} to ${most}`,
  accepts: (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
});
export const text = (expects: string, pattern: RegExp): Rule => ({
  expects,
  accepts: (value) => typeof value === "string" && pattern.test(value),
});
export const listOf = (rule: Rule): Rule => ({ ...rule, isList: true });
export const SWITCH: Rule = { expects: "true or false", accepts: (value) => typeof value === "boolean" };
const GLOB = text(
  "a glob that starts with /, * or a scheme, such as /blog/** or *.pdf",
  /^(?:[/*]|[a-z][a-z\d+.*-]*[:*])/i,
);
const SELECTOR = text("a CSS selector", /\S/);

export const SOURCE_RULES: Record<keyof SourceOptions, Rule> = {
  scope: text("path, host, domain or web", /^(?:path|host|domain|web)$/),
  include: listOf(GLOB),
  exclude: listOf(GLOB),
  maxPages: wholeNumber(1),
  maxDepth: wholeNumber(0),
  delay: wholeNumber(0),
  perHost: wholeNumber(1, 1000),
  timeout: wholeNumber(1),
  retries: wholeNumber(0, 100),
  maxBytes: wholeNumber(1, 2 ** 29 - 1024),
  maxAge: {
    expects: "a time such as 30m, 24h or 7d",
    accepts: (value) => typeof value === "string" && parseDuration(value) >= 0,
  },
  header: listOf(text('"Name: value", in ASCII on one line', /^\s*[\w!#$%&'*+.^`|~-]+\s*:\s*[!-~][\t -~]*$/)),
  cookies: text("the path of a file", /\S/),
  allowPrivate: SWITCH,
  ignoreRobots: SWITCH,
  userAgent: text("one line of ASCII text", /^[ -~]+$/),
  name: text("one line of text", /^(?=.*\S)\P{Cc}+$/u),
  language: text("a language tag such as en or pt-BR", /^[a-z]{2,3}(?:[-_][a-z\d]{1,8})*$/i),
  render: SWITCH,
  assets: SWITCH,
  content: SELECTOR,
  ignore: listOf(SELECTOR),
  baseUrl: {
    expects: "the URL of a site or of a folder in it, such as https://example.com/docs/",
    accepts: (value) => typeof value === "string" && /^https?:\/\/[^?#]+$/i.test(value) && URL.canParse(value),
  },
  noIgnore: SWITCH,
  secrets: SWITCH,
};

export const RUN_RULES: Record<string, Rule> = {
  concurrency: wholeNumber(1, 10_000),
  force: SWITCH,
  reset: SWITCH,
  watch: SWITCH,
  downloads: SWITCH,
};

/** The options that `rules` know, checked. One text may stand for a list. `describe` names an option in a message. */
export function checkOptions<Options>(
  given: object,
  rules: Record<string, Rule>,
  describe = (name: string) => `--${flagOf(name)}`,
): Options {
  const checked = Object.entries(given).flatMap(([name, value]) => {
    if (!Object.hasOwn(rules, name) || value === undefined) return [];
    const { expects, accepts, isList } = rules[name];
    const values: unknown[] = isList ? [value].flat() : [value];
    const wrong = values.findIndex((item) => !accepts(item));
    // A header's value may be a secret.
    if (wrong >= 0)
      throw new ItsyError(
        "usage",
        `${describe(name)} must be ${expects}${name === "header" ? "" : `, not ${JSON.stringify(values[wrong])}`}`,
      );
    return [[name, isList ? values : value]];
  });
  return Object.fromEntries(checked);
}
