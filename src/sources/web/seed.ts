import { hidesPage, type Interstitial } from "../../document/interstitials.ts";
import { withoutAssets } from "../../document/links.ts";
import { hostnameOf } from "../../url/parts.ts";
import { folderOf } from "../../url/scope.ts";
import { looksLikeLogin } from "../../url/shape.ts";
import { type FetchResult, newEntry, refused } from "../fetch-result.ts";
import type { ResolvedSource } from "../resolved-source.ts";
import { findScopeRoot, retireSeeds } from "../scope.ts";
import type { CrawlContext } from "./crawler.ts";
import { NEVER, type SourceCrawlState, type VisitPipeline } from "./visit-pipeline.ts";

/** Follows a source's seed to its page, fixes its scope and queues its sitemaps, or else sets the source's error. */
export async function readSeed(context: CrawlContext, visits: VisitPipeline, crawl: SourceCrawlState): Promise<void> {
  const route = await followSeed(context, visits, crawl);
  if (!route) return;
  crawl.removed = await retireSeeds(context.store.crawl, crawl.resolved, route);
  crawl.budget.addHeld(-crawl.removed);
  if (!crawl.resolved.crawlScope.isListedOnly)
    await context.committer.add([], await visits.sitemapsOf(crawl, route[route.length - 1]));
}

/** Returns the URLs that the seed has led through, or null if it has led to no page. */
async function followSeed(
  context: CrawlContext,
  visits: VisitPipeline,
  crawl: SourceCrawlState,
): Promise<string[] | null> {
  const { source } = crawl.resolved;
  const seed = context.webSources.tokens.mask(source.seed);
  const route: string[] = [];
  let url = seed;
  let freshSince = context.startedAt;
  for (;;) {
    route.push(url);
    const queued = { ...newEntry(source.id, url, "seed"), held: source.root !== null };
    const { result, next } = await visits.visit(crawl, queued, {
      freshSince,
      review: (seen) => review(context, crawl.resolved, queued.url, seen),
    });
    const mayLackWww = url === seed && source.options.isBareDomain && !hostnameOf(url).startsWith("www.");
    if (next) {
      url = next.url;
      freshSince = next.mustFetch ? NEVER : context.startedAt;
    } else if (mayLackWww && result.miss?.reason === "dns") {
      url = url.replace("://", "://www.");
    } else {
      crawl.seedInterstitial = result.interstitial;
      const cause = result.refusal ?? result.miss;
      if (!cause) return route;
      // A sign-in that failed has said why.
      if (cause.reason === "credentials" && crawl.error !== null) return null;
      const landing = url === seed || cause.reason === "redirect-loop" ? "" : `, which leads to ${url}`;
      const cure = result.interstitial
        ? `; ${cureFor(result.interstitial, crawl.resolved)}`
        : cause.reason === "http-status"
          ? "; check the address, or try again later"
          : "";
      crawl.error = `cannot read ${seed}${landing}: ${cause.detail}${cure}`;
      return null;
    }
  }
}

function refusedAsInterstitial(interstitial: Interstitial | null): FetchResult {
  return { ...refused({ reason: "wall", detail: "it is not the site itself" }), interstitial };
}

async function review(
  { store, webSources, notify }: CrawlContext,
  resolved: ResolvedSource,
  url: string,
  result: FetchResult,
): Promise<FetchResult> {
  const { source, crawlScope } = resolved;
  if (result.kind === null) return result;
  const isListing = result.kind === "feed" || result.kind === "sitemap";
  if (url !== webSources.tokens.mask(source.seed) && !isListing) {
    // A scope that moved to a login page would stay there for good.
    if (result.interstitial === "login" || (result.interstitial !== null && looksLikeLogin(url)))
      return { ...refused({ reason: "wall", detail: "it is a login page" }), interstitial: "login" };
    if (source.root !== null && !crawlScope.inScope(url)) {
      if (hidesPage(result.interstitial)) return refusedAsInterstitial(result.interstitial);
      return refused({
        reason: "out-of-scope",
        detail: `that is outside its scope, ${crawlScope.description}; if the site has moved, crawl the new address`,
      });
    }
  }
  if (source.root !== null && isListing === source.isListing) return result;
  // A blog that has died often leaves a parked page at its feed's address.
  if (source.isListing) {
    const cure = result.interstitial ? "" : '; if it stays so, "itsy remove" the source and crawl its new address';
    const detail = `it was a feed or sitemap, and now shows a page${cure}`;
    return { ...refused({ reason: "unsupported-type", detail }), interstitial: result.interstitial };
  }
  const links = isListing ? [] : withoutAssets(result.links);
  const { root, hasMoved } = findScopeRoot(source.seed, url, links, resolved.options);
  // An interstitial says nothing of where the site is, so a later crawl fixes the scope.
  if (hidesPage(result.interstitial)) {
    if (hasMoved) return refusedAsInterstitial(result.interstitial);
    if (root === folderOf(source.seed)) return result;
  }
  resolved.update(await store.sources.save({ ...source, root: source.root ?? root, isListing }));
  webSources.update(resolved);
  // A list of hundreds of feeds would say the same for each.
  const { isListedOnly, description } = resolved.crawlScope;
  if (!isListedOnly) notify(`${source.name}: ${hasMoved ? `it leads to ${url}, so ` : ""}the scope is ${description}`);
  return result;
}

/** What a person can do about an interstitial. */
export function cureFor(interstitial: Interstitial, { credentials, options }: ResolvedSource): string {
  const login = credentials.login
    ? "the account of its login may lack the right to read it"
    : credentials.areGiven
      ? "the --header or --cookies given may have expired, and go only to the seed's own origin"
      : "log in with --cookies FILE or --header, or with a login in itsy.toml";
  return {
    login: `the site asks for a login: ${login}`,
    "bot-check": `the site may be a bot wall, or want a login: ask its owner to allow the --user-agent, or ${login}`,
    consent: "the site asks for consent first: accept in a browser, and pass its cookies with --cookies FILE",
    "needs-scripts": options.render
      ? "the page has almost no text or links, even with its JavaScript run"
      : "the page seems to need JavaScript: crawl it with --render",
    maintenance: "the site is down for maintenance: try again later",
    error: "the site shows an error: try again later",
    "not-found": 'the page says "not found": check the address',
  }[interstitial];
}
