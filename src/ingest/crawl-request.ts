import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { didYouMean } from "../base/edit-distance.ts";
import { ItsyError, refuseUsage } from "../base/errors.ts";
import { DEFAULT_CONCURRENCY } from "../config/defaults.ts";
import type { Config, EmbedOptions, RunOptions, SourceOptions } from "../config/option-types.ts";
import { checkOptions, EMBED_OPTIONS, RUN_OPTIONS, SOURCE_OPTIONS } from "../config/options.ts";
import type { BadOutline } from "../sources/seed-list.ts";
import { checkSeed, parseSeed, type Seed } from "../sources/seeds.ts";
import type { Source } from "../storage/sources.ts";
import type { CrawlProgress, CrawlSummary, WatchedChanges } from "./progress.ts";
import { checkSelectors, configuredSources, type SourceChoice } from "./selection.ts";

export interface CrawlOptions extends SourceOptions, RunOptions, EmbedOptions {
  /** @internal Crawls nothing, and only embeds the pages that are there. */
  embedsOnly?: boolean;
  /** @internal URLs with a password, for the sources that were given so before. */
  logins?: string[];
  /** @internal Seeds to pass over, among the sources and in the lists. */
  except?: string[];
  /** @internal The seeds whose scheduled time has come. With no source named, only these are crawled. */
  due?: string[];
  /** @internal A server resumes its own crawls after a restart, and posts their alerts itself. */
  byServer?: boolean;
  /** Stops the crawl, which then rejects with the signal's reason. What was fetched is searchable, and the same call resumes. */
  signal?: AbortSignal;
  onProgress?: (progress: CrawlProgress) => void;
  /** Is told what a person would want to know, such as a source's scope, or why it has so few pages. */
  onNotice?: (message: string) => void;
  /** With `watch`: is given the crawl's summary, before the watching starts. */
  onCrawled?: (summary: CrawlSummary) => void;
  /** With `watch`: is told of changes once they are searchable. */
  onChange?: (changes: WatchedChanges) => void;
}

/** A crawl's arguments, checked. */
export interface CrawlRequest
  extends Omit<CrawlOptions, keyof SourceOptions | keyof EmbedOptions | "logins">,
    SourceChoice {
  named: Seed[];
  badOutlines: BadOutline[];
  config: Config | undefined;
  flags: SourceOptions;
  embedding: EmbedOptions;
  concurrency: number;
  force: boolean;
  signal: AbortSignal;
}

export const NOTHING_TO_WATCH = "--watch follows folders, and none is among the sources; name one";
const OTHER_OPTIONS = [
  "logins",
  "except",
  "due",
  "byServer",
  "embedsOnly",
  "signal",
  "onProgress",
  "onNotice",
  "onCrawled",
  "onChange",
];

/** Checks all that a caller has given, before the database is touched. */
export async function toCrawlRequest(
  sources: readonly string[],
  options: CrawlOptions & { signal: AbortSignal },
  config: Config | undefined,
  stored: readonly Source[],
): Promise<CrawlRequest> {
  const names = [...Object.keys({ ...SOURCE_OPTIONS, ...RUN_OPTIONS, ...EMBED_OPTIONS }), ...OTHER_OPTIONS];
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) refuseUsage(`crawl has no option "${unknown}"${didYouMean(unknown, names)}`);
  const flags = checkOptions(options, SOURCE_OPTIONS);
  if (flags.cookies) flags.cookies = resolve(flags.cookies);
  const run = {
    concurrency: config?.concurrency ?? DEFAULT_CONCURRENCY,
    force: false,
    ...checkOptions(options, RUN_OPTIONS),
  };
  const known = stored.map(({ seed }) => seed);
  const readList = async (list: string) => (await import("../sources/seed-list.ts")).readSeedList(list, known);
  const listed = (await Promise.all((run.seeds ?? []).map(readList))).flat();
  const except = new Set(options.except);
  const mayBeMissing = [...known, ...except];
  const typed = [sources].flat().map((source) => checkSeed(parseSeed(String(source)), String(source), mayBeMissing));
  const named = [...typed, ...listed.filter((item) => "seed" in item)].filter(({ seed }) => !except.has(seed));
  const badOutlines = listed.filter((item) => "error" in item);
  if (named.length === 0 && badOutlines.length > 0)
    throw new ItsyError("input", `${badOutlines[0].name}: ${badOutlines[0].error}`);
  if (except.size === 0) checkFit(named, flags, run.watch);
  const configured = configuredSources(config);
  await checkSelectors([flags, ...configured.map((source) => source.options)]);
  const logins = (options.logins ?? []).map((login) => parseSeed(login));
  return {
    ...options,
    ...run,
    named,
    badOutlines,
    configured,
    config,
    logins,
    flags,
    embedding: checkOptions(options, EMBED_OPTIONS),
  };
}

function checkFit(named: readonly Seed[], { baseUrl, login, readers, refresh }: SourceOptions, watch = false): void {
  // A flag with no source holds for one run, and so would shut nothing.
  if (readers !== undefined && named.length === 0) refuseUsage("--readers is for a source; name that source with it");
  if (login !== undefined && named.length !== 1) refuseUsage("login is for one source; name that source with it");
  if (refresh !== undefined && named.length === 0)
    refuseUsage('--refresh is for a source; name that source with it, or give it to "itsy serve" for all');
  const isFile = named.length === 1 && named[0].kind !== "web" && named[0].kind !== "folder";
  if (isFile && !existsSync(named[0].seed))
    throw new ItsyError("not-found", `there is no file ${named[0].seed}; check the path`);
  const folders = named.filter(({ kind }) => kind === "folder").length;
  if (baseUrl !== undefined && folders === 0)
    refuseUsage("--base-url is the address of a folder; name that folder with it");
  if (watch && named.length > 0 && folders === 0) refuseUsage(NOTHING_TO_WATCH);
}
