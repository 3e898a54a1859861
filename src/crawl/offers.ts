import { RecentMap } from "../base/collections.ts";
import { ACTION, ASSET, isOnlyAsset, LISTING, NOFOLLOW, UNSEEN } from "../extract/links.ts";
import type { Cause, Entry, Offer, Role } from "../store/crawl.ts";
import { normalizeUrl } from "../url/normalize.ts";
import { originOf } from "../url/parts.ts";
import { looksBinary, looksLikeAction, namesFarFuture, trapShape } from "../url/shape.ts";
import { pageLimit, UNLINKED_DEPTH } from "./boundary.ts";
import type { Finding } from "./finding.ts";
import type { Budget } from "./frontier/budget.ts";
import type { Profile } from "./profile.ts";
import type { Profiles } from "./profiles.ts";

const MAX_LISTING_DEPTH = 5;
/** Style sheets may import each other without end. */
const MAX_IMPORT_DEPTH = 8;
const REMEMBERED_OFFERS = 100_000;
const REFUSED_FOR_GOOD = -1;
const BARREN_RANGE = 1024;

export const ACTION_REFUSAL: Cause = {
  reason: "action",
  detail: "it looks as if it logs out or deletes, and the crawl is logged in",
};

/** Lower goes first: by depth, then what is likelier to be worth having. */
export function priorityOf({ url, role, depth, barrenRun }: Entry): number {
  return role !== "page" ? 0 : depth * 4 + (url.includes("?") ? 1 : 0) + (barrenRun > 0 ? 2 : 0);
}

/** Decides, for one source, what to do about each URL that a visit has met. */
export class Offers {
  readonly #profile: Profile;
  readonly #profiles: Profiles;
  readonly #budget: Budget;
  // Most links lead where many have led before. Only an offer that is better than the last is worth storing.
  readonly #best = new RecentMap<string, number>(REMEMBERED_OFFERS);
  readonly #assets = new RecentMap<string, true>(REMEMBERED_OFFERS);
  readonly #thisYear = new Date().getUTCFullYear();

  constructor(profile: Profile, profiles: Profiles, budget: Budget) {
    this.#profile = profile;
    this.#profiles = profiles;
    this.#budget = budget;
  }

  /** For the links from number `start` up to `end`. */
  ofLinks(from: Entry, { kind, links, linkDates, barren }: Finding, start: number, end: number): Offer[] {
    const { boundary, source, options } = this.#profile;
    const isListing = kind === "sitemap" || kind === "feed";
    const followsLinks = isListing || !boundary.isListedOnly;
    // Any page may have a feed of its comments. The seed's are the ones that list the site.
    const takesListings = isListing ? from.depth < MAX_LISTING_DEPTH : from.role === "seed" && options.maxDepth > 0;
    const pageDepth =
      kind === "sitemap" && !source.isListing ? UNLINKED_DEPTH : isListing && from.role !== "page" ? 1 : from.depth + 1;
    const barrenRun = barren ? Math.min(from.barrenRun + 1, BARREN_RANGE - 1) : 0;
    const offers: Offer[] = [];
    for (let i = start; i < Math.min(end, links.urls.length); i++) {
      const [url, flags] = [links.urls[i], links.flags[i]];
      const isAsset = flags & ASSET ? options.assets : followsLinks && this.#isDownload(url, flags, pageDepth);
      if (isAsset) offers.push(...this.#ofAsset(from, url, kind === "asset" ? from.barrenRun + 1 : 0));
      if (!followsLinks || isOnlyAsset(flags) || (isAsset && looksBinary(url))) continue;
      const role: Role = flags & LISTING && takesListings ? "listing" : "page";
      if (role === "page" && flags & UNSEEN && (flags & LISTING || !boundary.inScope(url))) continue;
      const depth = role === "page" ? pageDepth : isListing ? from.depth + 1 : 0;
      const offer = this.#offer(
        { source: source.id, url, role, depth, barrenRun },
        from.url,
        flags,
        linkDates[i] ?? null,
      );
      if (offer) offers.push(offer);
    }
    return offers;
  }

  /** A redirect is no step further from the seed. */
  ofRedirect(from: Entry, url: string): Offer[] {
    if (from.role === "asset") return this.#ofAsset(from, url, from.barrenRun);
    if (this.#isDownload(url, 0, from.depth)) return this.#ofAsset(from, url, 0);
    const role = from.role === "seed" ? "page" : from.role;
    const offer = this.#offer(
      { source: from.source, url, role, depth: from.depth, barrenRun: from.barrenRun },
      from.url,
      UNSEEN,
      null,
    );
    return offer ? [offer] : [];
  }

