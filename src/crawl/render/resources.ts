import { LRUCache } from "lru-cache";
import { normalizeUrl } from "../../url/normalize.ts";
import { followRedirects } from "../follow.ts";
import type { Fetcher } from "../net/fetcher.ts";
import type { HttpResponse } from "../net/response.ts";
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
    const loading = followRedirects(this.#fetcher, this.#robots, normalizeUrl(href), profile, MAX_REDIRECTS, {
      headers: { accept: accept ?? "*/*" },
    });
    this.#loading.set(key, loading);
    const response = await loading.finally(() => this.#loading.delete(key));
    if (response) this.#loaded.set(key, response);
    return response;
  }
}
