// Keeps a database's sources in agreement with the configuration file that lists them.
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { counted } from "../base/numbers.ts";
import { digestOf } from "../extract/packed-document.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { Source } from "../store/sources.ts";
import type { Backend } from "./backend.ts";
import { type Config, withVariables } from "./config.ts";
import { publishWithLinks } from "./publish.ts";
import { rememberedBy } from "./remembered.ts";

/** What tells one configuration file from another. The machines of a cluster may each have their own at one path. */
export function configIdOf({ join }: Backend, { absolutePath }: Config): string {
  return join ? `${hostname()}:${absolutePath}` : absolutePath;
}

/** Null if a seed needs a variable that is not set. */
function listedSeeds({ sources, folder }: Config): Set<string> | null {
  const unset = new Set<string>();
  const typed = sources.map(({ seed }) => withVariables(seed, unset));
  return unset.size > 0 ? null : new Set(typed.map((seed) => parseSeed(seed, folder).seed));
}

/** Hides the sources that have left the file, and brings back those that have returned. Returns the former. */
export async function hideUnlisted(backend: Backend, config: Config): Promise<Source[]> {
  const { sources } = backend.store;
  const listed = listedSeeds(config);
  if (!listed) return [];
  const id = configIdOf(backend, config);
  const stored = await sources.list();
  const configured = stored.filter((source) => rememberedBy(source).configured);
  // A file that has moved is known by the sources that it still lists.
  const formerIds = configured
    .filter(({ seed }) => listed.has(seed))
    .map((source) => rememberedBy(source).configId)
    .filter((former) => former === undefined || !existsSync(former));
  const ids = new Set([id, ...formerIds]);
  const left = configured.filter(
    (source) => !source.isUnlisted && !listed.has(source.seed) && ids.has(rememberedBy(source).configId),
  );
  for (const source of [...left, ...stored.filter(({ isUnlisted, seed }) => isUnlisted && listed.has(seed))])
    await publishWithLinks(backend, await sources.setUnlisted(source.id, !source.isUnlisted));
  return left;
}

export async function describeUnlisted({ store }: Backend, { id, name }: Source): Promise<string> {
  const { held } = await store.crawl.counts(id);
  return `${name} is no longer in the configuration file, so it is hidden and not crawled. List it again to bring its ${counted(held, "page")} back, or delete them with "itsy remove".`;
}

/** A source that is removed while the file lists it must not return with the next crawl of all sources. */
export async function noteRemoval(backend: Backend, config: Config, seed: string): Promise<void> {
  if (listedSeeds(config)?.has(seed))
    await backend.store.sources.setRemoved({ seedHash: digestOf(seed), config: configIdOf(backend, config) }, true);
}

/** The file's seeds that stay removed. One is forgiven once it is `named`, or has left the file. */
export async function removedSeeds(backend: Backend, config: Config, named: readonly string[]): Promise<string[]> {
  const { sources } = backend.store;
  const byHash = new Map([...(listedSeeds(config) ?? [])].map((seed) => [digestOf(seed), seed]));
  const removed: string[] = [];
  for (const removal of await sources.removals()) {
    const seed = byHash.get(removal.seedHash);
    if (seed === undefined ? removal.config === configIdOf(backend, config) : named.includes(seed))
      await sources.setRemoved(removal, false);
    else if (seed !== undefined) removed.push(seed);
  }
  return removed;
}
