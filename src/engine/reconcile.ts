// Before a crawl chooses its sources: the stored ones are brought into agreement with those that it was given.
import { ItsyError } from "../base/errors.ts";
import type { SourceOptions } from "../crawl/options.ts";
import type { Seed } from "../sources/seeds.ts";
import type { Source } from "../store/sources.ts";
import type { Backend } from "./backend.ts";
import { configIdOf, describeUnlisted, hideUnlisted, removedSeeds } from "./config-sources.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import { publishWithLinks } from "./publish.ts";
import { rememberedBy, standingOptions } from "./remembered.ts";

interface Given {
  seed: Seed;
  options: SourceOptions;
}

/** Returns the request without the configured sources that were removed. */
export async function reconcileSources<Request extends CrawlRequest>(
  backend: Backend,
  request: Request,
): Promise<Request> {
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
        isSameName(source.name, options.name ?? seed.name) && addressOf(standingOptions(source)) === addressOf(options),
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
      throw new ItsyError(
        "usage",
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
  await sources.save({ ...source, options: { ...remembered, flags: standingOptions(source) } });
  await publishWithLinks(backend, await sources.setUnlisted(source.id, false));
}
