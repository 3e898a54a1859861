// Which sources a crawl is about, and with what options: the flags, then the file, then what is remembered.

import { resolve } from "node:path";
import { addTo } from "../base/collections.ts";
import { ItsyError, messageOf, refuseUsage } from "../base/errors.ts";
import { withVariables } from "../config/config-file.ts";
import { flagOf, type GivenOptions } from "../config/defaults.ts";
import type { Config, SourceOptions } from "../config/option-types.ts";
import { checkOptions, SOURCE_OPTIONS } from "../config/options.ts";
import {
  hasCredentials,
  type RememberedOptions,
  rememberedBy,
  withoutCommands,
  withoutSecrets,
} from "../sources/remembered-options.ts";
import { parseSeed, type Seed } from "../sources/seeds.ts";
import { Credentials, headerNameOf } from "../sources/web/net/credentials.ts";
import { findChromium, NO_CHROMIUM } from "../sources/web/render/chromium.ts";
import type { Source } from "../storage/sources.ts";

/** The state of a source that has never been crawled. */
export const UNCRAWLED = { root: null, isListing: false, startedAt: null, finishedAt: null, error: null };

export interface SelectedSource {
  /** With what it is to remember. A new one has no id. */
  source: Omit<Source, "id"> & { id?: number };
  options: GivenOptions;
  /** Whether it is to be crawled. The others matter where they overlap it. */
  isChosen: boolean;
  fault: string | null;
}

interface ConfiguredSource {
  seed: Seed;
  options: GivenOptions;
  fault: string | null;
}

export interface SourceChoice {
  configured: readonly ConfiguredSource[];
  configId?: string;
  named?: readonly Seed[];
  logins?: readonly Seed[];
  due?: string[];
  flags?: SourceOptions;
  reset?: boolean;
}

/** The function adds a number to a name that is taken, as two folders called `docs` would otherwise share one. */
function uniqueNames(taken: readonly string[]): (name: string) => string {
  const lastNumber = new Map(taken.map((name) => [name.toLowerCase(), 1]));
  return (name) => {
    let unique = name;
    while (lastNumber.has(unique.toLowerCase())) unique = `${name}-${addTo(lastNumber, name.toLowerCase())}`;
    lastNumber.set(unique.toLowerCase(), 1);
    return unique;
  };
}

function withLogin(options: SourceOptions, { authorization }: Partial<Seed> = {}): SourceOptions {
  return authorization ? { ...options, header: [...(options.header ?? []), authorization] } : options;
}

/** The file's sources, with their secrets filled in. One that lacks a secret fails alone. */
export function configuredSources(config: Config | undefined): ConfiguredSource[] {
  const { sources = [], folder = "", path = "" } = config ?? {};
  return sources.map((entry) => {
    const unset = new Set<string>();
    const describeUnset = (): string =>
      `${path} needs the environment variable ${[...unset].join(", ")}, which is not set`;
    const typed = withVariables(entry.seed, unset);
    if (unset.size > 0) refuseUsage(describeUnset());
    const seed = parseSeed(typed, folder);
    const options = checkOptions(
      withVariables(entry.options, unset),
      SOURCE_OPTIONS,
      (name) => `${flagOf(name)} in ${path}`,
    );
    if (options.cookies) options.cookies = resolve(folder, options.cookies);
    const given: GivenOptions = { ...withLogin(options, seed), ...(options.convert && { convertFolder: folder }) };
    return { seed, options: given, fault: unset.size > 0 ? describeUnset() : null };
  });
}

export async function checkSelectors(all: readonly SourceOptions[]): Promise<void> {
  for (const selector of all.flatMap(({ content, ignore = [] }) => (content ? [content, ...ignore] : ignore))) {
    const { compile } = await import("css-select");
    try {
      compile(selector);
    } catch (error) {
      refuseUsage(`"${selector}" is not a CSS selector (${messageOf(error)})`);
    }
  }
}

