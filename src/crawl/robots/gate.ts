import { hostOf, pathAndQueryOf } from "../../url/parts.ts";
import { FetchFailure } from "../net/failure.ts";
import type { Fetcher } from "../net/fetcher.ts";
import type { Profile } from "../profile.ts";
import { RobotsCache } from "./cache.ts";

const NOTABLE_DELAY_MS = 2000;

/** Asks robots.txt before a URL is fetched. */
export class RobotsGate {
  readonly #cache: RobotsCache;
  readonly #fetcher: Fetcher;
  readonly #notify: (message: string) => void;
  readonly #slowHosts = new Set<string>();

  constructor(fetcher: Fetcher, notify: (message: string) => void) {
    this.#cache = new RobotsCache(fetcher);
    this.#fetcher = fetcher;
    this.#notify = notify;
  }

  /** The rule that forbids `url`, or null. Throws a `FetchFailure` if robots.txt cannot be read. */
  async ruleAgainst(url: string, profile: Profile): Promise<string | null> {
    if (profile.options.ignoreRobots) return null;
    const rules = await this.#cache.get(url, profile);
    if (rules instanceof FetchFailure) throw rules;
    if (rules.crawlDelayMs > 0) this.#fetcher.setCrawlDelay(url, rules.crawlDelayMs);
    if (rules.crawlDelayMs >= NOTABLE_DELAY_MS && !this.#slowHosts.has(hostOf(url))) {
      this.#slowHosts.add(hostOf(url));
      this.#notify(`${hostOf(url)} asks for ${rules.crawlDelayMs / 1000} seconds between requests (Crawl-delay)`);
    }
    return rules.forbiddenBy(pathAndQueryOf(url));
  }

  /** The sitemaps that the robots.txt of `url`'s origin announces, or null if it cannot be read. */
  async sitemaps(url: string, profile: Profile): Promise<readonly string[] | null> {
    const rules = await this.#cache.get(url, profile);
    return rules instanceof FetchFailure ? null : rules.sitemaps;
  }
}
