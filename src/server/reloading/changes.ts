// What differs between two states of the configuration file.
import { isDeepStrictEqual } from "node:util";
import { flagOf } from "../../config/defaults.ts";
import type { Config } from "../../config/option-types.ts";
import { configuredSources } from "../../ingest/selection.ts";
import type { Seed } from "../../sources/seeds.ts";

export interface SourceChanges {
  added: Seed[];
  /** Those whose pages may come out otherwise. */
  changed: Seed[];
  /** The seeds of those that have left. */
  left: string[];
}

/** These hold without a crawl. */
const NO_CRAWL = ["readers", "refresh"];

export function changedKeys<Table extends object>(before: Partial<Table> | undefined, after: Table): string[] {
  const keys = Object.keys({ ...before, ...after }) as (keyof Table & string)[];
  return keys.filter((key) => !isDeepStrictEqual(before?.[key], after[key]));
}

/** The keys that differ, as the file spells them. Their values may be secret. */
export function describeChanges(before: Config | undefined, after: Config): string[] {
  const tables = (["search", "ask", "serve", "messages"] as const).flatMap((table) =>
    changedKeys<object>(before?.[table], after[table]).map(
      (key) => `${table}.${table === "messages" ? key : flagOf(key)}`,
    ),
  );
  return [...changedKeys(topLevelOf(before ?? {}), topLevelOf(after)).map(flagOf), ...tables];
}

function topLevelOf(config: Partial<Config>): object {
  const { path, absolutePath, folder, search, ask, serve, messages, ...top } = config;
  const { embedding, sources = [], restrictions, ...keys } = top;
  return { ...keys, ...embedding, "[[source]]": sources, "[[restrict]]": restrictions };
}

export function sourceChanges(before: Config | undefined, after: Config): SourceChanges {
  const old = new Map(configuredSources(before).map(({ seed, options }) => [seed.seed, options]));
  const changes: SourceChanges = { added: [], changed: [], left: [] };
  const listed = configuredSources(after);
  for (const { seed, options } of listed) {
    if (!old.has(seed.seed)) changes.added.push(seed);
    else if (changedKeys(old.get(seed.seed), options).some((key) => !NO_CRAWL.includes(key)))
      changes.changed.push(seed);
  }
  for (const { seed } of listed) old.delete(seed.seed);
  return { ...changes, left: [...old.keys()] };
}
