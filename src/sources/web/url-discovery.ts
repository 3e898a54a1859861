import { GenerationalCache } from "../../base/generational-cache.ts";
import { ACTION, ASSET, INVISIBLE, LISTING, NOFOLLOW } from "../../document/link-flags.ts";
import { isOnlyAsset } from "../../document/links.ts";
import { hasScanName } from "../../formats/ocr/picture-scan.ts";
import type { Cause, CrawlEntry, DiscoveredUrl, QueuedUrl, UrlRole } from "../../storage/visits.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import { originOf, pathOf } from "../../url/parts.ts";
import { isActionUrl, looksBinary, namesFarFuture, trapReason } from "../../url/shape.ts";
import type { Budget } from "../budget.ts";
import { type FetchResult, newEntry } from "../fetch-result.ts";
import type { ResolvedSource } from "../resolved-source.ts";
import { pageLimit, UNLINKED_DEPTH } from "../scope.ts";
import { cashOf, PASSED_ON, SITEMAPS_CASH, totalWeightOf, withCredit } from "./cash.ts";
import type { WebSources } from "./web-sources.ts";

const MAX_LISTING_DEPTH = 5;
/** Style sheets may import each other without end. */
const MAX_IMPORT_DEPTH = 8;
const REMEMBERED_URLS = 100_000;
const REFUSED_FOR_GOOD = -1;
const REDUNDANT_RANGE = 1024;

export const ACTION_REFUSAL: Cause = {
  reason: "action",
  detail: "it looks as if it logs out or deletes, and the crawl is logged in",
};

/** Lower goes first: by depth, then what is likelier to be worth having. */
export function priorityOf({ url, role, depth, redundantRun }: CrawlEntry): number {
  return role !== "page" ? 0 : depth * 4 + (url.includes("?") ? 1 : 0) + (redundantRun > 0 ? 2 : 0);
}

/** Decides, for one source, whether each URL that a visit has met is queued or refused. */
export class UrlDiscovery {
  readonly #resolved: ResolvedSource;
  readonly #webSources: WebSources;
  readonly #budget: Budget;
  // Most links lead where many have led before. A link is worth storing only if it is a shorter way than the last.
  readonly #best = new GenerationalCache<string, number>(REMEMBERED_URLS);
  readonly #refusals = new GenerationalCache<string, { reason: string; depth: number }>(REMEMBERED_URLS);
  readonly #assets = new GenerationalCache<string, true>(REMEMBERED_URLS);
  readonly #thisYear = new Date().getUTCFullYear();

  constructor(resolved: ResolvedSource, webSources: WebSources, budget: Budget) {
    this.#resolved = resolved;
    this.#webSources = webSources;
    this.#budget = budget;
  }