  /** The sitemaps that robots.txt announces, and the usual places for one. */
  ofSitemaps(url: string, announced: readonly string[]): Offer[] {
    const { source, options, boundary } = this.#profile;
    if (boundary.isListedOnly || options.maxDepth < UNLINKED_DEPTH) return [];
    const origin = originOf(url);
    const inRoot =
      source.root?.startsWith(`${origin}/`) && source.root !== `${origin}/` ? [`${source.root}sitemap.xml`] : [];
    const guesses = [...(announced.length === 0 ? [`${origin}/sitemap.xml`] : []), ...inRoot];
    const offersAs = (role: Role, hrefs: readonly string[]): Offer[] =>
      hrefs.flatMap((href) => {
        const target = normalizeUrl(href, origin);
        return (
          (target &&
            this.#offer({ source: source.id, url: target, role, depth: 0, barrenRun: 0 }, null, UNSEEN, null)) ||
          []
        );
      });
    return [...offersAs("listing", announced), ...offersAs("guess", guesses)];
  }

  /** Whether a link that is plainly to no page is to be kept for a mirror. */
  #isDownload(url: string, flags: number, depth: number): boolean {
    const { options, boundary } = this.#profile;
    if (!options.downloads || !looksBinary(url) || (flags & NOFOLLOW && !options.ignoreRobots)) return false;
    return boundary.refusalOf({ url, role: "page", depth }) === null;
  }

  /** An asset may be on any host. It has no text, so its barren run counts the style sheets that led to it. */
  #ofAsset(from: Entry, url: string, barrenRun: number): Offer[] {
    if (this.#assets.get(url) || barrenRun > MAX_IMPORT_DEPTH) return [];
    this.#assets.set(url, true);
    const entry: Entry = { source: from.source, url, role: "asset", depth: UNLINKED_DEPTH, barrenRun };
    const refusal = this.#profile.boundary.refusalOf(entry) ?? this.#shapeRefusal(entry, UNSEEN);
    return [{ ...entry, priority: priorityOf(entry), refusal, foundOn: from.url, date: null }];
  }

  #offer(entry: Entry, foundOn: string | null, flags: number, date: number | null): Offer | undefined {
    const { url, role, depth, barrenRun } = entry;
    const best = role === "page" ? this.#best.get(url) : undefined;
    if (best === REFUSED_FOR_GOOD) return undefined;
    if (
      best !== undefined &&
      date === null &&
      Math.floor(best / BARREN_RANGE) <= depth &&
      best % BARREN_RANGE <= barrenRun
    )
      return undefined;
    const lasting = this.#profile.boundary.refusalOf({ url, role, depth: 0 }) ?? this.#shapeRefusal(entry, flags);
    const refusal = lasting ?? this.#linkRefusal(entry, flags);
    if (role === "page" && (lasting || !refusal))
      this.#best.set(url, lasting ? REFUSED_FOR_GOOD : depth * BARREN_RANGE + barrenRun);
    return { ...entry, priority: priorityOf(entry), refusal, foundOn, date };
  }

  #shapeRefusal({ url, role }: Entry, flags: number): Cause | null {
    if (
      (flags & ACTION || flags & UNSEEN) &&
      this.#profiles.areLoggedInAt(url) &&
      (flags & ACTION || looksLikeAction(url, ""))
    ) {
      return ACTION_REFUSAL;
    }
    const shape = trapShape(url);
    if (shape !== null) return { reason: "trap", detail: shape };
    return role === "page" && looksBinary(url)
      ? { reason: "unsupported-type", detail: "its name says that it is not text" }
      : null;
  }

  /** A reason that holds for this link, and may not for another to the same URL. */
  #linkRefusal(entry: Entry, flags: number): Cause | null {
    const { boundary, options } = this.#profile;
    if (flags & NOFOLLOW && !options.ignoreRobots)
      return { reason: "nofollow", detail: "its links are marked nofollow; --ignore-robots is for your own site" };
    if (entry.barrenRun > 0 && namesFarFuture(entry.url, this.#thisYear))
      return { reason: "trap", detail: "it is a calendar's page for years ahead" };
    return boundary.refusalOf(entry) ?? (this.#budget.isSpent ? pageLimit(options.maxPages) : null);
  }
}
