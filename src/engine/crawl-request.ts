import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { nearest } from "../base/edit-distance.ts";
import { ItsyError } from "../base/errors.ts";
import { checkOptions, DEFAULT_CONCURRENCY, RUN_RULES, SOURCE_RULES, type SourceOptions } from "../crawl/options.ts";
import { readSeedList } from "../sources/seed-list.ts";
import { parseSeed, type Seed } from "../sources/seeds.ts";
import type { Config } from "./config.ts";
import type { CrawlOptions } from "./crawl-types.ts";
import { checkSelectors, configuredSources } from "./selection.ts";

export interface CrawlRequest extends Pick<CrawlOptions, "signal" | "onProgress" | "onNotice"> {
  named: Seed[];
  configured: ReturnType<typeof configuredSources>;
  flags: SourceOptions;
  concurrency: number;
  force: boolean;
  reset: boolean;
}

const KNOWN_OPTIONS = [
  ...Object.keys(SOURCE_RULES),
  ...Object.keys(RUN_RULES),
  "seeds",
  "signal",
  "onProgress",
  "onNotice",
];

/** Checks all that a caller has given, before the database is touched. */
export async function toCrawlRequest(
  sources: readonly string[],
  options: CrawlOptions,
  config: Config | undefined,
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
  } = checkOptions<CrawlOptions>(options, RUN_RULES);
  const listed = await Promise.all([options.seeds ?? []].flat().map(readSeedList));
  const named = [...[sources].flat().map((source) => parseSeed(String(source))), ...listed.flat()];
  const missing = named.length === 1 && named[0].kind === "records" && !existsSync(named[0].seed);
  if (missing) throw new ItsyError("not-found", `there is no file ${named[0].seed}; check the path`);
  const configured = config ? configuredSources(config) : [];
  await checkSelectors([flags, ...configured.map((source) => source.options)]);
  const { signal, onProgress, onNotice } = options;
  return { named, configured, flags, concurrency, force, reset, signal, onProgress, onNotice };
}
