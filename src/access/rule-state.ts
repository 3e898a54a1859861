// All the rules of a database at one moment, from its sources, its records and the configuration file.
import type { Backend } from "../ingest/backend.ts";
import { configuredReaders, readersBySeed, restrictionsUnder } from "../ingest/remembered-rules.ts";
import { UNCRAWLED } from "../ingest/selection.ts";
import { rememberedBy, storedOptions } from "../sources/remembered-options.ts";
import type { Source } from "../storage/sources.ts";
import type { ConfiguredRules } from "./config-follower.ts";
import type { PolicyRules } from "./policy.ts";

export interface RuleState extends PolicyRules {
  /** It differs once a page that was there may have other rules. */
  key: string;
  hasRules: boolean;
  hasFolders: boolean;
  isCrawling: boolean;
  editions: { current: number; analysed: number };
}

export async function readRuleState(backend: Backend, { config, inDoubt }: ConfiguredRules): Promise<RuleState> {
  const { store } = backend;
  const { hasReaders, hasFolders, readersEdition } = await store.access.summary();
  const restrictions = [...(await restrictionsUnder(store, config)), ...inDoubt.restrictions];
  const listsReaders = [...(config?.sources ?? []), ...inDoubt.sources].some(({ options }) => options.readers);
  const hasRules = Boolean(hasReaders) || listsReaders || restrictions.length > 0;
  const state = { restrictions, hasRules, hasFolders: Boolean(hasFolders), editions: await store.analysis.editions() };
  // This is read for each search during a crawl, and a list of feeds is thousands of sources.
  if (!hasRules && !hasFolders) return { ...state, isCrawling: false, sources: [], key: "" };
  const [ofFile, doubted] = [configuredReaders(backend, config), readersBySeed(inDoubt.sources, inDoubt.folder)];
  const readersOf = (source: Source): string[][] => {
    const lists = [ofFile(source), rememberedBy(source).flags?.readers, doubted.get(source.seed)?.readers];
    return [...new Map(lists.filter((list) => list !== undefined).map((list) => [list.join(), list])).values()];
  };
  const stored = await store.sources.list();
  const seeds = new Set(stored.map(({ seed }) => seed));
  // A source that is listed and not crawled yet may lie within another, whose pages are there.
  const uncrawled = [...readersBySeed(config?.sources ?? [], config?.folder ?? "").values()]
    .filter(({ seed, readers }) => readers && !seeds.has(seed))
    .map(({ kind, seed, name }, i): Source => ({ id: -1 - i, kind, seed, name, options: {}, ...UNCRAWLED }));
  const sources = [...stored, ...uncrawled].map((source) => ({ source, readers: readersOf(source) }));
  // The crawl of a restricted source may take hold of pages and change none, so its end counts as a change of rules.
  const keys = sources.map(({ source, readers }) => [
    source.id,
    source.name,
    source.seed,
    source.root,
    storedOptions(source),
    readers,
    readers.length > 0 && source.finishedAt,
  ]);
  const isCrawling = stored.some(({ startedAt, finishedAt }) => startedAt !== null && finishedAt === null);
  return {
    ...state,
    isCrawling,
    sources,
    key: JSON.stringify([restrictions, keys, readersEdition, state.editions.analysed]),
  };
}
