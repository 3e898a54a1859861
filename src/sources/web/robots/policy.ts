import { LRUCache } from "lru-cache";
import { ROBOTS_TOKEN } from "../../../formats/directives.ts";
import { hostOf, originOf, pathAndQueryOf } from "../../../url/parts.ts";
import type { ResolvedSource } from "../../resolved-source.ts";
import { FetchFailure } from "../net/failure.ts";
import type { Fetcher } from "../net/fetcher.ts";
import { describeStatus, redirectOf } from "../net/response.ts";
import { MAX_ROBOTS_BYTES, RobotsRules } from "./rules.ts";

const NOTABLE_DELAY_MS = 2000;
const MAX_REDIRECTS = 5;
const RULES_LIFE_MS = 24 * 3600_000;
const FAILURE_LIFE_MS = 10 * 60_000;
const CACHED_ORIGINS = 20_000;
const NO_RULES = new RobotsRules(new Uint8Array(), ROBOTS_TOKEN);

/** A failure means that nothing at the origin may be fetched. */
type RobotsAnswer = RobotsRules | FetchFailure;

/** Asks robots.txt before a URL is fetched. */
export class RobotsPolicy {
  readonly #cache = new LRUCache<string, Promise<RobotsAnswer>>({ max: CACHED_ORIGINS, ttl: RULES_LIFE_MS });
  readonly #fetcher: Fetcher;
  readonly #notify: (message: string) => void;
  readonly #slowHosts = new Set<string>();

  constructor(fetcher: Fetcher, notify: (message: string) => void) {
    this.#fetcher = fetcher;
    this.#notify = notify;
  }

  /** The rule that forbids `url`, or null. Throws a `FetchFailure` if robots.txt cannot be read. */
  async ruleAgainst(url: string, resolved: ResolvedSource): Promise<string | null> {
    if (resolved.options.ignoreRobots) return null;
    const rules = await this.#rulesFor(url, resolved);
    if (rules instanceof FetchFailure) throw rules;
    if (rules.crawlDelayMs > 0) this.#fetcher.setCrawlDelay(url, rules.crawlDelayMs);
    if (rules.crawlDelayMs >= NOTABLE_DELAY_MS && !this.#slowHosts.has(hostOf(url))) {
      this.#slowHosts.add(hostOf(url));
      this.#notify(`${hostOf(url)} asks for ${rules.crawlDelayMs / 1000} seconds between requests (Crawl-delay)`);
    }
    return rules.forbiddenBy(pathAndQueryOf(url));
  }

  /** The sitemaps that the robots.txt of `url`'s origin announces, or null if it cannot be read. */
  async sitemaps(url: string, resolved: ResolvedSource): Promise<readonly string[] | null> {
    const rules = await this.#rulesFor(url, resolved);
    return rules instanceof FetchFailure ? null : rules.sitemaps;
  }

  #rulesFor(url: string, resolved: ResolvedSource): Promise<RobotsAnswer> {
    const origin = originOf(url);
    // What one source may not reach, or is refused, another may get.
    const key = `${origin} ${resolved.options.allowPrivate} ${resolved.credentials.areFor(url) ? resolved.source.id : ""}`;
    let answer = this.#cache.get(key);
    if (!answer) {
      answer = this.#load(origin, resolved).catch((error) => {
        if (!(error instanceof FetchFailure)) throw error;
        this.#cache.set(key, Promise.resolve(error), { ttl: FAILURE_LIFE_MS });
        return error;
      });
      this.#cache.set(key, answer);
    }
    return answer;
  }

  async #load(origin: string, resolved: ResolvedSource): Promise<RobotsRules> {
    let url: string | null = `${origin}/robots.txt`;
    for (let hops = 0; url !== null && hops <= MAX_REDIRECTS; hops++) {
      const response = await this.#fetcher.get(url, resolved, { maxBytes: MAX_ROBOTS_BYTES + 1, truncate: true });
      const { status, body } = response;
      if (status >= 500 || status === 429) {
        const detail = `${origin}/robots.txt answers ${describeStatus(status)}, and nothing may be fetched until it can be read`;
        throw new FetchFailure("robots", detail);
      }
      if (body) return new RobotsRules(body, ROBOTS_TOKEN);
      url = redirectOf(response, url);
    }
    return NO_RULES;
  }
}
