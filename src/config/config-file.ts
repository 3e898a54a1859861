import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import * as z from "zod";
import { didYouMean } from "../base/edit-distance.ts";
import { ItsyError, messageOf, refuseUsage } from "../base/errors.ts";
import { normalizeUrl } from "../url/normalize.ts";
import { flagOf } from "./defaults.ts";
import type { Config, Restriction } from "./option-types.ts";
import {
  ACCESS_OPTIONS,
  checkOptions,
  EMBED_OPTIONS,
  GLOB,
  MODEL_OPTIONS,
  type OptionTable,
  RUN_OPTIONS,
  SERVE_OPTIONS,
  SOURCE_OPTIONS,
} from "./options.ts";
import { readMessages } from "./owner-messages.ts";

type TomlTable = Record<string, unknown>;

const TABLES = ["source", "restrict", "search", "ask", "serve", "messages"];

const SYNONYMS = 'must be a list of lists, such as [["k8s", "kubernetes"]]';
const PINS = 'must give a URL for each query, such as { vpn = "https://example.com/vpn" }';
const BOOST = 'must give each glob a factor above 0 and up to 1000, as in { "/blog/**" = 0.5 }';
const PINNED_URL = z.string(PINS).transform((url) => normalizeUrl(url) ?? url);
const SEARCH_KEYS = {
  synonyms: z.array(z.array(z.string(SYNONYMS), SYNONYMS), SYNONYMS).optional(),
  pins: z.record(z.string(), PINNED_URL, PINS).optional(),
  boost: z.record(z.string(), z.number(BOOST).positive(BOOST).max(1000, BOOST), BOOST).optional(),
  preferLanguage: z.union([z.string(), z.array(z.string())], 'must be language tags, such as "de,en"').optional(),
  meaning: z.boolean("must be true or false").optional(),
  limit: z.int("must be a whole number").optional(),
  match: z.enum(["auto", "all", "any"], "must be auto, all or any").optional(),
};
/** What belongs to one source would do harm as a default for all. */
const SHARED_KEYS = Object.keys(SOURCE_OPTIONS).filter(
  (name) => !["name", "header", "cookies", "login", "readers"].includes(name),
);

const isTable = (value: unknown): value is TomlTable =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export async function loadConfig(path: string, absolutePath = resolve(path)): Promise<Config> {
  const bytes = await readFile(absolutePath).catch((error) =>
    refuseUsage(`cannot read the configuration ${path} (${messageOf(error)}); check the path`),
  );
  return parseConfig(await configText(bytes), path, absolutePath);
}

export async function configText(bytes: Buffer): Promise<string> {
  return (await import("encoding-sniffer")).decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
}

export function parseConfig(text: string, path: string, absolutePath: string): Config {
  try {
    return readConfig(parse(text), path, absolutePath);
  } catch (error) {
    // The rest of the parser's message quotes the file, which may hold secrets.
    const problem =
      error instanceof TomlError ? `line ${error.line}: ${error.message.split("\n", 1)[0]}` : messageOf(error);
    throw new ItsyError("usage", `${path}: ${problem}`, { cause: error });
  }
}

