import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Page, Route } from "playwright-core";
import { normalizeUrl } from "../../../url/normalize.ts";
import type { ResolvedSource } from "../../resolved-source.ts";
import { FetchFailure } from "../net/failure.ts";
import type { HttpResponse } from "../net/response.ts";
import type { SubresourceLoader } from "./renderer.ts";

export type RenderedPage = { html: string } | { redirect: string };

const MAX_REQUESTS = 200;
const LOADED_TYPES = new Set(["script", "xhr", "fetch", "stylesheet"]);
const POLL_MS = 100;
/** A page is done when it has asked for nothing new, and its text has not changed, for this long. */
const QUIET_MS = 500;
/** A page with no text yet gets longer, and one whose text never rests, such as a clock, is taken as it is. */
const PATIENCE_MS = 4000;
const HOP_BY_HOP = /^(?:content-(?:encoding|length)|transfer-encoding|connection|keep-alive|set-cookie|link|alt-svc)$/;

/** One page in the browser, from its first byte until it settles. */
export class BrowserTab {
  readonly #url: string;
  readonly #response: HttpResponse;
  readonly #resolved: ResolvedSource;
  readonly #resources: SubresourceLoader;
  readonly #asked = new Set<string>();
  #hasLoaded = false;
  #pending = 0;
  #lastRequestAt = performance.now();
  #redirect: string | null = null;

  constructor(url: string, response: HttpResponse, resolved: ResolvedSource, resources: SubresourceLoader) {
    this.#url = url;
    this.#response = response;
    this.#resolved = resolved;
    this.#resources = resources;
  }

  /** The time spent waiting for the host's delay does not count against `--timeout`. */
  async render(context: BrowserContext): Promise<RenderedPage> {
    const page = await context.newPage();
    await context.route("**/*", (route) => this.#answer(route, page).catch(() => {}));
    await context.routeWebSocket(/./, (socket) => socket.close());
    const { timeout } = this.#resolved.options;
    let watchdog: NodeJS.Timeout | undefined;
    try {
      return await new Promise<RenderedPage>((resolve, reject) => {
        let spent = 0;
        watchdog = setInterval(() => {
          spent += this.#pending === 0 ? POLL_MS : 0;
          if (spent > timeout)
            reject(
              new FetchFailure("timeout", `its scripts did not finish within ${timeout} ms; --timeout allows longer`),
            );
        }, POLL_MS);
        this.#release(page).then(resolve, reject);
      });
    } finally {
      clearInterval(watchdog);
    }
  }

  async #release(page: Page): Promise<RenderedPage> {
    await page.goto(this.#url, { waitUntil: "commit", timeout: 0 });
    const patience = Math.min(PATIENCE_MS, this.#resolved.options.timeout / 2);
    let changedAt = performance.now();
    for (let text = ""; this.#redirect === null; ) {
      await sleep(POLL_MS);
      const latest = String(await page.evaluate("document.body?.innerText.trim() ?? ''"));
      const now = performance.now();
      if (latest !== text) [text, changedAt] = [latest, now];
      const idleMs = this.#pending > 0 ? 0 : now - this.#lastRequestAt;
      const isWaiting = text === "" || /^loading\b.{0,20}$/is.test(text);
      if (idleMs >= patience || (idleMs >= QUIET_MS && now - changedAt >= QUIET_MS && !isWaiting))
        return { html: await page.content() };
    }
    return { redirect: this.#redirect };
  }

  async #answer(route: Route, page: Page): Promise<void> {
    const request = route.request();
    if (request.isNavigationRequest() && request.frame() === page.mainFrame()) {
      if (!this.#hasLoaded) {
        this.#hasLoaded = true;
        return fulfil(route, this.#response);
      }
      const target = request.method() === "GET" ? normalizeUrl(request.url()) : null;
      if (target !== this.#url) this.#redirect ??= target;
      // "No content" leaves the browser on the page that it is on.
      return route.fulfill({ status: 204 });
    }
    const isNew = !this.#asked.has(request.url());
    // Only GET is safe to send to someone else's site.
    if (
      request.method() !== "GET" ||
      !LOADED_TYPES.has(request.resourceType()) ||
      (isNew && this.#asked.size >= MAX_REQUESTS)
    )
      return route.abort();
    this.#asked.add(request.url());
    this.#pending += Number(isNew);
    const response = await this.#resources.get(request.url(), request.headers().accept, this.#resolved).finally(() => {
      this.#pending -= Number(isNew);
      if (isNew) this.#lastRequestAt = performance.now();
    });
    return response ? fulfil(route, response) : route.abort();
  }
}

function fulfil(route: Route, { status, headers, body }: HttpResponse): Promise<void> {
  const kept = Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name));
  return route.fulfill({
    status,
    headers: Object.fromEntries(kept.map(([name, value]) => [name, String(value)])),
    body: body ?? "",
  });
}
