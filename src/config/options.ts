// Every option's name, type and help. The flags, `itsy.toml`, the library's checks and OpenAPI are derived from these.

import ipaddr from "ipaddr.js";
import * as z from "zod";
import { refuseUsage } from "../base/errors.ts";
import { isWebUrl } from "../url/normalize.ts";
import { isPlainCommand } from "./command-line.ts";
import {
  DEFAULT_CONCURRENCY,
  DEFAULT_DELAY_MS,
  flagOf,
  MAX_MODEL_TIMEOUT_MS,
  parseDuration,
  REMOTE_MODEL_TIMEOUT_MS,
  WEB_SCOPE_PAGES,
} from "./defaults.ts";
import type {
  EmbedOptions,
  ModelOptions,
  RunOptions,
  ServeOptions,
  SignInOptions,
  SourceOptions,
} from "./option-types.ts";
import { PRINCIPAL_FORMS, parsePrincipal } from "./principals.ts";
import { parseSchedule, SCHEDULE_FORMS } from "./schedule.ts";

export type OptionTable = Record<string, z.ZodOptional>;
type Values<Table extends OptionTable> = { [Name in keyof Table]?: NonNullable<z.output<Table[Name]>> };
type TableOf<Options> = { [Name in keyof Options]-?: z.ZodType<Options[Name] | undefined> };

/** How each option is written as a flag. One that is not here has no flag. */
export const FLAGS = z.registry<{ argument: string; isList: boolean; isNumber: boolean }>();
/** A refusal does not repeat the values of these, which may be secrets. */
const SECRET_OPTIONS = ["header", "login", "webhook", "llmUrl", "embedUrl"];

function option<Type extends z.ZodType>(
  type: Type,
  argument: string,
  help: string,
  isList = false,
): z.ZodOptional<Type> {
  const schema = type.optional().describe(help);
  FLAGS.add(schema, { argument, isList, isNumber: type instanceof z.ZodNumber });
  return schema;
}

/** One value may stand for a list. */
function listOption(item: z.ZodType<string>, argument: string, help: string): z.ZodOptional<z.ZodType<string[]>> {
  const list = z.preprocess((value) => [value].flat(), z.array(item));
  return option(list, argument, `${help}; repeatable`, true);
}

function textThat(expects: string, test: RegExp | ((value: string) => boolean)): z.ZodString {
  const error = `must be ${expects}`;
  return z.string({ error }).refine((value) => (test instanceof RegExp ? test.test(value) : test(value)), { error });
}

function wholeNumber(least: number, most = 2 ** 31 - 1): z.ZodNumber {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.number({ error }).int({ error }).min(least, { error }).max(most, { error });
}

function isWebUrlWithPath(value: string, path: RegExp): boolean {
  const url = URL.parse(value);
  return url !== null && isWebUrl(url.href) && url.href === url.origin + url.pathname && path.test(url.pathname);
}

