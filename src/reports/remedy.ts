// Which rules keep a URL out of the index, and the one step that would bring it in.

import { withDefaults } from "../config/defaults.ts";
import type { SourceOptions } from "../config/option-types.ts";
import type { OptionChanges } from "../ingest/source-edits.ts";
import { storedOptions } from "../sources/remembered-options.ts";
import { CrawlScope, UNLINKED_DEPTH } from "../sources/scope.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import { globTest } from "../url/glob.ts";
import { isWebUrl } from "../url/normalize.ts";
import type { Why } from "./why.ts";

export type Remedy =
  | { action: "unblock"; patterns: string[] }
  | { action: "edit"; options: OptionChanges }
  | { action: "refresh" | "review" }
  /** The page alone becomes a source, for the same readers as the source that came across it. */
  | { action: "add"; options: Pick<SourceOptions, "maxDepth" | "readers"> };

export interface Obstacles {
  /** The source that came closest to taking the page. */
  source: { name: string; seed: string } | null;
  /** Each names a rule, and the source's option that holds it. */
  causes: { option?: keyof SourceOptions; detail: string }[];
  remedy: Remedy | null;
}

/** These end with the next crawl that goes well. */
const PASSING = ["pending", "blocked", "removed"];
/** These judge a link, and do not hold for a seed. */
const OF_LINKS = ["trap", "nofollow"];
const OF_OPTIONS = ["out-of-scope", "excluded", "limit"];

export async function obstaclesTo(
  store: Store,
  { url, state, reason }: Why,
  mayEdit: (source: Source, option: keyof SourceOptions) => boolean,
): Promise<Obstacles> {
  const none = { source: null, causes: [], remedy: null };
  if (state === "indexed") return none;
  const nearest = await nearestSource(store, url);
  const source = nearest && { name: nearest.source.name, seed: nearest.source.seed };
  const patterns = await store.blocks.patternsHiding(url);
  if (patterns.length > 0) {
    const causes = patterns.map((pattern) => ({ detail: `the block of ${pattern} hides it` }));
    return { source, causes, remedy: { action: "unblock", patterns } };
  }

  const readers = nearest && storedOptions(nearest.source).readers;
  const alone: Remedy = { action: "add", options: { maxDepth: 0, ...(readers && { readers }) } };
  // Adding a seed again would change the options of its source.
  const add = nearest?.source.seed === url ? ({ action: "refresh" } as const) : isWebUrl(url) ? alone : null;
  if (nearest === null) return { ...none, remedy: state === "unknown" ? add : null };
  const found = { ...none, source };
  if (nearest.source.isUnlisted || nearest.source.kind === "program") return found;
  if (nearest.source.kind === "web" && (state === "unknown" || OF_OPTIONS.includes(reason ?? ""))) {
    const { causes, options } = optionsAgainst(url, nearest.source, nearest.depth, reason);
    const names = Object.keys(options ?? {}) as (keyof SourceOptions)[];
    // Other options do not help a page that no link leads to.
    if (state === "unknown" || options === null || !names.every((name) => mayEdit(nearest.source, name)))
      return { source, causes, remedy: add };
    // With no cause left, the options have changed since the last crawl.
    return { source, causes, remedy: names.length > 0 ? { action: "edit", options } : { action: "refresh" } };
  }
  if (reason === "taken-back") {
    const isHeldBack = (await store.heldBack.sources()).includes(nearest.source.id);
    return { ...found, remedy: { action: isHeldBack ? "review" : "refresh" } };
  }
  if (OF_LINKS.includes(reason ?? "")) return { ...found, remedy: add };
  const mayPass = state === "queued" || state === "failed" || PASSING.includes(reason ?? "");
  return { ...found, remedy: mayPass ? { action: "refresh" } : null };
}

/** Of the sources that have met the URL, or else of those whose scope it lies in, the one with the narrowest scope. */
async function nearestSource(store: Store, url: string): Promise<{ source: Source; depth: number } | null> {
  const depths = await store.reports.depthsOf(url);
  const sources = await store.sources.list();
  const own = sources.find(({ seed }) => seed === url);
  if (own) return { source: own, depth: 0 };
  const candidates = sources.flatMap((source) => {
    const { isListedOnly, inScope, narrowness } = new CrawlScope(source, storedOptions(source));
    const isInside = !isListedOnly && inScope(url);
    const isCandidate = depths.size > 0 ? depths.has(source.id) : isInside;
    return isCandidate ? { source, depth: depths.get(source.id) ?? 0, isInside, narrowness } : [];
  });
  return candidates.sort((a, b) => Number(b.isInside) - Number(a.isInside) || b.narrowness - a.narrowness)[0] ?? null;
}

/** `options` lifts all of the causes. It is null if no change short of crawling the whole web would. */
function optionsAgainst(
  url: string,
  source: Source,
  depth: number,
  reason: string | null,
): { causes: Obstacles["causes"]; options: OptionChanges | null } {
  const given = storedOptions(source);
  const { include, exclude, maxDepth, maxPages } = withDefaults(given);
  const [causes, options]: [Obstacles["causes"], OptionChanges] = [[], {}];
  const current = new CrawlScope(source, given);
  if (!current.inScope(url)) {
    causes.push({ option: "scope", detail: `it lies outside the scope, which is ${current.description}` });
    options.scope = (["host", "domain"] as const).find((scope) => new CrawlScope(source, { scope }).inScope(url));
    if (options.scope === undefined) return { causes, options: null };
  }
  const matching = exclude.filter((glob) => globTest([glob])(url));
  if (matching.length > 0) {
    causes.push({ option: "exclude", detail: `it is left out by ${matching.join(" and ")}` });
    options.exclude = matching.length < exclude.length ? exclude.filter((glob) => !matching.includes(glob)) : null;
  }
  if (include.length > 0 && !globTest(include)(url)) {
    causes.push({ option: "include", detail: `only ${include.join(" and ")} is taken` });
    options.include = [...include, url];
  }
  if (depth > maxDepth) {
    const distance = depth >= UNLINKED_DEPTH ? "only a sitemap leads to it" : `its depth is ${depth}`;
    causes.push({ option: "maxDepth", detail: `${distance}, and the limit is a depth of ${maxDepth}` });
    options.maxDepth = depth >= UNLINKED_DEPTH ? null : depth;
  } else if (reason === "limit" && Number.isFinite(maxPages)) {
    causes.push({ option: "maxPages", detail: `the source is full, with its limit of ${maxPages} pages` });
    options.maxPages = 2 * maxPages;
  }
  return { causes, options };
}