function readConfig(top: TomlTable, path: string, absolutePath: string): Config {
  const embedKeys = Object.keys(EMBED_OPTIONS);
  if ("readers" in top)
    throw new Error('readers belongs in a [[source]], or for all pages in a [[restrict]] with match = "*"');
  checkKeys(top, [...TABLES, "db", "opensearch", "concurrency", "webhook", ...embedKeys, ...SHARED_KEYS], "");
  const { source = [], search = {}, ask = {}, serve = {}, db: givenDb, opensearch, concurrency } = top;
  const pick = (names: readonly string[]): TomlTable =>
    Object.fromEntries(names.map((name) => [flagOf(name), top[flagOf(name)]]));
  const shared = pick(SHARED_KEYS);
  if (!Array.isArray(source) || !source.every(isTable))
    throw new Error("each source must be a [[source]] table, with two brackets");
  if (!isTable(search) || !isTable(ask) || !isTable(serve))
    throw new Error("search, ask and serve must be tables: [search], [ask] and [serve]");
  const db = readAddress(givenDb, "db must be a path or a postgres:// URL, in quotes");
  const folder = dirname(absolutePath);
  return {
    path,
    absolutePath,
    folder,
    db: db && !/:\/\/|^\s*postgres(?:ql)?:/i.test(db) ? resolve(folder, db) : db,
    opensearch: readAddress(joinList(opensearch), "opensearch must be a URL in quotes, or a list of them"),
    ...checkOptions({ concurrency }, RUN_OPTIONS, flagOf),
    webhook: readWebhook(top.webhook),
    embedding: readTable(pick(embedKeys), EMBED_OPTIONS, ""),
    sources: source.map(({ seed, ...own }, i) => {
      const where = ` in [[source]] number ${i + 1}`;
      const options = readTable({ ...shared, ...own }, { ...SOURCE_OPTIONS, seed: z.never().optional() }, where);
      if (typeof seed !== "string") throw new Error(`there is no seed${where}; add seed = "https://example.com/"`);
      return { seed, options };
    }),
    restrictions: top.restrict === undefined ? undefined : readRestrictions(top.restrict),
    search: readTable(search, SEARCH_KEYS, " in [search]"),
    ask: readTable(ask, MODEL_OPTIONS, " in [ask]"),
    serve: readTable(serve, SERVE_OPTIONS, " in [serve]"),
    messages: readMessages(top.messages ?? {}),
  };
}

function readRestrictions(tables: unknown): Restriction[] {
  if (!Array.isArray(tables) || !tables.every(isTable))
    throw new Error("each rule must be a [[restrict]] table, with two brackets");
  return tables.map((table, i) => {
    const where = ` in [[restrict]] number ${i + 1}`;
    const { match, readers } = readTable(table, { match: GLOB.optional(), ...ACCESS_OPTIONS }, where);
    if (match === undefined) throw new Error(`there is no match${where}; add match = "/hr/**"`);
    if (readers === undefined) throw new Error(`there are no readers${where}; add readers = ["group:hr"]`);
    return { match, readers };
  });
}

function joinList(value: unknown): unknown {
  return Array.isArray(value) && value.every((item) => typeof item === "string") ? value.join() : value;
}

/** A URL may take its password from the environment. */
function readAddress(value: unknown, complaint: string): string | undefined {
  if (value !== undefined && typeof value !== "string") throw new Error(complaint);
  const unset = new Set<string>();
  const address = value && (value.includes("://") || value.startsWith("${") ? withVariables(value, unset) : value);
  if (unset.size > 0) throw new Error(`it needs the environment variable ${[...unset].join(", ")}, which is not set`);
  return address;
}

/** Its variables are read only by a command that posts to it, so that a search needs none. */
function readWebhook(webhook: unknown): string | undefined {
  if (typeof webhook === "string" && /\$\{\w+\}/.test(webhook)) return webhook;
  return checkOptions({ webhook }, RUN_OPTIONS, flagOf).webhook;
}

function readTable<Table extends OptionTable>(
  given: TomlTable,
  table: Table,
  where: string,
): ReturnType<typeof checkOptions<Table>> {
  checkKeys(given, Object.keys(table), where);
  const options = Object.fromEntries(Object.keys(table).map((name) => [name, given[flagOf(name)]]));
  return checkOptions(options, table, (name) => `${flagOf(name)}${where}`);
}

function checkKeys(table: TomlTable, names: readonly string[], where: string): void {
  const known = names.map(flagOf);
  const unknown = Object.keys(table).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`unknown key "${unknown}"${where}${didYouMean(unknown, known)}`);
}

/** `value` with each `${NAME}` in its strings replaced from the environment. Names that are not set are added to `unset`. */
export function withVariables<Value>(value: Value, unset: Set<string>): Value {
  if (Array.isArray(value)) return value.map((item) => withVariables(item, unset)) as Value;
  if (isTable(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withVariables(item, unset)])) as Value;
  if (typeof value !== "string") return value;
  return value.replace(/\$\{(\w+)\}/g, (whole, name) => {
    if (!process.env[name]) unset.add(name);
    return process.env[name]?.trim() || whole;
  }) as Value;
}