const toggle = (help: string): z.ZodOptional<z.ZodBoolean> => option(z.boolean("must be true or false"), "", help);
const LINE = textThat("one line of text", /^(?=.*\S)\P{Cc}+$/u);
const PATH = textThat("the path of a file", /\S/);
const SELECTOR = textThat("a CSS selector", /\S/);
export const GLOB = textThat(
  "a glob that starts with /, * or a scheme, such as /blog/** or *.pdf",
  /^(?:[/*]|[a-z][a-z\d+.*-]*[:*])/i,
);
const HEADER = textThat('"Name: value", in ASCII on one line', /^\s*[\w!#$%&'*+.^`|~-]+\s*:\s*[!-~][\t -~]*$/);
const LANGUAGE = textThat("a language tag such as en or pt-BR", /^[a-z]{2,3}(?:[-_][a-z\d]{1,8})*$/i);
const OCR_LANGUAGES = textThat(
  "Tesseract's languages, such as eng+deu",
  /^[a-z]\w*(?:\/\w+)?(?:[+,] ?[a-z]\w*(?:\/\w+)?)*$/i,
).overwrite((names) => names.toLowerCase().replace(/[+,] ?/g, "+"));
const AGE = textThat("a time such as 30m, 24h or 7d", (value) => parseDuration(value) >= 0);
const INTERVAL = textThat(
  "a time of a second or more, such as 30m, 24h or 7d",
  (value) => parseDuration(value) >= 1000,
);
const SCHEDULE = textThat(SCHEDULE_FORMS, (value) => parseSchedule(value) !== null);
const HOST = textThat("a host's name or address, without a port", /^(?:[\w.-]+|\[?[\da-f]*:[\da-f.]*:[\da-f:.]*\]?)$/i);
const COLOR = textThat(
  "a colour such as '#0f766e' or teal",
  /^(?:#?(?:[\da-f]{3}){1,2}|[a-z]+|(?:rgb|hsl|oklch)\([\w\s.,%]+\))$/i,
).overwrite((color) => (/^[\da-f]+$/i.test(color) ? `#${color}` : color));
const SCOPE = z.preprocess(
  (value) => (typeof value === "string" ? value.toLowerCase() : value),
  z.enum(["path", "host", "domain", "web"], "must be path, host, domain or web"),
);
const BASE_URL = textThat(
  "the URL of a site or of a folder in it, such as https://example.com/docs/",
  (value) => /^https?:\/\/[^?#]+$/i.test(value) && URL.canParse(value),
);
const PUBLIC_URL = textThat("a URL such as https://example.com/search/", (value) =>
  isWebUrlWithPath(value, /^(?:\/[\w.~%-]+)*\/?$/),
);
const EMBED_URL = textThat(
  "a URL such as http://localhost:11434/v1, with no user, password or query; put the key in ITSY_EMBED_KEY",
  (value) => isWebUrlWithPath(value, /^/),
);
const WEBHOOK = textThat("an http or https URL", (value) => isWebUrl(value) && URL.canParse(value));
const LOGIN_FORM = 'must be as in { url = "/login", fields = { user = "bot", password = "…" } }';
const LOGIN = z.strictObject(
  {
    url: textThat("given a url such as https://wiki.example.com/login or /login, with no password in it", (value) =>
      /^(?:https?:\/\/[^/?#@\s]+(?:[/?#]|$)|\/(?![/\\])|\$\{\w+\})/i.test(value),
    ),
    fields: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean()], LOGIN_FORM).transform(String), LOGIN_FORM)
      .refine((fields) => Object.keys(fields).length > 0, LOGIN_FORM),
  },
  LOGIN_FORM,
);
const CONVERT_FORM = 'must give a command for each extension, as in { dwg = "dwg2txt {}" }';
const COMMAND = textThat(
  "a program and its arguments, with quotes closed; no shell runs it, so put | > < ; and & in a script",
  isPlainCommand,
);
const CONVERT = z
  .record(z.string().regex(/^\.?[a-z\d]{1,10}$/i), COMMAND, CONVERT_FORM)
  .transform((commands) =>
    Object.fromEntries(
      Object.entries(commands).map(([type, command]) => [type.replace(".", "").toLowerCase(), command]),
    ),
  );
const ORIGIN = textThat(
  "an origin such as https://docs.example.com, or *",
  (value) => value === "*" || isWebUrlWithPath(value, /^\/$/),
);
const ADDRESS_RANGE = textThat(
  "an address or a range, such as 127.0.0.1 or 10.0.0.0/8",
  (value) => /[.:]/.test(value) && (ipaddr.isValid(value) || ipaddr.isValidCIDR(value)),
);

export const PRINCIPAL = textThat(PRINCIPAL_FORMS, (value) => parsePrincipal(value) !== null).overwrite(
  (value) => parsePrincipal(value) ?? value,
);

export const SCOPE_OPTIONS = {
  scope: option(SCOPE, "<scope>", "path, host, domain or web"),
  include: listOption(GLOB, "<glob>", "take only URLs that match"),
  exclude: listOption(GLOB, "<glob>", "leave out URLs that match"),
  maxPages: option(
    wholeNumber(1),
    "<n>",
    `the most pages that a source holds (default: ${WEB_SCOPE_PAGES} in web scope)`,
  ),
  maxDepth: option(wholeNumber(0), "<n>", "the most links away from the seed, or levels into a folder"),
  maxAge: option(AGE, "<time>", "skip pages fetched more recently than this, such as 7d"),
  assets: toggle("also keep images, styles, scripts and fonts, for a mirror or an archive"),
  allowPrivate: toggle("follow links to private addresses that no seed names"),
  ignoreRobots: toggle("ignore robots.txt and robots tags, on a site of your own"),
};

export const FETCH_OPTIONS = {
  delay: option(
    wholeNumber(0),
    "<ms>",
    `the least gap between requests to a host (default: ${DEFAULT_DELAY_MS}; 0 for loopback)`,
  ),
  perHost: option(wholeNumber(1, 1000), "<n>", "requests in flight to a host with no delay"),
  timeout: option(wholeNumber(1), "<ms>", "for one whole response"),
  retries: option(wholeNumber(0, 100), "<n>", "after the first try"),
  maxBytes: option(wholeNumber(1, 2 ** 29 - 1024), "<n>", "for one body, unpacked"),
  header: listOption(HEADER, "<header>", "'Name: value' for the seed's origin; the value is never stored"),
  cookies: option(PATH, "<file>", "a Netscape cookie file for the seed's origin"),
  login: LOGIN.optional(),
  userAgent: option(textThat("one line of ASCII text", /^[ -~]+$/), "<text>", "the User-Agent header"),
  render: toggle("run each page's scripts in Chromium"),
};

export const FOLDER_OPTIONS = {
  baseUrl: option(BASE_URL, "<url>", "report a built site's files under its public address"),
  noIgnore: toggle("read no .gitignore or .itsyignore"),
  followSymlinks: toggle("follow symbolic links, and take each file once"),
  secrets: toggle("also take keys and credentials, which are otherwise skipped"),
};

export const EXTRACT_OPTIONS = {
  name: option(LINE, "<name>", "what hits and source: call it"),
  language: option(LANGUAGE, "<tag>", "for pages that state none and whose text does not tell"),
  ocr: option(OCR_LANGUAGES, "<languages>", "read scans and pictures with Tesseract, in languages such as eng+deu"),
  content: option(SELECTOR, "<selector>", "a CSS selector for the main content"),
  ignore: listOption(SELECTOR, "<selector>", "a CSS selector for what is not content"),
  convert: CONVERT.optional(),
};

export const ACCESS_OPTIONS = {
  readers: listOption(PRINCIPAL, "<reader>", "who may read its pages, as in group:hr or user:ann@example.com"),
};

export const SCHEDULE_OPTIONS = {
  refresh: option(SCHEDULE, "<when>", "when a server is to crawl it again: 24h, 02:00, a cron expression, or never"),
};

export const SOURCE_OPTIONS = {
  ...SCOPE_OPTIONS,
  ...FETCH_OPTIONS,
  ...FOLDER_OPTIONS,
  ...EXTRACT_OPTIONS,
  ...ACCESS_OPTIONS,
  ...SCHEDULE_OPTIONS,
} satisfies TableOf<SourceOptions>;

export const RUN_OPTIONS = {
  seeds: listOption(PATH, "<file>", "read sources from a file, one a line or OPML"),
  concurrency: option(wholeNumber(1, 10_000), "<n>", `requests in flight in all (default: ${DEFAULT_CONCURRENCY})`),
  watch: toggle("after the crawl, follow changes to its folders until it is stopped"),
  force: toggle("allow a refresh that removes or overwrites much of a source"),
  reset: toggle("forget the flags that the source remembers"),
  webhook: option(WEBHOOK, "<url>", "gets a JSON POST when a source starts to fail, and when it recovers"),
  downloads: z.boolean("must be true or false").optional(),
} satisfies TableOf<RunOptions>;

export const EMBED_OPTIONS = {
  embed: toggle("also index passages by meaning, with small models that are downloaded once"),
  embedModel: option(
    LINE,
    "<name|folder>",
    "a model on the Hugging Face hub or on disk, or the one to ask --embed-url for",
  ),
  embedUrl: option(EMBED_URL, "<url>", "an OpenAI-compatible embeddings server; ITSY_EMBED_KEY is its key"),
  rerankModel: option(LINE, "<name|folder>", "the cross-encoder that chooses the quote of ask, or none"),
} satisfies TableOf<EmbedOptions>;

export const MODEL_OPTIONS = {
  llmUrl: option(
    z.string("must be a URL in quotes"),
    "<url>",
    "an OpenAI-compatible server, such as http://localhost:11434/v1; ITSY_LLM_KEY is its key",
  ),
  llmModel: option(LINE, "<name>", "the model that writes answers"),
  llmBudget: option(wholeNumber(2000, 100_000), "<n>", "the most characters of passages that it is sent"),
  llmTimeout: option(
    wholeNumber(1, MAX_MODEL_TIMEOUT_MS),
    "<ms>",
    `how long to wait for each of its tokens (default: ${REMOTE_MODEL_TIMEOUT_MS}, or no limit if it is local)`,
  ),
} satisfies TableOf<ModelOptions>;

const ISSUER = textThat("a URL such as https://login.example.com/realms/staff", (value) =>
  isWebUrlWithPath(value, /^/),
);
const SCOPES = textThat('scopes such as "email groups offline_access"', /^(?=.*\w)[ !#-[\]-~]+$/);
const HEADER_NAME = textThat("the name of a header, such as Remote-User", /^[\w-]+$/);
const SIGN_OUT_URL = textThat("a URL or a path, such as /oauth2/sign_out", /^(?:https?:\/)?\/[!-~]+$/i);

export const SIGN_IN_OPTIONS = {
  oidcIssuer: option(
    ISSUER,
    "<url>",
    "an OpenID Connect provider to sign in at; ITSY_OIDC_SECRET is the client's secret",
  ),
  oidcClientId: option(LINE, "<id>", "this server's name at that provider"),
  oidcScopes: option(SCOPES, "<scopes>", "what to ask for (default: email, profile, and groups if it is offered)"),
  oidcUserClaim: listOption(LINE, "<claim>", "a claim that names the user (default: email)"),
  oidcGroupsClaim: option(LINE, "<claim>", "the claim that lists their groups"),
  oidcRecheck: option(INTERVAL, "<time>", "how soon a lost group or a disabled account counts"),
  oidcSession: option(INTERVAL, "<time>", "how long a sign-in lasts"),
  userHeader: option(
    HEADER_NAME,
    "<name>",
    "the header in which a sign-in proxy names the visitor; needs --trust-proxy",
  ),
  groupsHeader: option(HEADER_NAME, "<name>", "the header in which it names their groups"),
  groupsSeparator: option(textThat("a sign such as , or |", /^[ -~]+$/), "<sign>", "what parts those groups"),
  signOutUrl: option(SIGN_OUT_URL, "<url>", "where the proxy signs a visitor out"),
  visitors: listOption(PRINCIPAL, "<reader>", "who may get in at all, as in group:staff or user:*@example.com"),
  owners: listOption(PRINCIPAL, "<reader>", "who may open /admin, as in group:it"),
} satisfies TableOf<SignInOptions>;

export const SERVE_OPTIONS = {
  host: option(HOST, "<address>", "the address to listen on"),
  port: option(wholeNumber(0, 65_535), "<n>", "0 picks a free one"),
  public: toggle("let anyone in, on an address other than loopback"),
  publicUrl: option(PUBLIC_URL, "<url>", "where visitors reach it behind a proxy, with any path prefix"),
  allowHost: listOption(HOST, "<name>", "another name that it answers to"),
  trustProxy: listOption(
    ADDRESS_RANGE,
    "<address>",
    "believe X-Forwarded-For and --user-header from this address or range",
  ),
  cors: listOption(ORIGIN, "<origin>", "a site that may use the widget and the API, or * to let any site search"),
  rateLimit: option(wholeNumber(0), "<n>", "requests a minute for each client; 0 is off"),
  askLimit: option(wholeNumber(0), "<n>", "questions a minute for each client; 0 is off"),
  threads: option(wholeNumber(1), "<n>", "searches that run at once (default: one for each core, from 2 to 8)"),
  refresh: option(
    SCHEDULE,
    "<when>",
    "when to crawl again each source with no schedule of its own: 24h, 02:00 or cron",
  ),
  title: option(LINE, "<text>", "the page's name"),
  color: option(COLOR, "<colour>", "the page's colour"),
  filePermissions: toggle("show a folder's files only to those who may read them on disk (default: with sign-in)"),
  analytics: toggle("record no searches"),
  keepSearches: option(INTERVAL, "<time>", "how long searches are kept"),
  ...SIGN_IN_OPTIONS,
} satisfies TableOf<ServeOptions>;

/** Those of the given options that `table` has, checked. `describe` names an option in a message. */
export function checkOptions<Table extends OptionTable>(
  given: object,
  table: Table,
  describe = (name: string): string => `--${flagOf(name)}`,
): Values<Table> {
  const checked = Object.entries(given).flatMap(([name, value]) => {
    if (!Object.hasOwn(table, name) || value === undefined) return [];
    const { data, error } = table[name].safeParse(value, { reportInput: true });
    const [issue] = error?.issues ?? [];
    const input = SECRET_OPTIONS.includes(name) ? "" : `, not ${JSON.stringify(issue?.input)}`;
    return issue ? refuseUsage(`${describe(name)} ${issue.message}${input}`) : [[name, data]];
  });
  return Object.fromEntries(checked);
}
