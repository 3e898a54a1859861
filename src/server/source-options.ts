// Which of a source's options the owner may see and set from a browser, and where the others come from.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { refuseUsage } from "../base/errors.ts";
import { withVariables } from "../config/config-file.ts";
import { flagOf } from "../config/defaults.ts";
import type { Config, SourceOptions } from "../config/option-types.ts";
import { FLAGS, SOURCE_OPTIONS } from "../config/options.ts";
import type { OptionChanges } from "../ingest/source-edits.ts";
import { rememberedBy, withoutSecrets } from "../sources/remembered-options.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { Source } from "../storage/sources.ts";
import type { Context } from "./context.ts";
import { namesIn } from "./owner.ts";

export type OptionName = keyof SourceOptions;

/** These choose no files, so they are safe for a source on disk too. */
const OF_ANY_SOURCE = ["name", "refresh", "readers", "language", "content", "ignore"] as const;
/** None of these names a file, holds a secret, runs a script or opens a private address. */
const OF_WEB_SOURCES = [
  ...(["scope", "include", "exclude", "maxPages", "maxDepth"] as const),
  ...(["maxAge", "delay", "perHost", "timeout", "retries"] as const),
];
const EDITABLE = [...OF_ANY_SOURCE, ...OF_WEB_SOURCES];
export type EditableOption = (typeof EDITABLE)[number];

export interface OptionSetting {
  /** Null if it is not set. A header has only its name, and a variable of the file is not filled in. */
  value: NonNullable<SourceOptions[OptionName]> | null;
  /** `arguments` are those that this server was started with. `source` is what the source itself remembers. */
  setBy: "file" | "arguments" | "source" | null;
  isEditable: boolean;
}

/** The options that are set, and those that could be. */
export type OptionSettings = Partial<Record<OptionName, OptionSetting>>;

/** The function gives the settings of a source. */
export async function optionSettings({ engine, refresher }: Context): Promise<(source: Source) => OptionSettings> {
  // While the file is broken, the last good one holds.
  const config = await engine.database.currentConfig().catch(() => engine.database.config);
  return (source) => {
    const { flags = {}, configured = {} } = rememberedBy(source);
    const inFile = withoutSecrets(listedOptions(config, source.seed) ?? configured);
    const given: SourceOptions = refresher.givenFlagsOf(source.seed);
    const isCrawled = source.kind !== "program" && !source.isUnlisted;
    const offered: readonly OptionName[] = !isCrawled ? [] : source.kind === "web" ? EDITABLE : OF_ANY_SOURCE;
    const settings: OptionSettings = {};
    for (const name of Object.keys(SOURCE_OPTIONS) as OptionName[]) {
      const isArgument = given[name] !== undefined && flags[name] !== undefined;
      const own = flags[name] === undefined ? null : "source";
      const setBy = isArgument ? "arguments" : inFile[name] !== undefined ? "file" : own;
      const isEditable = offered.includes(name) && setBy === own;
      if (setBy || isEditable)
        settings[name] = { value: shown((setBy === "file" ? inFile : flags)[name]), setBy, isEditable };
    }
    return settings;
  };
}

/** A table in the file may hold a password, as it is written there. */
function shown(value: SourceOptions[OptionName]): OptionSetting["value"] {
  return typeof value === "object" && !Array.isArray(value) ? "(not shown)" : (value ?? null);
}

/** What the file says of a source, as it is written there. */
function listedOptions(config: Config | undefined, seed: string): SourceOptions | undefined {
  return config?.sources.findLast((entry) => {
    try {
      return parseSeed(withVariables(entry.seed, new Set()), config.folder).seed === seed;
    } catch {
      // What is no seed names no source.
      return false;
    }
  })?.options;
}

/** Those of `changes` that change something. It refuses one that may not be made here. */
export function allowedChanges(settings: OptionSettings, changes: OptionChanges): OptionChanges {
  const real = Object.entries(changes).filter(
    ([name, value]) => value !== undefined && !isDeepStrictEqual(value, settings[name as OptionName]?.value ?? null),
  );
  for (const [name] of real) {
    const { setBy, isEditable } = settings[name as OptionName] ?? {};
    if (setBy === "file") refuseUsage(`${flagOf(name)} is set in itsy.toml; change it there`);
    if (setBy === "arguments") refuseUsage(`--${flagOf(name)} was given to this server; start it again without that`);
    if (!isEditable) refuseUsage(`${flagOf(name)} of this source is set only from the command line`);
  }
  return Object.fromEntries(real);
}

const isNotEmpty = (value: unknown): boolean => !Array.isArray(value) || value.length > 0;

/** An empty list of readers could mean nobody or everybody, so only null clears a list. */
export const optionChanges = z.strictObject(
  Object.fromEntries(
    EDITABLE.map((name) => [
      name,
      z.nullable(SOURCE_OPTIONS[name]).refine(isNotEmpty, "must not be empty; null clears it"),
    ]),
  ),
) as z.ZodType<OptionChanges>;

/** A form sends text, with a line for each item of a list. An empty field clears its option. */
export function changesInForm(fields: Record<string, string>): Record<string, unknown> {
  const read = (name: EditableOption): unknown => {
    const typed = fields[name].trim();
    const { isList, isNumber } = FLAGS.get(SOURCE_OPTIONS[name]) ?? {};
    if (typed === "") return null;
    if (!isList) return isNumber ? Number(typed) : typed;
    const lines = typed.split(/\s*[\r\n]\s*/);
    return name === "readers" ? lines.flatMap(namesIn) : lines;
  };
  return Object.fromEntries(EDITABLE.filter((name) => name in fields).map((name) => [name, read(name)]));
}
