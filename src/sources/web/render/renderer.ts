import { LRUCache } from "lru-cache";
import type { Browser } from "playwright-core";
import { ConditionVariable } from "../../../base/async.ts";
import { ItsyError, messageOf } from "../../../base/errors.ts";
import { normalizeUrl } from "../../../url/normalize.ts";
import type { ResolvedSource } from "../../resolved-source.ts";
import { FetchFailure } from "../net/failure.ts";
import type { Fetcher } from "../net/fetcher.ts";
import type { HttpResponse } from "../net/response.ts";
import { fetchThroughRedirects } from "../redirects.ts";
import type { RobotsPolicy } from "../robots/policy.ts";
import { launchChromium } from "./chromium.ts";
import { BrowserTab, type RenderedPage } from "./tab.ts";

const MAX_TABS = 4;

/** Runs pages' scripts in Chromium, which starts with the first page. */
export class Renderer {
  readonly #resources: SubresourceLoader;
  readonly #signal: AbortSignal;
  readonly #room = new ConditionVariable();
  #browser: Promise<Browser> | undefined;
  #tabs = 0;

  constructor(resources: SubresourceLoader, signal: AbortSignal) {
    this.#resources = resources;
    this.#signal = signal;
    signal.addEventListener("abort", () => void this.close());
  }

  /** `response` is the page as it was fetched. Throws a `FetchFailure` if this page cannot be rendered. */
  async render(url: string, response: HttpResponse, resolved: ResolvedSource): Promise<RenderedPage> {
    while (this.#tabs >= MAX_TABS) await this.#room.wait();
    this.#tabs++;
    try {
      this.#signal.throwIfAborted();
      const browser = await this.#start();
      const context = await browser.newContext({
        userAgent: resolved.options.userAgent,
        serviceWorkers: "block",
        acceptDownloads: false,
      });
      const page = await new BrowserTab(url, response, resolved, this.#resources)
        .render(context)
        .finally(() => context.close());
      if ("html" in page && page.html.length > resolved.options.maxBytes) {
        throw new FetchFailure(
          "too-large",
          `its scripts make it larger than ${resolved.options.maxBytes} bytes; --max-bytes allows more`,
        );
      }
      return page;
    } catch (error) {
      this.#signal.throwIfAborted();
      if (error instanceof FetchFailure || error instanceof ItsyError) throw error;
      throw new FetchFailure("unreadable", `the browser failed on it (${firstLine(error)})`);
    } finally {
      this.#tabs--;
      this.#room.wake();
    }
  }

  async close(): Promise<void> {
    await this.#browser?.then((browser) => browser.close()).catch(() => {});
  }

  #start(): Promise<Browser> {
    this.#browser ??= launchChromium().then(
      // One page that crashes the browser must not fail all the pages after it.
      (browser) => browser.on("disconnected", () => (this.#browser = undefined)),
      (error) => {
        throw new ItsyError(
          "input",
          `Chromium did not start (${firstLine(error)}); check it, or name another in ITSY_CHROMIUM`,
          { cause: error },
        );
      },
    );
    return this.#browser;
  }
}

function firstLine(error: unknown): string {
  return messageOf(error).split("\n", 1)[0];
}

const MAX_REDIRECTS = 5;
const CACHE_BYTES = 64 * 2 ** 20;

/** Fetches the scripts and data that rendered pages ask for. Pages of a site share most of them, so each is fetched once. */
export class SubresourceLoader {
  readonly #fetcher: Fetcher;
  readonly #robots: RobotsPolicy;
  readonly #loading = new Map<string, Promise<HttpResponse | null>>();
  readonly #loaded = new LRUCache<string, HttpResponse>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ body }) => 1000 + (body?.length ?? 0),
  });

  constructor(fetcher: Fetcher, robots: RobotsPolicy) {
    this.#fetcher = fetcher;
    this.#robots = robots;
  }

  /** Null if it may not be fetched, or cannot be. */
  async get(href: string, accept: string | undefined, resolved: ResolvedSource): Promise<HttpResponse | null> {
    const key = `${resolved.source.id} ${accept} ${href}`;
    const known = this.#loaded.get(key) ?? this.#loading.get(key);
    if (known) return known;
    const loading = fetchThroughRedirects(this.#fetcher, this.#robots, normalizeUrl(href), resolved, MAX_REDIRECTS, {
      headers: { accept: accept ?? "*/*" },
    });
    this.#loading.set(key, loading);
    const response = await loading.finally(() => this.#loading.delete(key));
    if (response) this.#loaded.set(key, response);
    return response;
  }
}
