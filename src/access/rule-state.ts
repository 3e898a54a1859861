// All the rules of a database at one moment, from its sources, its records and the configuration file.
import { withVariables } from "../config/config-file.ts";
import type { Config } from "../config/option-types.ts";
import type { Backend } from "../ingest/backend.ts";
import { configIdOf } from "../ingest/reconcile.ts";
import { restrictionsUnder } from "../ingest/restrictions.ts";
import { rememberedBy } from "../sources/remembered-options.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { Source } from "../storage/sources.ts";
import type { ConfiguredRules } from "./config-follower.ts";
import type { PolicyRules } from "./policy.ts";

export interface RuleState extends PolicyRules {
  /** It differs once a page that was there may have other rules. */
  key: string;
  hasRules: boolean;
  hasFolders: boolean;
  editions: { current: number; analysed: number };
}

export async function readRuleState(backend: Backend, configured: ConfiguredRules | undefined): Promise<RuleState> {
  const { store } = backend;
  const { config, inDoubt } = configured ?? {};
  const records = await store.access.recordReaders();
  const restrictions = [...(await restrictionsUnder(store, config)), ...(inDoubt?.restrictions ?? [])];
  const [inFile, doubted] = [config?.sources, inDoubt?.sources].map((listed) => readersBySeed(listed, config?.folder));
  const configId = config && configIdOf(backend, config);
  const readersOf = (source: Source): string[][] => {
    const remembered = rememberedBy(source);
    // Only the file that gave a source its readers can take them away.
    const isLifted = inFile.has(source.seed) && remembered.configId === configId;
    const ofFile = inFile.get(source.seed) ?? (isLifted ? undefined : remembered.configured?.readers);
    const lists = [ofFile, remembered.flags?.readers, doubted.get(source.seed)].filter((list) => list !== undefined);
    return [...new Map(lists.map((list) => [list.join(), list])).values()];
  };
  const sources = (await store.sources.list()).map((source) => ({ source, readers: readersOf(source) }));
  return {
    restrictions,
    sources,
    key: JSON.stringify([restrictions, sources, records]),
    hasRules: restrictions.length > 0 || Boolean(records.exist) || sources.some(({ readers }) => readers.length > 0),
    editions: await store.analysis.editions(),
    hasFolders: sources.some(({ source }) => source.kind === "folder"),
  };
}

function readersBySeed(listed: Config["sources"] = [], folder = ""): Map<string, string[] | undefined> {
  const bySeed = new Map<string, string[] | undefined>();
  for (const { seed, options } of listed) {
    try {
      bySeed.set(parseSeed(withVariables(seed, new Set()), folder).seed, options.readers);
    } catch {
      // What is no seed has no pages.
    }
  }
  return bySeed;
}
