// The rules of access in `itsy.toml`. The database remembers them, so that a command without that file opens nothing.
import { existsSync } from "node:fs";
import { ItsyError } from "../base/errors.ts";
import { withVariables } from "../config/config-file.ts";
import type { Config, Restriction } from "../config/option-types.ts";
import { rememberedBy } from "../sources/remembered-options.ts";
import { parseSeed, type Seed } from "../sources/seeds.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import type { Backend } from "./backend.ts";
import { configIdOf } from "./reconcile.ts";

/** The file's rules if it has the key `restrict`, and otherwise those that any other file has had. */
export async function restrictionsUnder(store: Store, config: Config | undefined): Promise<Restriction[]> {
  if (config?.restrictions) return config.restrictions;
  const others = (await store.access.restrictions()).filter((stored) => stored.config !== config?.absolutePath);
  return others.flatMap(({ rules }) => JSON.parse(rules));
}

/** Each `[[source]]` with its `readers`, by its seed. */
export function readersBySeed(listed: Config["sources"], folder: string): Map<string, Seed & { readers?: string[] }> {
  const bySeed = new Map<string, Seed & { readers?: string[] }>();
  for (const { seed: typed, options } of listed) {
    try {
      const seed = parseSeed(withVariables(typed, new Set()), folder);
      bySeed.set(seed.seed, { ...seed, readers: options.readers ?? bySeed.get(seed.seed)?.readers });
    } catch {
      // What is no seed has no pages.
    }
  }
  return bySeed;
}

/** The function gives a source's readers by the file. Only the file that gave it some can take them away. */
export function configuredReaders(
  backend: Backend,
  config: Config | undefined,
): (source: Source) => string[] | undefined {
  const inFile = readersBySeed(config?.sources ?? [], config?.folder ?? "");
  const ownId = config && configIdOf(backend, config);
  return (source) => {
    const { configured, configId } = rememberedBy(source);
    const isLifted = inFile.has(source.seed) && configId === ownId;
    return inFile.get(source.seed)?.readers ?? (isLifted ? undefined : configured?.readers);
  };
}

/** What the file says and the database does not know yet, as the writes that would store it. */
export async function unrememberedRules(backend: Backend, config: Config): Promise<(() => Promise<void>)[]> {
  const { store } = backend;
  const stored = new Map((await store.access.restrictions()).map((row) => [row.config, row.rules]));
  // A file that has moved hands its rules on to the one that has the key `restrict` now.
  const gone = [...stored.keys()].filter((path) => config.restrictions && !existsSync(path));
  const wanted = new Map([
    ...gone.map((path) => [path, "[]"] as const),
    [config.absolutePath, JSON.stringify(config.restrictions ?? [])],
  ]);
  const writes = [...wanted]
    .filter(([path, rules]) => rules !== (stored.get(path) ?? "[]"))
    .reverse()
    .map(
      ([path, rules]) =>
        () =>
          store.access.saveRestrictions({ config: path, rules }),
    );
  if (config.sources.length === 0) return writes;
  const readersOf = configuredReaders(backend, config);
  for (const source of await store.sources.list()) {
    const [remembered, readers] = [rememberedBy(source), readersOf(source)];
    if (JSON.stringify(readers) === JSON.stringify(remembered.configured?.readers)) continue;
    const options = {
      ...remembered,
      configured: { ...remembered.configured, readers },
      configId: configIdOf(backend, config),
    };
    writes.push(() => store.sources.setOptions(source.id, options));
  }
  return writes;
}

export async function rememberRules(backend: Backend, config: Config): Promise<void> {
  // A database that cannot be written is still searched under the file's rules.
  for (const write of await unrememberedRules(backend, config))
    await write().catch((error) => error instanceof ItsyError || Promise.reject(error));
}

/** Gives those of these sources that are there already the readers that a crawl is about to give them. */
export async function rememberReaders({ store }: Backend, seeds: readonly string[], readers: string[]): Promise<void> {
  for (const source of (await store.sources.list()).filter(({ seed }) => seeds.includes(seed))) {
    const remembered = rememberedBy(source);
    await store.sources.setOptions(source.id, { ...remembered, flags: { ...remembered.flags, readers } });
  }
}
