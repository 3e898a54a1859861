// The rules of access in `itsy.toml`. The database remembers them, so that a command without that file opens nothing.
import { ItsyError } from "../base/errors.ts";
import { withVariables } from "../config/config-file.ts";
import type { Config, Restriction } from "../config/option-types.ts";
import { rememberedBy } from "../sources/remembered-options.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { StoredRestrictions } from "../storage/access.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import type { Backend } from "./backend.ts";
import { configIdOf } from "./reconcile.ts";

/** Only the file that the stored rules came from, or one that has the key `restrict`, replaces them. */
function replaces(config: Config, stored: StoredRestrictions | undefined): boolean {
  return config.restrictions !== undefined || stored?.config === config.absolutePath;
}

export async function restrictionsUnder(store: Store, config: Config | undefined): Promise<Restriction[]> {
  const stored = await store.access.restrictions();
  return config && replaces(config, stored) ? (config.restrictions ?? []) : JSON.parse(stored?.rules ?? "[]");
}

/** The `readers` of each `[[source]]`, by its seed. */
export function readersBySeed(listed: Config["sources"], folder: string): Map<string, string[] | undefined> {
  const bySeed = new Map<string, string[] | undefined>();
  for (const { seed, options } of listed) {
    try {
      const key = parseSeed(withVariables(seed, new Set()), folder).seed;
      bySeed.set(key, options.readers ?? bySeed.get(key));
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
    return inFile.get(source.seed) ?? (isLifted ? undefined : configured?.readers);
  };
}

/** What the file says and the database does not know yet, as the writes that would store it. */
export async function unrememberedRules(backend: Backend, config: Config): Promise<(() => Promise<void>)[]> {
  const { store } = backend;
  const stored = await store.access.restrictions();
  const rules = JSON.stringify(config.restrictions ?? []);
  const writes: (() => Promise<void>)[] = [];
  if (replaces(config, stored) && rules !== (stored?.rules ?? "[]"))
    writes.push(() => store.access.saveRestrictions({ config: config.absolutePath, rules }));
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
