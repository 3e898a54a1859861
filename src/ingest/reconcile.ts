// Before a crawl chooses its sources: the stored ones are brought into agreement with those that it was given.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { refuseUsage } from "../base/errors.ts";
import { counted } from "../base/format.ts";
import { withVariables } from "../config/config-file.ts";
import type { Config, SourceOptions } from "../config/option-types.ts";
import { contentHash } from "../document/content-hash.ts";
import { rememberedBy, storedOptions } from "../sources/remembered-options.ts";
import { parseSeed, type Seed } from "../sources/seeds.ts";
import type { Source } from "../storage/sources.ts";
import type { Backend } from "./backend.ts";
import type { CrawlRequest } from "./crawl-request.ts";

interface Given {
  seed: Seed;
  options: SourceOptions;
}

/** Returns the request without the configured sources that were removed. */
export async function reconcileSources(backend: Backend, request: CrawlRequest): Promise<CrawlRequest> {
  const { sources } = backend.store;
  const { named, config, flags, onNotice } = request;
  const namedSeeds = new Set(named.map(({ seed }) => seed));
  const removed = config ? await removedSeeds(backend, config, [...namedSeeds]) : [];
  const configured = request.configured.filter(({ seed }) => !removed.includes(seed.seed));
  const inFile = new Map(configured.map(({ seed, options }) => [seed.seed, options]));
  const given: Given[] =
    named.length > 0 ? named.map((seed) => ({ seed, options: { ...inFile.get(seed.seed), ...flags } })) : configured;

  const others = async (): Promise<Source[]> =>
    (await sources.list()).filter(({ seed }) => !namedSeeds.has(seed) && !inFile.has(seed));
  for (const [old, { seed }] of newBuilds(given, await sources.list(), await others())) {
    await sources.setSeed(old.id, seed.seed);
    onNotice?.(`${old.name}: ${seed.seed} takes the place of ${old.seed}`);
  }
  if (config) await hideUnlisted(backend, config);
  const stored = await sources.list();
  checkNames(given, stored, await others());

  for (const source of stored.filter(({ isUnlisted }) => isUnlisted)) {
    if (namedSeeds.has(source.seed)) await adopt(backend, source);
    else if (named.length === 0) onNotice?.(await describeUnlisted(backend, source));
  }
  for (const { seed } of request.configured) {
    if (named.length === 0 && removed.includes(seed.seed))
      onNotice?.(
        `${seed.name} was removed, and is not crawled. Take it out of ${config?.path}, or crawl its seed to bring it back.`,
      );
  }
  return { ...request, configured, configId: config && configIdOf(backend, config) };
}

/** A new folder with the name and the address of a stored one is the next build of that site. */
function newBuilds(given: readonly Given[], stored: readonly Source[], others: readonly Source[]): Map<Source, Given> {
  const addressOf = ({ baseUrl }: SourceOptions): string | undefined => baseUrl?.replace(/\/$/, "");
  const builds = new Map<Source, Given>();
  for (const build of given) {
    const { seed, options } = build;
    if (seed.kind !== "folder" || !options.baseUrl || stored.some((source) => source.seed === seed.seed)) continue;
    const old = others.find(
      (source) =>
        isSameName(source.name, options.name ?? seed.name) && addressOf(storedOptions(source)) === addressOf(options),
    );
    if (old) builds.set(old, build);
  }
  return builds;
}

/** Sources share a name only if they are given it together, as a list of feeds may be. */
function checkNames(given: readonly Given[], stored: readonly Source[], others: readonly Source[]): void {
  const outside = new Set(others.map(({ id }) => id));
  for (const name of new Set(given.flatMap(({ options }) => options.name ?? []))) {
    const holders = stored.filter((source) => isSameName(source.name, name) && !source.isUnlisted);
    if (holders.length > 0 && holders.every(({ id }) => outside.has(id)))
      refuseUsage(
        `the source ${holders[0].seed} is already called "${name}"; choose another name, or "itsy remove" that source first`,
      );
  }
}

function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** A source that has left the file, and is named again, keeps the file's options as its own. */
async function adopt(backend: Backend, source: Source): Promise<void> {
  const { sources } = backend.store;
  const { configured: _, configId: __, ...remembered } = rememberedBy(source);
  await sources.save({ ...source, options: { ...remembered, flags: storedOptions(source) } });
  await backend.indexer.publishWithLinks(await sources.setUnlisted(source.id, false));
}

// Keeps a database's sources in agreement with the configuration file that lists them.

/** What tells one configuration file from another. The machines of a cluster may each have their own at one path. */
export function configIdOf({ shareCrawl }: Backend, { absolutePath }: Config): string {
  return shareCrawl ? `${hostname()}:${absolutePath}` : absolutePath;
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
    await backend.indexer.publishWithLinks(await sources.setUnlisted(source.id, !source.isUnlisted));
  return left;
}

export async function describeUnlisted({ store }: Backend, { id, name }: Source): Promise<string> {
  const { held } = await store.crawl.counts(id);
  return `${name} is no longer in the configuration file, so it is hidden and not crawled. List it again to bring its ${counted(held, "page")} back, or delete them with "itsy remove".`;
}

/** A source that is removed while the file lists it must not return with the next crawl of all sources. */
export async function noteRemoval(backend: Backend, config: Config, seed: string): Promise<void> {
  if (listedSeeds(config)?.has(seed))
    await backend.store.sources.setRemoved({ seedHash: contentHash(seed), config: configIdOf(backend, config) }, true);
}

/** The file's seeds that stay removed. A removal ends once the seed is `named` again, or has left the file. */
async function removedSeeds(backend: Backend, config: Config, named: readonly string[]): Promise<string[]> {
  const { sources } = backend.store;
  const byHash = new Map([...(listedSeeds(config) ?? [])].map((seed) => [contentHash(seed), seed]));
  const removed: string[] = [];
  for (const removal of await sources.removals()) {
    const seed = byHash.get(removal.seedHash);
    if (seed === undefined ? removal.config === configIdOf(backend, config) : named.includes(seed))
      await sources.setRemoved(removal, false);
    else if (seed !== undefined) removed.push(seed);
  }
  return removed;
}
