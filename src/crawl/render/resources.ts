import { LRUCache } from "lru-cache";
import { normalizeUrl } from "../../url/normalize.ts";
import { looksLikeAction } from "../../url/shape.ts";
import { FetchFailure } from "../net/failure.ts";
import type { Fetcher } from "../net/fetcher.ts";
import { type HttpResponse, redirectOf } from "../net/response.ts";
import type { Profile } from "../profile.ts";
import type { RobotsGate } from "../robots/gate.ts";

const MAX_REDIRECTS = 5;
const CACHE_BYTES = 64 * 2 ** 20;

/** Fetches the scripts and data that rendered pages ask for. Pages of a site share most of them, so each is fetched once. */
export class Resources {
  readonly #fetcher: Fetcher;
  readonly #robots: RobotsGate;
  readonly #loading = new Map<string, Promise<HttpResponse | null>>();
  readonly #loaded = new LRUCache<string, HttpResponse>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ body }) => 1000 + (body?.length ?? 0),
  });

  constructor(fetcher: Fetcher, robots: RobotsGate) {
    this.#fetcher = fetcher;
    this.#robots = robots;
  }

  /** Null if it may not be fetched, or cannot be. */
  async get(href: string, accept: string | undefined, profile: Profile): Promise<HttpResponse | null> {
    const key = `${profile.source.id} ${accept} ${href}`;
    const known = this.#loaded.get(key) ?? this.#loading.get(key);
    if (known) return known;
    const loading = this.#load(normalizeUrl(href), accept, profile);
    this.#loading.set(key, loading);
    const response = await loading.finally(() => this.#loading.delete(key));
    if (response) this.#loaded.set(key, response);
    return response;
  }

  async #load(first: string | null, accept: string | undefined, profile: Profile): Promise<HttpResponse | null> {
    try {
      for (let url = first, hops = 0; url !== null && hops <= MAX_REDIRECTS; hops++) {
        if (profile.credentials.areFor(url) && looksLikeAction(url, "")) return null;
        if ((await this.#robots.ruleAgainst(url, profile)) !== null) return null;
        const response = await this.#fetcher.get(url, profile, { headers: { accept: accept ?? "*/*" } });
        url = redirectOf(response, url);
        if (url === null) return response;
      }
      return null;
    } catch (error) {
      if (error instanceof FetchFailure) return null;
      throw error;
    }
  }
}
