import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { nearest } from "../base/edit-distance.ts";
import { ItsyError } from "../base/errors.ts";
import { checkOptions, DEFAULT_CONCURRENCY, RUN_RULES, SOURCE_RULES, type SourceOptions } from "../crawl/options.ts";
import { type BadOutline, readSeedList } from "../sources/seed-list.ts";
import { checkSeed, parseSeed, type Seed } from "../sources/seeds.ts";
import type { Config } from "./config.ts";
import type { CrawlOptions } from "./crawl-types.ts";
import { checkSelectors, configuredSources } from "./selection.ts";

export interface CrawlRequest
  extends Pick<CrawlOptions, "signal" | "onProgress" | "onNotice" | "onChange" | "onCrawled"> {
  named: Seed[];
  /** Whether every source that was named is to be passed over. That must not turn into a crawl of all sources. */
  isVoid: boolean;
  badOutlines: BadOutline[];
  configured: ReturnType<typeof configuredSources>;
  config: Config | undefined;
  configId?: string;
  /** Seeds with the passwords that they were once given with. */
  logins: Seed[];
  flags: SourceOptions;
  concurrency: number;
  force: boolean;
  reset: boolean;
  watch: boolean;
  downloads: boolean;
}

const KNOWN_OPTIONS = [
  ...Object.keys(SOURCE_RULES),
  ...Object.keys(RUN_RULES),
  "seeds",
  "logins",
  "except",
  "signal",
  "onProgress",
  "onNotice",
  "onCrawled",
  "onChange",
];

/** Checks all that a caller has given, before the database is touched. `known` has the seeds of its sources. */
export async function toCrawlRequest(
  sources: readonly string[],
  options: CrawlOptions,
  config: Config | undefined,
  known: readonly string[] = [],
): Promise<CrawlRequest> {
  const unknown = Object.keys(options).find((name) => !KNOWN_OPTIONS.includes(name));
  if (unknown)
    throw new ItsyError(
      "usage",
      `crawl has no option "${unknown}"; did you mean "${nearest(unknown, KNOWN_OPTIONS)}"?`,
    );
  const flags = checkOptions<SourceOptions>(options, SOURCE_RULES);
  if (flags.cookies) flags.cookies = resolve(flags.cookies);
  const {
    concurrency = config?.concurrency ?? DEFAULT_CONCURRENCY,
    force = false,
    reset = false,
    watch = false,
    downloads = false,
  } = checkOptions<CrawlOptions>(options, RUN_RULES);
  const listed = (await Promise.all([options.seeds ?? []].flat().map((list) => readSeedList(list, known)))).flat();
  const except = new Set(options.except);
  const mayBeMissing = [...known, ...except];
  const typed = [sources].flat().map((source) => checkSeed(parseSeed(String(source)), String(source), mayBeMissing));
  const named = [...typed, ...listed.filter((item) => "seed" in item)].filter(({ seed }) => !except.has(seed));
  const badOutlines = listed.filter((item) => "error" in item);
  if (named.length === 0 && badOutlines.length > 0)
    throw new ItsyError("input", `${badOutlines[0].name}: ${badOutlines[0].error}`);
  if (except.size === 0) checkFit(named, flags, watch);
  const configured = config ? configuredSources(config) : [];
  await checkSelectors([flags, ...configured.map((source) => source.options)]);
  const { signal, onProgress, onNotice, onCrawled, onChange } = options;
  const listeners = { onProgress, onNotice, onCrawled, onChange };
  const logins = (options.logins ?? []).map((login) => parseSeed(login));
  const run = { concurrency, force, reset, watch, downloads, signal };
  const isVoid = named.length === 0 && except.size > 0;
  return { named, isVoid, badOutlines, configured, config, logins, flags, ...run, ...listeners };
}

function checkFit(named: readonly Seed[], { baseUrl }: SourceOptions, watch: boolean): void {
  const isFile = named.length === 1 && named[0].kind !== "web" && named[0].kind !== "folder";
  if (isFile && !existsSync(named[0].seed))
    throw new ItsyError("not-found", `there is no file ${named[0].seed}; check the path`);
  const folders = named.filter(({ kind }) => kind === "folder").length;
  if (baseUrl !== undefined && folders === 0)
    throw new ItsyError("usage", "--base-url is the address of a folder; name that folder with it");
  if (watch && named.length > 0 && folders === 0) throw new ItsyError("usage", NOTHING_TO_WATCH);
}

export const NOTHING_TO_WATCH = "--watch follows folders, and none is among the sources; name one";
