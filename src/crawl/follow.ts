import { looksLikeAction } from "../url/shape.ts";
import { FetchFailure } from "./net/failure.ts";
import type { Fetcher, FetchOptions } from "./net/fetcher.ts";
import { type HttpResponse, redirectOf } from "./net/response.ts";
import type { Profile } from "./profile.ts";
import type { RobotsGate } from "./robots/gate.ts";

/** Fetches something that is not stored, through its redirects. Null if it may not be fetched, or cannot be. */
export async function followRedirects(
  fetcher: Fetcher,
  robots: RobotsGate,
  first: string | null,
  profile: Profile,
  maxHops: number,
  options: FetchOptions = {},
): Promise<HttpResponse | null> {
  try {
    for (let url = first, hops = 0; url !== null && hops <= maxHops; hops++) {
      if (profile.credentials.areFor(url) && looksLikeAction(url, "")) return null;
      if ((await robots.ruleAgainst(url, profile)) !== null) return null;
      const response = await fetcher.get(url, profile, options);
      url = redirectOf(response, url);
      if (url === null) return response;
    }
    return null;
  } catch (error) {
    if (error instanceof FetchFailure) return null;
    throw error;
  }
}
