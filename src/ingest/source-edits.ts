// Changes to the options that a source remembers, without a crawl.

import { refuseUsage } from "../base/errors.ts";
import type { SourceOptions } from "../config/option-types.ts";
import { rememberedBy } from "../sources/remembered-options.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";

/** Null clears an option, and one that is left out stays as it is. */
export type OptionChanges = { [Name in keyof SourceOptions]?: SourceOptions[Name] | null };

export function checkNameIsFree(sources: readonly Source[], seed: string, name: string): void {
  if (sources.some((other) => other.seed !== seed && other.name.toLowerCase() === name.toLowerCase()))
    refuseUsage(`another source is already called "${name}"; choose another name`);
}

/** It takes the crawl lock, as a crawl ends by saving the options that it began with. */
export function editSource(store: Store, seed: string, changes: OptionChanges): Promise<void> {
  return store.locked(async () => {
    const sources = await store.sources.list();
    const source = sources.find((one) => one.seed === seed) ?? refuseUsage("that source has been removed");
    const remembered = rememberedBy(source);
    const flags = Object.entries({ ...remembered.flags, ...changes }).filter(([, value]) => value !== null);
    const name = changes.name === undefined ? source.name : (changes.name ?? defaultNameOf(source));
    if (name !== source.name) checkNameIsFree(sources, seed, name);
    await store.sources.save({ ...source, name, options: { ...remembered, flags: Object.fromEntries(flags) } });
  });
}

function defaultNameOf(source: Source): string {
  return rememberedBy(source).defaultName ?? parseSeed(source.seed).name;
}
