import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Route } from "playwright-core";
import { normalizeUrl } from "../../../url/normalize.ts";
import type { ResolvedSource } from "../../resolved-source.ts";
import { FetchFailure } from "../net/failure.ts";
import type { HttpResponse } from "../net/response.ts";

export type RenderedPage = { html: string } | { redirect: string };

/** Fetches a script or data that a page asks for. Null if it may not be fetched, or cannot be. */
export type SubresourceLoader = (
  href: string,
  accept: string | undefined,
  resolved: ResolvedSource,
) => Promise<HttpResponse | null>;

const MAX_REQUESTS = 200;
const LOADED_TYPES = new Set(["script", "xhr", "fetch", "stylesheet"]);
const POLL_MS = 100;
/** A page is done when it has asked for nothing new, and its text has not changed, for this long. */
const QUIET_MS = 500;
/** A page with no text yet gets longer, and one whose text never rests, such as a clock, is taken as it is. */
const PATIENCE_MS = 4000;
const HOP_BY_HOP = /^(?:content-(?:encoding|length)|transfer-encoding|connection|keep-alive|set-cookie|link|alt-svc)$/;

/** Runs one page until it settles. The time spent waiting for the host's delay does not count against `--timeout`. */
export async function renderInTab(
  context: BrowserContext,
  url: string,
  response: HttpResponse,
  resolved: ResolvedSource,
  load: SubresourceLoader,
): Promise<RenderedPage> {
  const { timeout } = resolved.options;
  const asked = new Set<string>();
  let hasLoaded = false;
  let pending = 0;
  let lastRequestAt = performance.now();
  let redirect: string | null = null;
  const page = await context.newPage();

  async function answer(route: Route): Promise<void> {
    const request = route.request();
    const isGet = request.method() === "GET";
    if (request.isNavigationRequest() && request.frame() === page.mainFrame()) {
      if (!hasLoaded) {
        hasLoaded = true;
        return fulfil(route, response);
      }
      const target = isGet ? normalizeUrl(request.url()) : null;
      if (target !== url) redirect ??= target;
      // "No content" leaves the browser on the page that it is on.
      return route.fulfill({ status: 204 });
    }
    const isNew = !asked.has(request.url());
    // Only GET is safe to send to someone else's site.
    if (!isGet || !LOADED_TYPES.has(request.resourceType()) || (isNew && asked.size >= MAX_REQUESTS))
      return route.abort();
    asked.add(request.url());
    pending += Number(isNew);
    const loaded = await load(request.url(), request.headers().accept, resolved).finally(() => {
      pending -= Number(isNew);
      if (isNew) lastRequestAt = performance.now();
    });
    return loaded ? fulfil(route, loaded) : route.abort();
  }

  async function settle(): Promise<RenderedPage> {
    await page.goto(url, { waitUntil: "commit", timeout: 0 });
    const patience = Math.min(PATIENCE_MS, timeout / 2);
    let changedAt = performance.now();
    for (let text = ""; redirect === null; ) {
      await sleep(POLL_MS);
      const latest = String(await page.evaluate("document.body?.innerText.trim() ?? ''"));
      const now = performance.now();
      if (latest !== text) [text, changedAt] = [latest, now];
      const idleMs = pending > 0 ? 0 : now - lastRequestAt;
      const isWaiting = text === "" || /^loading\b.{0,20}$/is.test(text);
      if (idleMs >= patience || (idleMs >= QUIET_MS && now - changedAt >= QUIET_MS && !isWaiting))
        return { html: await page.content() };
    }
    return { redirect };
  }

  await context.route("**/*", (route) => answer(route).catch(() => {}));
  await context.routeWebSocket(/./, (socket) => socket.close());
  let watchdog: NodeJS.Timeout | undefined;
  const timedOut = new Promise<never>((_, reject) => {
    let spent = 0;
    watchdog = setInterval(() => {
      spent += pending === 0 ? POLL_MS : 0;
      if (spent > timeout)
        reject(new FetchFailure("timeout", `its scripts did not finish within ${timeout} ms; --timeout allows longer`));
    }, POLL_MS);
  });
  return Promise.race([settle(), timedOut]).finally(() => clearInterval(watchdog));
}

function fulfil(route: Route, { status, headers, body }: HttpResponse): Promise<void> {
  const kept = Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name));
  return route.fulfill({
    status,
    headers: Object.fromEntries(kept.map(([name, value]) => [name, String(value)])),
    body: body ?? "",
  });
}
