// What is done around a crawl that nobody is watching.

import { isItsyError, messageOf } from "../base/errors.ts";
import type { Store } from "../storage/store.ts";
import type { BackendOpener } from "./backend.ts";
import type { CrawlOptions, CrawlRequest } from "./crawl-request.ts";
import { lastCrawls } from "./source-health.ts";

/**
 * Starts to post what earlier crawls have left undelivered, and returns the function that posts what is new. A server
 * posts for its own crawls.
 */
export async function startAlerts(store: Store, request: CrawlRequest): Promise<() => Promise<void>> {
  const { webhook: url, flags, config, byServer, signal, onNotice = () => {} } = request;
  if (byServer || (url ?? config?.webhook) === undefined) return async () => {};
  const webhook = (await import("./webhook.ts")).Webhook.of({ ...flags, webhook: url }, config, onNotice);
  // Once this crawl has the lock, one that has died would seem to be running.
  await store.history.markDied([...(await lastCrawls(store)).values()].filter(({ result }) => result === "died"));
  const deliver = async (): Promise<void> => webhook?.deliver(store, signal);
  void deliver();
  return deliver;
}

/** A scheduled refresh that could not even begin, as with a broken `itsy.toml`, has failed for each of its sources. */
export async function recordFalseStart(
  database: BackendOpener,
  { due, signal }: CrawlOptions,
  since: number,
  error: unknown,
): Promise<void> {
  if (!due || signal?.aborted || isItsyError(error, "busy") || !(await database.exists())) return;
  const { store } = await database.openOrCreate();
  const [seeds, crawls] = [new Set(due), await lastCrawls(store)];
  for (const { id, seed } of await store.sources.list()) {
    const last = crawls.get(id);
    if (seeds.has(seed) && last?.result !== "running" && (last?.endedAt ?? 0) <= since)
      await store.history.end(id, { result: "failed", error: messageOf(error) });
  }
}
