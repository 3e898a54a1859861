import { lruCache } from "../../base/cache.ts";
import type { CrawlEntry } from "../../storage/visits.ts";
import { isActionUrl } from "../../url/shape.ts";
import type { ResolvedSource } from "../resolved-source.ts";
import type { CrawlContext } from "./crawler.ts";
import { FetchFailure } from "./net/failure.ts";
import type { FetchOptions } from "./net/fetcher.ts";
import { type HttpResponse, redirectOf } from "./net/response.ts";

export const MAX_REDIRECTS = 20;

type RedirectVerdict =
  | { kind: "follow" }
  /** The chain has come back on itself with a new cookie, so its target may now answer. */
  | { kind: "retry" }
  | { kind: "fail"; start: CrawlEntry; detail: string };

interface Hop {
  target: string;
  setsCookie: boolean;
}

/** Each hop of a redirect is a visit of its own, under all the rules. This joins the hops up again, to end loops. */
export class RedirectTracker {
  readonly #hops = lruCache<string, Hop>(20_000);
  readonly #arrivals = lruCache<string, { start: CrawlEntry; count: number }>(20_000);
  readonly #retried = lruCache<string, true>(20_000);

  /** At least `hopsBefore` redirects have led to the entry, though this process may not have seen them. */
  judge(entry: CrawlEntry, target: string, setsCookie: boolean, hopsBefore: number): RedirectVerdict {
    const { start = entry, count: seen = 0 } = this.#arrivals.get(entry.url) ?? {};
    const count = Math.max(seen, hopsBefore);
    this.#hops.set(entry.url, { target, setsCookie });
    const loop = this.#loopFrom(entry.url);
    if (loop?.some((hop) => hop.setsCookie) && !this.#retried.get(target)) {
      this.#retried.set(target, true);
      this.#hops.set(target, { target: "", setsCookie: false });
      return { kind: "retry" };
    }
    if (loop) return { kind: "fail", start, detail: `it redirects in a circle, through ${target}` };
    if (count >= MAX_REDIRECTS) return { kind: "fail", start, detail: `it redirects more than ${MAX_REDIRECTS} times` };
    this.#arrivals.set(target, { start, count: count + 1 });
    return { kind: "follow" };
  }

  #loopFrom(url: string): Hop[] | undefined {
    const hops: Hop[] = [];
    for (let hop = this.#hops.get(url); hop && hops.length <= MAX_REDIRECTS; hop = this.#hops.get(hop.target)) {
      hops.push(hop);
      if (hop.target === url) return hops;
    }
    return undefined;
  }
}

/** Fetches something that is not stored, through its redirects. Null if it may not be fetched, or cannot be. */
export async function fetchThroughRedirects(
  { fetcher, robots }: Pick<CrawlContext, "fetcher" | "robots">,
  first: string | null,
  resolved: ResolvedSource,
  maxHops: number,
  options: FetchOptions = {},
): Promise<HttpResponse | null> {
  try {
    for (let url = first, hops = 0; url !== null && hops <= maxHops; hops++) {
      if (resolved.credentials.areFor(url) && isActionUrl(url)) return null;
      if ((await robots.ruleAgainst(url, resolved)) !== null) return null;
      const response = await fetcher.get(url, resolved, options);
      url = redirectOf(response, url);
      if (url === null) return response;
    }
    return null;
  } catch (error) {
    if (error instanceof FetchFailure) return null;
    throw error;
  }
}
