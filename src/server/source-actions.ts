// What the owner does to a source that is there, from the pages and the API alike.
import { ItsyError, refuseUsage } from "../base/errors.ts";
import { checkSelectors } from "../ingest/selection.ts";
import { checkNameIsFree, type OptionChanges } from "../ingest/source-edits.ts";
import { hasChangesToAccept } from "../reports/held-back.ts";
import { type Obstacles, obstaclesTo, type Remedy } from "../reports/remedy.ts";
import type { Why } from "../reports/why.ts";
import { findSource } from "../sources/lookup.ts";
import { parseSeed } from "../sources/seeds.ts";
import type { Source } from "../storage/sources.ts";
import type { Context } from "./context.ts";
import type { CrawlOrder } from "./jobs/tasks.ts";
import { addSource, refresh } from "./owner.ts";
import {
  allowedChanges,
  type OptionName,
  type OptionSetting,
  type OptionSettings,
  optionSettings,
} from "./source-options.ts";

/** A change to any other option changes which pages there are, or their text. */
const NEED_NO_CRAWL: readonly string[] = [
  "name",
  "readers",
  "refresh",
  "maxAge",
  "delay",
  "perHost",
  "timeout",
  "retries",
];

export interface SourceSettings extends Pick<Source, "name" | "seed" | "kind"> {
  options: OptionSettings;
}

export interface Diagnosis extends Obstacles {
  causes: (Obstacles["causes"][number] & { setBy?: OptionSetting["setBy"] })[];
}

export async function storedSources({ engine }: Context): Promise<Source[]> {
  return (await engine.reader.overview()).sources;
}

export async function sourceSettingsOf(context: Context, typed: string): Promise<SourceSettings> {
  const source = findSource(await storedSources(context), typed);
  const { name, seed, kind } = source;
  return { name, seed, kind, options: (await optionSettings(context))(source) };
}

/** Returns whether a crawl was queued to apply the changes. */
export async function editSource(context: Context, typed: string, wanted: OptionChanges): Promise<boolean> {
  const { seed, options } = await sourceSettingsOf(context, typed);
  const changes = allowedChanges(options, wanted);
  const names = Object.keys(changes);
  if (names.length === 0) return false;
  await checkSelectors([{ content: changes.content ?? undefined, ignore: changes.ignore ?? undefined }]);
  if (changes.name) checkNameIsFree(await storedSources(context), seed, changes.name);
  // The order that added the source may be unfinished, and still has the options that it was added with.
  const withoutOldValues = (order: CrawlOrder): CrawlOrder => {
    if (!order.sources.some((source) => parseSeed(source).seed === seed)) return order;
    const flags = Object.entries(order.flags).filter(([name]) => name !== "reset" && !names.includes(name));
    return { ...order, flags: Object.fromEntries(flags) };
  };
  await context.crawls.interrupt(() => context.jobs.run("edit", { seed, changes }), withoutOldValues);
  const needsCrawl = names.some((name) => !NEED_NO_CRAWL.includes(name));
  if (needsCrawl) await refresh(context, seed);
  return needsCrawl;
}

/** A running crawl gives way, and then goes on with its other sources. */
export async function removeSource(context: Context, typed: string): Promise<{ name: string; removed: number }> {
  const { crawls, jobs, refresher } = context;
  const sources = await storedSources(context);
  const { seed } = findSource(sources, typed);
  const crawlable = sources.filter(({ kind }) => kind !== "program").map((source) => source.seed);
  const withoutSource = (order: CrawlOrder): CrawlOrder => {
    const isForAll = order.sources.length === 0 && !order.flags.seeds?.length;
    // With `except`, an order that names no source crawls nothing.
    if (isForAll && (order.flags.due ?? crawlable).some((other) => other !== seed)) return order;
    return { ...order, flags: { ...order.flags, except: [...(order.flags.except ?? []), seed] } };
  };
  refresher.noteRemoval(seed);
  return crawls.interrupt(() => jobs.run("remove", seed), withoutSource);
}

export async function heldBackSeeds({ engine }: Context): Promise<string[]> {
  const { store } = await engine.database.openExisting();
  const ids = await store.heldBack.sources();
  return (await store.sources.list()).filter(({ id }) => ids.includes(id)).map(({ seed }) => seed);
}

/** Crawls the source again, and lets through what was held back. `version` names the refresh that was reviewed. */
export async function acceptHeldBack(context: Context, typed: string, version?: string): Promise<void> {
  const { id, seed } = findSource(await storedSources(context), typed);
  const held = await context.jobs.run("heldBack", seed);
  if (version !== undefined && version !== held.version)
    throw new ItsyError("busy", "a later refresh would do something else; review that one");
  if (!hasChangesToAccept(held))
    refuseUsage("its pages are behind a login or a notice, and there is nothing to accept; mend that, and refresh it");
  await context.jobs.run("acceptHeldBack", id);
  await refresh(context, seed);
}

export async function diagnose(context: Context, why: Why): Promise<Diagnosis> {
  const [{ store }, settingsOf] = [await context.engine.database.openExisting(), await optionSettings(context)];
  const mayEdit = (source: Source, name: OptionName): boolean => settingsOf(source)[name]?.isEditable === true;
  const obstacles = await obstaclesTo(store, why, mayEdit);
  const source = (await store.sources.list()).find(({ seed }) => seed === obstacles.source?.seed);
  const settings = source ? settingsOf(source) : {};
  const causes = obstacles.causes.map((cause) => ({ ...cause, setBy: cause.option && settings[cause.option]?.setBy }));
  return { ...obstacles, causes };
}

/** Takes the step that `diagnose` offers for a URL, and returns it. */
export async function bringIn(context: Context, typed: string): Promise<Remedy> {
  const { jobs } = context;
  const why = await jobs.run("why", typed);
  const { source, remedy } = await diagnose(context, why);
  if (remedy === null) refuseUsage(`nothing here can bring that page in: ${why.detail}`);
  if (remedy.action === "review") refuseUsage("the refresh that found it is held back; review and accept that");
  if (remedy.action === "add") addSource(context, { seed: why.url, ...remedy.options });
  else if (remedy.action === "unblock") {
    await jobs.run("liftBlocks", remedy.patterns);
    // A page that was blocked before it was fetched is not stored.
    if (source && (await jobs.run("why", why.url)).state !== "indexed") await refresh(context, source.seed);
  } else if (source && remedy.action === "edit") await editSource(context, source.seed, remedy.options);
  else if (source) await refresh(context, source.seed);
  return remedy;
}
