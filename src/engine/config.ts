import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { decodeBuffer } from "encoding-sniffer";
import { parse, TomlError } from "smol-toml";
import { MODEL_RULES } from "../answer/options.ts";
import type { ModelOptions } from "../answer/types.ts";
import { nearest } from "../base/edit-distance.ts";
import { ItsyError, messageOf } from "../base/errors.ts";
import { checkOptions, flagOf, RUN_RULES, type Rule, SOURCE_RULES } from "../crawl/options.ts";
import type { SearchOptions, SearchSettings } from "../search/types.ts";
import { normalizeUrl } from "../url/normalize.ts";
import { isCluster } from "./home.ts";
import { SERVE_RULES, type ServeOptions } from "./serve-options.ts";

type Table = Record<string, unknown>;

export interface Config {
  /** As it was given, for messages. */
  path: string;
  absolutePath: string;
  /** Relative paths in the file start here. */
  folder: string;
  db?: string;
  opensearch?: string;
  concurrency?: number;
  /** Their options are by their names in the library, and may still hold `${VARIABLE}`. */
  sources: { seed: string; options: Table }[];
  search: SearchSettings & Pick<SearchOptions, "limit" | "match">;
  ask: ModelOptions;
  serve: ServeOptions;
}

const SOURCE_KEYS = new Map(Object.keys(SOURCE_RULES).map((name) => [flagOf(name), name]));
/** What belongs to one source would do harm as a default for all. */
const SHARED_KEYS = [...SOURCE_KEYS.keys()].filter((key) => !["name", "header", "cookies"].includes(key));

const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isTextList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

export async function loadConfig(path: string, absolutePath = resolve(path)): Promise<Config> {
  const bytes = await readFile(absolutePath).catch((error) => {
    throw new ItsyError("usage", `cannot read the configuration ${path} (${messageOf(error)}); check the path`);
  });
  try {
    return readConfig(parse(decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" })), path, absolutePath);
  } catch (error) {
    // The rest of the parser's message quotes the file, which may hold secrets.
    const problem =
      error instanceof TomlError ? `line ${error.line}: ${error.message.split("\n", 1)[0]}` : messageOf(error);
    throw new ItsyError("usage", `${path}: ${problem}`, { cause: error });
  }
}

function readConfig(top: Table, path: string, absolutePath: string): Config {
  checkKeys(top, ["source", "search", "ask", "serve", "db", "opensearch", "concurrency", ...SHARED_KEYS], "");
  const {
    source = [],
    search = {},
    ask = {},
    serve = {},
    db: givenDb,
    opensearch: givenIndex,
    concurrency,
    ...shared
  } = top;
  if (!Array.isArray(source) || !source.every(isTable))
    throw new Error("each source must be a [[source]] table, with two brackets");
  if (!isTable(search) || !isTable(ask) || !isTable(serve))
    throw new Error("search, ask and serve must be tables: [search], [ask] and [serve]");
  const db = readPlace(givenDb, "db must be a path or a postgres:// URL, in quotes");
  const folder = dirname(absolutePath);
  return {
    path,
    absolutePath,
    folder,
    db: db && !db.includes("://") && !isCluster(db) ? resolve(folder, db) : db,
    opensearch: readPlace(givenIndex, "opensearch must be a URL in quotes"),
    ...checkOptions<{ concurrency?: number }>({ concurrency }, RUN_RULES, flagOf),
    sources: source.map((table, i) => readSource({ ...shared, ...table }, ` in [[source]] number ${i + 1}`)),
    search: readSearch(search),
    ask: readFlags(ask, MODEL_RULES, " in [ask]"),
    serve: readFlags(serve, SERVE_RULES, " in [serve]"),
  };
}

/** A URL may take its password from the environment. */
function readPlace(value: unknown, complaint: string): string | undefined {
  if (value !== undefined && typeof value !== "string") throw new Error(complaint);
  const unset = new Set<string>();
  const place = value && (value.includes("://") || value.startsWith("${") ? withVariables(value, unset) : value);
  if (unset.size > 0) throw new Error(`it needs the environment variable ${[...unset].join(", ")}, which is not set`);
  return place;
}

function readSource(table: Table, where: string): Config["sources"][number] {
  checkKeys(table, ["seed", ...SOURCE_KEYS.keys()], where);
  const { seed, ...rest } = table;
  if (typeof seed !== "string") throw new Error(`there is no seed${where}; add seed = "https://example.com/"`);
  const options = Object.fromEntries(Object.entries(rest).map(([key, value]) => [SOURCE_KEYS.get(key), value]));
  return { seed, options: checkOptions(options, SOURCE_RULES, (name) => `${flagOf(name)}${where}`) };
}

function readSearch(table: Table): Config["search"] {
  checkKeys(table, ["synonyms", "pins", "limit", "match"], " in [search]");
  const { synonyms = [], pins = {}, ...defaults } = table;
  if (!Array.isArray(synonyms) || !synonyms.every(isTextList))
    throw new Error('synonyms must be a list of lists, such as [["k8s", "kubernetes"]]');
  if (!isTable(pins) || !isTextList(Object.values(pins)))
    throw new Error('pins must give a URL for each query, such as { vpn = "https://example.com/vpn" }');
  const urls = Object.entries(pins).map(([query, url]) => [query, normalizeUrl(String(url)) ?? url]);
  return { ...defaults, synonyms, pins: Object.fromEntries(urls) };
}

function readFlags<Options>(table: Table, rules: Record<string, Rule>, where: string): Options {
  const names = new Map(Object.keys(rules).map((name) => [flagOf(name), name]));
  checkKeys(table, [...names.keys()], where);
  const options = Object.fromEntries(Object.entries(table).map(([key, value]) => [names.get(key), value]));
  return checkOptions(options, rules, (name) => `${flagOf(name)}${where}`);
}

function checkKeys(table: Table, known: readonly string[], where: string): void {
  const unknown = Object.keys(table).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw new Error(`unknown key "${unknown}"${where}; did you mean "${nearest(unknown, known)}"?`);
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
