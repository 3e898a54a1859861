import { Boundary } from "../crawl/boundary.ts";
import { type SourceOptions, withDefaults } from "../crawl/options.ts";
import type { Profile } from "../crawl/profile.ts";
import type { Source } from "../store/sources.ts";

/** What a source keeps between crawls. Of a header, `flags` and `configured` have only the name. */
export type Remembered = {
  flags?: SourceOptions;
  /** What the configuration file last said of it. It stands in for that file when a crawl is run without it. */
  configured?: SourceOptions;
  /** Which file that was. */
  configId?: string;
  isBareDomain?: boolean;
  defaultName?: string;
  /** The signature of the boundary that its entries were last held against. */
  boundary?: string;
};

export function rememberedBy(source: Pick<Source, "options"> | undefined): Remembered {
  return source?.options ?? {};
}

/** The options that a source has when none are given. */
export function standingOptions(source: Source): SourceOptions {
  const { flags, configured } = rememberedBy(source);
  return { ...configured, ...flags };
}

/** The limits by which a source loses pages. Flags that hold for one run narrow what that run takes, and remove nothing. */
export function lastingLimitsOf({ source, boundary, options }: Profile): {
  boundary: Boundary;
  maxPages: number;
  /** Whether this run has other limits. */
  differ: boolean;
} {
  const standing = standingOptions(source);
  const lasting = new Boundary(source, standing);
  const { maxPages, maxBytes } = withDefaults(standing);
  return {
    boundary: lasting,
    maxPages: Math.max(maxPages, options.maxPages),
    differ: lasting.signature !== boundary.signature || maxBytes !== options.maxBytes,
  };
}

export function withoutSecrets(options: SourceOptions): SourceOptions {
  return options.header
    ? { ...options, header: options.header.map((header) => header.split(":", 1)[0].trim()) }
    : options;
}
