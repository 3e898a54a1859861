import { compareText, entryOf } from "../base/collections.ts";
import { didYouMean } from "../base/edit-distance.ts";
import { ItsyError, refuseUsage } from "../base/errors.ts";
import { grouped } from "../base/format.ts";
import { signalsAmong } from "../indexing/graph/link-graph.ts";
import type { LinkSignals } from "../indexing/link-signals.ts";
import { namesSource } from "../search/query/conditions.ts";
import { hasCredentials, rememberedBy, storedOptions } from "../sources/remembered-options.ts";
import { CrawlScope } from "../sources/scope.ts";
import { tokensIn } from "../sources/web/web-sources.ts";
import type { StoredPage } from "../storage/pages.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import type { UrlTest } from "../url/glob.ts";
import { idTestOf, type PageFilter } from "./page-filter.ts";

/** They are indexed in memory, and each visitor downloads a few bytes for every one. */
const MAX_PAGES = 100_000;

/** The searchable pages that may be published, as in a static bundle. */
export interface PublicPages {
  /** In the order of their URLs. */
  pages: StoredPage[];
  /** A seed that is a path on this machine, or that has a token, is "". */
  sources: { name: string; seed: string }[];
  sourcesOf(id: number): string[];
  isBlocked: UrlTest;
  /** Of the links among these pages alone. */
  linkSignals(signal: AbortSignal): Promise<Map<number, LinkSignals>>;
  /** The sources that are private, and were not asked for. */
  leftOut: { name: string; reason: string }[];
  /** How many pages of public sources are left out, as their text was fetched with credentials. */
  loggedInCount: number;
  /** How many are left out by a rule of access. */
  restrictedCount: number;
}

/** Why a source's pages may not be public, or null. */
function privacyOf(source: Source): string | null {
  const options = storedOptions(source);
  if (source.kind === "folder") return options.baseUrl === undefined ? "it is a folder with no --base-url" : null;
  const isPrivate = hasCredentials(options) || rememberedBy(source).hadCredentials || tokensIn(source.seed).length > 0;
  return source.kind === "web" && isPrivate ? "it was crawled with credentials" : null;
}

interface Holder {
  source: Source;
  scope: CrawlScope;
  pages: ReadonlySet<number>;
}

async function holderOf(store: Store, source: Source): Promise<Holder> {
  const scope = new CrawlScope(source, storedOptions(source));
  return { source, scope, pages: new Set(await store.pages.heldBy(source.id)) };
}

/**
 * A page is stored once, as the narrowest source that covers it has fetched it. So its text may be what a private source
 * was shown, even if only a public one links to it.
 */
function mayBePrivate({ id, url }: StoredPage, holders: readonly Holder[], withheld: readonly Holder[]): boolean {
  return withheld.some(({ source, scope, pages }) => {
    const isNarrower = (other: Holder): boolean => other.scope.covers(url) && other.scope.narrowness > scope.narrowness;
    return (pages.has(id) || scope.covers(url)) && !(source.kind === "web" && holders.some(isNarrower));
  });
}

/** Those of the sources with these `names`, or else of all sources that are not private. */
export async function readPublicPages(
  store: Store,
  filter: PageFilter,
  names: readonly string[],
): Promise<PublicPages> {
  const [all, grant] = [await store.sources.list(), await filter.grant()];
  const [known, isShown] = [await filter.sourcesAmong(all, grant), idTestOf(grant)];
  const listed = all.filter(({ isUnlisted }) => !isUnlisted);
  const named = names.map((name) => listed.find((source) => namesSource(name, source)) ?? refuseUnknown(name, listed));
  const withheld = all.filter((source) => privacyOf(source) !== null && !named.includes(source));
  const chosen = listed.filter((source) => (named.length > 0 ? named.includes(source) : !withheld.includes(source)));

  const holders = new Map<number, Holder[]>();
  for (const source of chosen) {
    const holder = await holderOf(store, source);
    for (const id of holder.pages) entryOf(holders, id, () => []).push(holder);
  }
  const privateHolders = await Promise.all(withheld.map((source) => holderOf(store, source)));
  // Such a page keeps its text when a public source fails to fetch it, and when its own source is removed.
  const loggedIn = new Set(await store.pages.fetchedWithCredentials());
  let [loggedInCount, restrictedCount] = [0, 0];
  const isPublic = (page: StoredPage): boolean => {
    const own = holders.get(page.id);
    if (!own || mayBePrivate(page, own, privateHolders)) return false;
    if (!isShown(page.id)) {
      restrictedCount++;
      return false;
    }
    const isLeftOut = loggedIn.has(page.id) && own.every(({ source }) => privacyOf(source) === null);
    loggedInCount += Number(isLeftOut);
    return !isLeftOut;
  };

  const pages: StoredPage[] = [];
  for await (const batch of store.pages.all()) {
    pages.push(...batch.filter(isPublic));
    if (pages.length > MAX_PAGES)
      throw new ItsyError(
        "input",
        `a bundle holds at most ${grouped(MAX_PAGES)} pages; leave some out, or run a server`,
      );
  }
  const leftOut = withheld
    .filter((source) => !source.isUnlisted && named.length === 0)
    .map((source) => ({ name: source.name, reason: privacyOf(source) ?? "" }));
  if (pages.length === 0) throw nothingToPublish(leftOut, restrictedCount);
  const isPublicSeed = (source: Source): boolean => source.kind === "web" && tokensIn(source.seed).length === 0;
  return {
    pages: pages.sort((a, b) => compareText(a.url, b.url)),
    sources: chosen
      .filter((source) => known.includes(source))
      .map((source) => ({ name: source.name, seed: isPublicSeed(source) ? source.seed : "" })),
    sourcesOf: (id) => [...new Set(holders.get(id)?.map(({ source }) => source.name))].sort(),
    isBlocked: await store.blocks.urlTest(),
    linkSignals: (signal) => signalsAmong(store.analysis, new Set(pages.map(({ id }) => id)), signal),
    leftOut,
    loggedInCount,
    restrictedCount,
  };
}

function refuseUnknown(name: string, sources: readonly Source[]): never {
  const known = sources.map((source) => source.name);
  refuseUsage(`there is no source "${name}"${didYouMean(name, known)}`);
}

function nothingToPublish([first]: PublicPages["leftOut"], restrictedCount: number): ItsyError {
  if (restrictedCount > 0)
    return new ItsyError("input", 'every page is restricted; "itsy export static --as" says whose pages to publish');
  const cause = first
    ? `a bundle is public, and ${first.name} is left out because ${first.reason}; publish it with --source "${first.name}"`
    : 'there is no page to publish; "itsy status" says what each source holds';
  return new ItsyError("input", cause);
}
