import { type GivenOptions, withDefaults } from "../config/defaults.ts";
import type { SourceOptions } from "../config/option-types.ts";
import type { Source } from "../storage/sources.ts";
import { withoutQuery } from "../url/parts.ts";
import type { ResolvedSource } from "./resolved-source.ts";
import { CrawlScope } from "./scope.ts";

/** What a source keeps between crawls. Of a header, `flags` and `configured` have only the name, and of a login the page. */
export type RememberedOptions = {
  flags?: SourceOptions;
  /** What the configuration file last said of it. It stands in for that file when a crawl is run without it. */
  configured?: SourceOptions;
  /** Which file that was. */
  configId?: string;
  isBareDomain?: boolean;
  defaultName?: string;
  /** The signature of the scope that its entries were last checked against. */
  boundary?: string;
  /** Whether any crawl of it was given a header, cookies or a login. Its pages may be private long after. */
  hadCredentials?: boolean;
};

export function rememberedBy(source: Pick<Source, "options"> | undefined): RememberedOptions {
  return source?.options ?? {};
}

/** The options that a source has when none are given. */
export function storedOptions(source: Source): SourceOptions {
  const { flags, configured } = rememberedBy(source);
  return withoutCommands({ ...configured, ...flags });
}

export function hasCredentials({ header = [], cookies, login }: SourceOptions): boolean {
  return header.length > 0 || cookies !== undefined || login !== undefined;
}

/** The limits by which a source loses pages. Flags that hold for one run narrow what that run takes, and remove nothing. */
export function lastingLimitsOf({ source, crawlScope, options }: ResolvedSource): {
  crawlScope: CrawlScope;
  maxPages: number;
  /** Whether this run has other limits. */
  differ: boolean;
} {
  const standing = storedOptions(source);
  const lasting = new CrawlScope(source, standing);
  const { maxPages, maxBytes } = withDefaults(standing);
  return {
    crawlScope: lasting,
    maxPages: Math.max(maxPages, options.maxPages),
    differ: lasting.signature !== crawlScope.signature || maxBytes !== options.maxBytes,
  };
}

/** Keeps only the extensions of `convert`. A database may be someone else's, so no command is put in one or taken from one. */
export function withoutCommands({ convertFolder: _, ...options }: GivenOptions): SourceOptions {
  const types = Object.keys(options.convert ?? {});
  return { ...options, ...(options.convert && { convert: Object.fromEntries(types.map((type) => [type, ""])) }) };
}

export function withoutSecrets(options: GivenOptions): SourceOptions {
  const { header, login } = options;
  return {
    ...withoutCommands(options),
    ...(header && { header: header.map((line) => line.split(":", 1)[0].trim()) }),
    ...(login && { login: { url: withoutQuery(login.url), fields: {} } }),
  };
}
