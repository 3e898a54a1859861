import { hidesPage, type Interstitial } from "../../document/interstitials.ts";
import { withoutAssets } from "../../document/links.ts";
import type { SourceStore } from "../../storage/sources.ts";
import type { QueuedUrl } from "../../storage/visits.ts";
import { hostnameOf } from "../../url/parts.ts";
import { folderOf } from "../../url/scope.ts";
import { looksLikeLogin } from "../../url/shape.ts";
import { type FetchResult, refused } from "../fetch-result.ts";
import type { ResolvedSource } from "../resolved-source.ts";
import { findScopeRoot } from "../scope.ts";
import { NEVER, type SourceCrawl, type VisitPipeline } from "./visit-pipeline.ts";
import type { WebSources } from "./web-sources.ts";

interface SeedTools {
  visits: VisitPipeline;
  sources: SourceStore;
  webSources: WebSources;
  /** When this crawl was started. A seed is asked again even when a crawl resumes. */
  startedAt: number;
  notify(message: string): void;
}

/** Follows a source's seed to its page, and fixes its scope. Returns that page's URL, or sets the source's error. */
export async function readSeed(crawl: SourceCrawl, tools: SeedTools): Promise<string | null> {
  const { source } = crawl.resolved;
  const seed = tools.webSources.tokens.mask(source.seed);
  let url = seed;
  let freshSince = tools.startedAt;
  for (;;) {
    crawl.seedRoute.push(url);
    const queued: QueuedUrl = {
      source: source.id,
      url,
      role: "seed",
      depth: 0,
      redundantRun: 0,
      held: source.root !== null,
    };
    const { result, next } = await tools.visits.visit(crawl, queued, {
      freshSince,
      review: (seen) => review(crawl, queued.url, seen, tools),
    });
    if (next) {
      url = next.url;
      freshSince = next.mustFetch ? NEVER : tools.startedAt;
    } else if (
      url === seed &&
      result.miss?.reason === "dns" &&
      source.options.isBareDomain &&
      !hostnameOf(url).startsWith("www.")
    ) {
      url = url.replace("://", "://www.");
    } else {
      crawl.seedInterstitial = result.interstitial;
      const cause = result.refusal ?? result.miss;
      if (!cause) return url;
      const route = url === seed || cause.reason === "redirect-loop" ? "" : `, which leads to ${url}`;
      const cure = result.interstitial
        ? `; ${cureFor(result.interstitial, crawl.resolved)}`
        : cause.reason === "http-status"
          ? "; check the address, or try again later"
          : "";
      crawl.error = `cannot read ${seed}${route}: ${cause.detail}${cure}`;
      return null;
    }
  }
}

function refusedAsInterstitial(interstitial: Interstitial | null): FetchResult {
  return { ...refused({ reason: "wall", detail: "it is not the site itself" }), interstitial };
}

async function review(
  { resolved }: SourceCrawl,
  url: string,
  result: FetchResult,
  { sources, webSources, notify }: SeedTools,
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
  const { root, hasMoved } = findScopeRoot(
    source.seed,
    url,
    isListing ? [] : withoutAssets(result.links),
    resolved.options,
  );
  // An interstitial says nothing of where the site is, so a later crawl fixes the scope.
  if (hidesPage(result.interstitial)) {
    if (hasMoved) return refusedAsInterstitial(result.interstitial);
    if (root === folderOf(source.seed)) return result;
  }
  resolved.update(await sources.save({ ...source, root: source.root ?? root, isListing }));
  webSources.update(resolved);
  // A list of hundreds of feeds would say the same for each.
  if (!resolved.crawlScope.isListedOnly)
    notify(
      `${source.name}: ${hasMoved ? `it leads to ${url}, so ` : ""}the scope is ${resolved.crawlScope.description}`,
    );
  return result;
}

/** What a person can do about an interstitial. */
export function cureFor(interstitial: Interstitial, { credentials, options }: ResolvedSource): string {
  const login = credentials.areGiven
    ? "the --header or --cookies given may have expired, and go only to the seed's own origin"
    : "log in with --cookies FILE or --header";
  return {
    login: `the site asks for a login: ${login}`,
    "bot-check": `the site may be a bot wall, or want a login: ask its owner to allow the --user-agent, or ${login}`,
    consent: "the site asks for consent first: accept in a browser, and pass its cookies with --cookies FILE",
    "needs-scripts": options.render
      ? "the page stays empty even with its JavaScript run"
      : "the page seems to need JavaScript: crawl it with --render",
    maintenance: "the site is down for maintenance: try again later",
    error: "the site shows an error: try again later",
    "not-found": 'the page says "not found": check the address',
  }[interstitial];
}
