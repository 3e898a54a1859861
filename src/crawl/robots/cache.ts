import { LRUCache } from "lru-cache";
import { ROBOTS_TOKEN } from "../../extract/directives.ts";
import { originOf } from "../../url/parts.ts";
import { FetchFailure } from "../net/failure.ts";
import type { Fetcher } from "../net/fetcher.ts";
import { describeStatus, redirectOf } from "../net/response.ts";
import type { Profile } from "../profile.ts";
import { MAX_ROBOTS_BYTES, RobotsRules } from "./rules.ts";

const MAX_REDIRECTS = 5;
const RULES_LIFE_MS = 24 * 3600_000;
const FAILURE_LIFE_MS = 10 * 60_000;
const CACHED_ORIGINS = 20_000;
const NO_RULES = new RobotsRules(new Uint8Array(), ROBOTS_TOKEN);

/** Each origin's robots.txt, for one crawl. A failure means that nothing there may be fetched. */
export class RobotsCache {
  readonly #fetcher: Fetcher;
  readonly #cache = new LRUCache<string, Promise<RobotsRules | FetchFailure>>({
    max: CACHED_ORIGINS,
    ttl: RULES_LIFE_MS,
  });

  constructor(fetcher: Fetcher) {
    this.#fetcher = fetcher;
  }

  get(url: string, profile: Profile): Promise<RobotsRules | FetchFailure> {
    const origin = originOf(url);
    // What one source may not reach, or is refused, another may get.
    const key = `${origin} ${profile.options.allowPrivate} ${profile.credentials.areFor(url) ? profile.source.id : ""}`;
    let answer = this.#cache.get(key);
    if (!answer) {
      answer = this.#load(origin, profile).catch((error) => {
        if (!(error instanceof FetchFailure)) throw error;
        this.#cache.set(key, Promise.resolve(error), { ttl: FAILURE_LIFE_MS });
        return error;
      });
      this.#cache.set(key, answer);
    }
    return answer;
  }

  async #load(origin: string, profile: Profile): Promise<RobotsRules> {
    let url: string | null = `${origin}/robots.txt`;
    for (let hops = 0; url !== null && hops <= MAX_REDIRECTS; hops++) {
      const response = await this.#fetcher.get(url, profile, { maxBytes: MAX_ROBOTS_BYTES + 1, truncate: true });
      const { status, body } = response;
      if (status >= 500 || status === 429) {
        throw new FetchFailure(
          "robots",
          `${origin}/robots.txt answers ${describeStatus(status)}, and nothing may be fetched until it can be read`,
        );
      }
      if (body) return new RobotsRules(body, ROBOTS_TOKEN);
      url = redirectOf(response, url);
    }
    return NO_RULES;
  }
}