export function selectSources(
  stored: readonly Source[],
  { configured, configId, named = [], logins = [], due, flags = {}, reset = false }: SourceChoice,
): SelectedSource[] {
  const crawlable = stored.filter(({ kind, isUnlisted }) => kind !== "program" && !isUnlisted);
  const storedBySeed = new Map(crawlable.map((source) => [source.seed, source]));
  const loginBySeed = new Map(logins.map((seed) => [seed.seed, seed]));
  const uniqueName = uniqueNames(stored.map(({ name }) => name));
  const configuredBySeed = new Map(configured.map((entry) => [entry.seed.seed, entry]));
  const namedBySeed = new Map(named.map((seed) => [seed.seed, seed]));
  const dueSeeds = new Set(due);
  const isDue = (seed: string): boolean => named.length === 0 && (due === undefined || dueSeeds.has(seed));
  const seeds = new Set([...namedBySeed.keys(), ...storedBySeed.keys(), ...[...configuredBySeed.keys()].filter(isDue)]);
  const isSole = named.length === 0 && new Set([...seeds, ...configuredBySeed.keys()]).size === 1;
  const usedSecrets = new Set<string>();

  const selected = [...seeds].map((key): SelectedSource => {
    const [old, file, typed] = [storedBySeed.get(key), configuredBySeed.get(key), namedBySeed.get(key)];
    const isChosen = isDue(key) || typed !== undefined;
    const before = rememberedBy(old);
    const { flags: oldFlags, configured: oldFile } = reset && isChosen ? ({} as RememberedOptions) : before;
    const fromFile = file?.options ?? (oldFile && withoutCommands(oldFile));
    // The file beats a remembered flag from then on, also in a run that does not read the file.
    const kept = Object.fromEntries(
      Object.entries(withoutCommands(oldFlags ?? {})).filter(([name]) => !file || !(name in file.options)),
    );
    const saved: SourceOptions = { ...fromFile, ...kept };
    const own = !isChosen ? {} : typed || isSole ? flags : forOneOfMany(flags, saved, usedSecrets);
    const now = withLogin(own, typed?.authorization ? typed : loginBySeed.get(key));
    const options: GivenOptions = { ...saved, ...now, ...(now.convert && { convertFolder: process.cwd() }) };
    const seed = typed ?? file?.seed;
    const remembered: RememberedOptions = {
      // If `ocr` held for one run, the next would drop the text that has taken hours to read.
      flags: withoutSecrets(typed ? { ...kept, ...now } : { ...kept, ...(now.ocr && { ocr: now.ocr }) }),
      configured: fromFile && withoutSecrets(fromFile),
      configId: file ? configId : before.configId,
      isBareDomain: before.isBareDomain || seed?.isBareDomain,
      defaultName: before.defaultName ?? (seed && uniqueName(seed.name)),
      boundary: before.boundary,
      hadCredentials:
        [options, { ...before.configured, ...before.flags }].some(hasCredentials) || before.hadCredentials,
    };
    const name = (typed ? options.name : saved.name) ?? remembered.defaultName ?? key;
    return {
      source: { kind: seed?.kind ?? "web", seed: key, ...UNCRAWLED, ...old, name, options: remembered },
      options,
      isChosen,
      fault: (now.login || (now.header && !options.login) ? null : file?.fault) ?? lackOfSecrets(options),
    };
  });

  const unused =
    named.length > 0 || isSole || due ? undefined : secretsIn(flags).find((secret) => !usedSecrets.has(secret));
  if (unused && seeds.size > 0) refuseUsage(`no source has used ${unused} before; name the source that it is for`);
  return selected;
}

function secretsIn({ header = [], cookies }: SourceOptions): string[] {
  return [...header.map(headerFlagOf), ...(cookies ? ["--cookies"] : [])];
}

function headerFlagOf(line: string): string {
  return `--header ${headerNameOf(line)}`;
}

/** A secret that is given with no source goes only to the sources that are known to need it. */
function forOneOfMany(
  { header = [], cookies, ...rest }: SourceOptions,
  saved: SourceOptions,
  used: Set<string>,
): SourceOptions {
  const needed = secretsIn(saved);
  for (const secret of needed) used.add(secret);
  const own = header.filter((line) => needed.includes(headerFlagOf(line)));
  const others = (saved.header ?? []).filter((line) => !own.map(headerNameOf).includes(headerNameOf(line)));
  return {
    ...rest,
    ...(own.length > 0 && { header: [...others, ...own] }),
    ...(cookies && saved.cookies && { cookies }),
  };
}

export function lackOfSecrets({ header = [], login }: SourceOptions): string | null {
  if (login && Object.keys(login.fields).length === 0)
    return `it signs in at ${login.url} with fields that are never stored; crawl it with the itsy.toml that has its login`;
  const lacking = header.filter((line) => !line.includes(":"));
  if (lacking.length === 0) return null;
  const flags = lacking.map((name) => `--header '${name}: …'`).join(" ");
  const password = lacking.includes("Authorization") ? "its URL with the password, or " : "";
  return `it was crawled with a login that is never stored; give ${password}${flags} again, or --reset`;
}

/** Reads a web source's headers, cookies and login. `fault` says why the source cannot be crawled, if it cannot. */
export function loadCredentials({ source, options, fault }: SelectedSource): {
  credentials: Credentials;
  fault: string | null;
} {
  const none = new Credentials(source.seed, [], undefined);
  if (source.kind !== "web" || fault !== null) return { credentials: none, fault };
  if (options.render && !findChromium()) return { credentials: none, fault: NO_CHROMIUM };
  try {
    return {
      credentials: new Credentials(source.seed, options.header ?? [], options.cookies, options.login),
      fault: null,
    };
  } catch (error) {
    if (!(error instanceof ItsyError)) throw error;
    return { credentials: none, fault: error.message };
  }
}
