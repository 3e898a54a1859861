import type { Backend } from "./backend.ts";
import { CrawlJob } from "./crawl-job.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import type { CrawlSummary } from "./crawl-types.ts";
import { reconcileSources } from "./reconcile.ts";

/** Crawls, alone under the lock or with other processes, and then watches the crawl's folders if that is asked for. */
export async function crawl(backend: Backend, given: CrawlRequest & { signal: AbortSignal }): Promise<CrawlSummary> {
  const { join } = backend;
  const unlock = join ? undefined : await backend.store.lock();
  const request = await reconcileSources(backend, given).catch(async (error) => {
    await unlock?.();
    throw error;
  });
  const job = join
    ? new (await import("./shared/shared-job.ts")).SharedJob(join, request)
    : new CrawlJob(backend, request);
  const summary = await job.run().finally(unlock);
  if (!request.watch) return summary;
  request.onCrawled?.(summary);
  const { Watch } = await import("./watch.ts");
  return new Watch(backend, request, job.folders).run();
}