  /** For the links from number `start` up to `end`. */
  fromLinks(from: QueuedUrl, result: FetchResult, start: number, end: number): DiscoveredUrl[] {
    const { kind, links, linkDates, redundant } = result;
    const { crawlScope, source, options } = this.#resolved;
    const isListing = kind === "sitemap" || kind === "feed";
    const followsLinks = isListing || !crawlScope.isListedOnly;
    // Any page may have a feed of its comments. The seed's are the ones that list the site.
    const takesListings = isListing ? from.depth < MAX_LISTING_DEPTH : from.role === "seed" && options.maxDepth > 0;
    const pageDepth =
      kind === "sitemap" && !source.isListing ? UNLINKED_DEPTH : isListing && from.role !== "page" ? 1 : from.depth + 1;
    const redundantRun = redundant ? Math.min(from.redundantRun + 1, REDUNDANT_RANGE - 1) : 0;
    const discovered: DiscoveredUrl[] = [];
    for (let i = start; i < Math.min(end, links.urls.length); i++) {
      const url = links.urls[i];
      const flags = links.flags[i];
      const isAsset = flags & ASSET ? options.assets : followsLinks && this.#isDownload(url, flags, pageDepth);
      if (isAsset) discovered.push(...this.#fromAsset(from, url, kind === "asset" ? from.redundantRun + 1 : 0));
      if (!followsLinks || isOnlyAsset(flags) || (isAsset && this.#hasNoText(url))) continue;
      const role: UrlRole = flags & LISTING && takesListings ? "listing" : "page";
      if (role === "page" && flags & INVISIBLE && (flags & LISTING || !crawlScope.inScope(url))) continue;
      const depth = role === "page" ? pageDepth : isListing ? from.depth + 1 : 0;
      const date = linkDates[i] ?? null;
      if (!this.#isNews(url, role, depth, redundantRun, date)) continue;
      const link = this.#link({ source: source.id, url, role, depth, redundantRun }, from.url, flags, date);
      if (!this.#repeatsRefusal(link)) discovered.push(link);
    }
    if (!crawlScope.isOpenWeb || discovered.length === 0) return discovered;
    const part = links.urls.slice(start, end);
    const cash = (cashOf(from) * PASSED_ON[redundant ? "redundant" : "usual"] * part.length) / links.urls.length;
    return withCredit(discovered, crawlScope.payment(cash, totalWeightOf(from, part)));
  }

  /** A redirect is no step further from the seed. */
  fromRedirect(from: QueuedUrl, url: string): DiscoveredUrl[] {
    if (from.role === "asset") return this.#fromAsset(from, url, from.redundantRun);
    if (this.#isDownload(url, 0, from.depth)) return this.#fromAsset(from, url, 0);
    const role = from.role === "seed" ? "page" : from.role;
    const { source, depth, redundantRun } = from;
    if (!this.#isNews(url, role, depth, redundantRun, null)) return [];
    const link = this.#link({ source, url, role, depth, redundantRun }, from.url, INVISIBLE);
    return withCredit([link], this.#resolved.crawlScope.payment(cashOf(from) * PASSED_ON.usual));
  }

  /** Each link to a candidate adds to its cash. Once the URL is taken, only a shorter way to it is news. */
  noteTaken(url: string, depth: number): void {
    this.#best.set(url, depth * REDUNDANT_RANGE);
  }

  /** The sitemaps that robots.txt announces, and the usual places for one. */
  fromSitemaps(url: string, announced: readonly string[]): DiscoveredUrl[] {
    const { source, options, crawlScope } = this.#resolved;
    if (crawlScope.isListedOnly || options.maxDepth < UNLINKED_DEPTH) return [];
    const origin = originOf(url);
    const inRoot =
      source.root?.startsWith(`${origin}/`) && source.root !== `${origin}/` ? [`${source.root}sitemap.xml`] : [];
    const guesses = [...(announced.length === 0 ? [`${origin}/sitemap.xml`] : []), ...inRoot];
    const offersAs = (role: UrlRole, hrefs: readonly string[]): DiscoveredUrl[] =>
      hrefs.flatMap((href) => {
        const target = normalizeUrl(href, origin);
        return target ? this.#link(newEntry(source.id, target, role), null, INVISIBLE) : [];
      });
    const offers = [...offersAs("listing", announced), ...offersAs("guess", guesses)];
    return withCredit(offers, crawlScope.payment(SITEMAPS_CASH));
  }

  #hasNoText(url: string): boolean {
    return looksBinary(url) && !(this.#resolved.options.ocr !== undefined && hasScanName(pathOf(url)));
  }

  /** Whether a link that is plainly to no page is to be kept for a mirror. */
  #isDownload(url: string, flags: number, depth: number): boolean {
    const { options, crawlScope } = this.#resolved;
    if (!options.downloads || !this.#hasNoText(url) || (flags & NOFOLLOW && !options.ignoreRobots)) return false;
    return crawlScope.refusalOf({ url, role: "page", depth }) === null;
  }

  /** An asset may be on any host. It has no text, so its `redundantRun` counts the style sheets that led to it. */
  #fromAsset(from: CrawlEntry, url: string, importDepth: number): DiscoveredUrl[] {
    if (this.#assets.get(url) || importDepth > MAX_IMPORT_DEPTH) return [];
    this.#assets.set(url, true);
    const entry = { ...newEntry(from.source, url, "asset", UNLINKED_DEPTH), redundantRun: importDepth };
    const refusal = this.#resolved.crawlScope.refusalOf(entry) ?? this.#shapeRefusal(entry, INVISIBLE);
    return [{ ...entry, priority: priorityOf(entry), refusal, foundOn: from.url, date: null }];
  }

  /** Whether a link tells the store anything that an earlier one has not. */
  #isNews(url: string, role: UrlRole, depth: number, redundantRun: number, date: number | null): boolean {
    const best = role === "page" ? this.#best.get(url) : undefined;
    if (best === undefined) return true;
    if (best === REFUSED_FOR_GOOD) return false;
    return date !== null || Math.floor(best / REDUNDANT_RANGE) > depth || best % REDUNDANT_RANGE > redundantRun;
  }

  /** A nofollow link in a footer would otherwise have every commit lock and write the same row. */
  #repeatsRefusal({ url, role, depth, date, refusal }: DiscoveredUrl): boolean {
    if (!refusal || role !== "page" || date !== null || this.#best.get(url) === REFUSED_FOR_GOOD) return false;
    const last = this.#refusals.get(url);
    if (last?.reason === refusal.reason && last.depth <= depth) return true;
    this.#refusals.set(url, { reason: refusal.reason, depth });
    return false;
  }

  #link(entry: CrawlEntry, foundOn: string | null, flags: number, date: number | null = null): DiscoveredUrl {
    const { source, url, role, depth, redundantRun } = entry;
    const lasting = this.#resolved.crawlScope.refusalOf({ url, role, depth: 0 }) ?? this.#shapeRefusal(entry, flags);
    const refusal = lasting ?? this.#linkRefusal(entry, flags);
    if (role === "page" && (lasting || !(refusal || this.#resolved.crawlScope.isOpenWeb)))
      this.#best.set(url, lasting ? REFUSED_FOR_GOOD : depth * REDUNDANT_RANGE + redundantRun);
    return { source, url, role, depth, redundantRun, priority: priorityOf(entry), refusal, foundOn, date };
  }

  #shapeRefusal({ url, role }: CrawlEntry, flags: number): Cause | null {
    if (this.#webSources.areLoggedInAt(url) && (flags & ACTION || isActionUrl(url))) return ACTION_REFUSAL;
    const shape = trapReason(url);
    if (shape !== null) return { reason: "trap", detail: shape };
    return role === "page" && this.#hasNoText(url)
      ? { reason: "unsupported-type", detail: "its name says that it is not text" }
      : null;
  }

  /** A reason that holds for this link, and may not for another to the same URL. */
  #linkRefusal(entry: CrawlEntry, flags: number): Cause | null {
    const { crawlScope, options } = this.#resolved;
    if (flags & NOFOLLOW && !options.ignoreRobots)
      return { reason: "nofollow", detail: "its links are marked nofollow; --ignore-robots is for your own site" };
    if (entry.redundantRun > 0 && namesFarFuture(entry.url, this.#thisYear))
      return { reason: "trap", detail: "it is a calendar's page for years ahead" };
    const isPastLimit = this.#budget.isSpent && !crawlScope.isOpenWeb;
    return crawlScope.refusalOf(entry) ?? (isPastLimit ? pageLimit(options.maxPages) : null);
  }
}
