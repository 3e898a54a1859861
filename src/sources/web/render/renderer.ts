import { LRUCache } from "lru-cache";
import type { Browser } from "playwright-core";
import { ConditionVariable } from "../../../base/async.ts";
import { ItsyError, messageOf } from "../../../base/errors.ts";
import { normalizeUrl } from "../../../url/normalize.ts";
import type { ResolvedSource } from "../../resolved-source.ts";
import type { CrawlContext } from "../crawler.ts";
import { FetchFailure } from "../net/failure.ts";
import type { HttpResponse } from "../net/response.ts";
import { fetchThroughRedirects } from "../redirects.ts";
import { launchChromium } from "./chromium.ts";
import { type RenderedPage, renderInTab, type SubresourceLoader } from "./tab.ts";

const MAX_TABS = 4;
const MAX_REDIRECTS = 5;
const CACHE_BYTES = 64 * 2 ** 20;

type RendererSetup = Pick<CrawlContext, "fetcher" | "robots" | "signal">;

/** Runs pages' scripts in Chromium, which starts with the first page. */
export class Renderer {
  readonly #load: SubresourceLoader;
  readonly #signal: AbortSignal;
  readonly #room = new ConditionVariable();
  #browser: Promise<Browser> | undefined;
  #tabs = 0;

  constructor(setup: RendererSetup) {
    this.#load = subresourceLoader(setup);
    this.#signal = setup.signal;
    setup.signal.addEventListener("abort", () => void this.close());
  }

  /** `response` is the page as it was fetched. Throws a `FetchFailure` if this page cannot be rendered. */
  async render(url: string, response: HttpResponse, resolved: ResolvedSource): Promise<RenderedPage> {
    const { userAgent, maxBytes } = resolved.options;
    while (this.#tabs >= MAX_TABS) await this.#room.wait();
    this.#tabs++;
    try {
      this.#signal.throwIfAborted();
      const browser = await this.#start();
      const context = await browser.newContext({ userAgent, serviceWorkers: "block", acceptDownloads: false });
      const page = await renderInTab(context, url, response, resolved, this.#load).finally(() => context.close());
      if ("html" in page && page.html.length > maxBytes)
        throw new FetchFailure(
          "too-large",
          `its scripts make it larger than ${maxBytes} bytes; --max-bytes allows more`,
        );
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
        const message = `Chromium did not start (${firstLine(error)}); check it, or name another in ITSY_CHROMIUM`;
        throw new ItsyError("input", message, { cause: error });
      },
    );
    return this.#browser;
  }
}

function firstLine(error: unknown): string {
  return messageOf(error).split("\n", 1)[0];
}

/** Pages of a site share most of their scripts and data, so each is fetched once. */
function subresourceLoader(setup: RendererSetup): SubresourceLoader {
  const underWay = new Map<string, Promise<HttpResponse | null>>();
  const loaded = new LRUCache<string, HttpResponse>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ body }) => 1000 + (body?.length ?? 0),
  });
  return async (href, accept, resolved) => {
    const key = `${resolved.source.id} ${accept} ${href}`;
    const known = loaded.get(key) ?? underWay.get(key);
    if (known) return known;
    const headers = { accept: accept ?? "*/*" };
    const loading = fetchThroughRedirects(setup, normalizeUrl(href), resolved, MAX_REDIRECTS, { headers });
    underWay.set(key, loading);
    const response = await loading.finally(() => underWay.delete(key));
    if (response) loaded.set(key, response);
    return response;
  };
}
