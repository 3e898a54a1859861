import { refuseUsage } from "../base/errors.ts";
import { sumOfCounts } from "../base/format.ts";
import { rememberedBy } from "../sources/remembered-options.ts";
import type { Backend, BackendOpener } from "./backend.ts";
import { CrawlJob } from "./crawl-job.ts";
import { type CrawlOptions, type CrawlRequest, NOTHING_TO_WATCH, toCrawlRequest } from "./crawl-request.ts";
import { configureEmbedding, embedPages } from "./embedding.ts";
import { checkOcr, readScans, unreadScansOf } from "./ocr/read-scans.ts";
import type { CrawlProgress, CrawlSummary } from "./progress.ts";
import { reconcileSources } from "./reconcile.ts";
import { rememberRules } from "./remembered-rules.ts";
import { selectSources } from "./selection.ts";
import { recordFalseStart, startAlerts } from "./unattended.ts";

/** Crawls, alone under the lock or with a cluster's other workers, and then watches the folders if that is asked for. */
export async function crawl(
  database: BackendOpener,
  sources: readonly string[],
  options: CrawlOptions & { signal: AbortSignal },
): Promise<CrawlSummary> {
  const since = Date.now();
  try {
    return await crawlAndWatch(database, sources, options);
  } catch (error) {
    // The database may be what has failed, and the first error says more.
    await recordFalseStart(database, options, since, error).catch(() => {});
    throw error;
  }
}

async function crawlAndWatch(
  database: BackendOpener,
  sources: readonly string[],
  options: CrawlOptions & { signal: AbortSignal },
): Promise<CrawlSummary> {
  const known = (await database.exists()) ? await (await database.openOrCreate()).store.sources.list() : [];
  const given = await toCrawlRequest(sources, options, await database.currentConfig(), known);
  if (given.flags.ocr && !options.byServer) await checkOcr(given.flags.ocr, options.signal);
  const backend = await (given.named.length + given.configured.length > 0
    ? database.openOrCreate()
    : database.openExisting());
  const { store, shareCrawl } = backend;
  // If `except` has removed every named source, nothing is crawled. An empty list would mean all sources.
  if (options.embedsOnly || (given.named.length === 0 && options.except?.length)) {
    const counts = { added: 0, updated: 0, unchanged: 0, removed: 0, failed: 0, nameOnly: 0, seconds: 0 };
    const summary = { pages: await store.pages.count(), ...counts, skipped: {}, sources: [] };
    if (!options.embedsOnly) return summary;
    await store.locked(() => configureEmbedding(backend, given.embedding, given.config));
    return withEmbedding(backend, given, summary);
  }

  const run = async (): Promise<{ request: CrawlRequest; folders: string[]; summary: CrawlSummary }> => {
    await configureEmbedding(backend, given.embedding, given.config);
    if (given.config) await rememberRules(backend, given.config);
    const request = await reconcileSources(backend, given);
    const chosen = selectSources(await store.sources.list(), request).filter(({ isChosen }) => isChosen);
    for (const { seed, name, options: remembered } of await store.sources.list()) {
      const now = chosen.find(({ source }) => source.seed === seed);
      if (now && !now.options.readers && rememberedBy({ options: remembered }).flags?.readers)
        request.onNotice?.(`${name} has no readers any more, so its pages are open to all; --readers shuts it again`);
    }
    const folders = chosen.flatMap(({ source }) => (source.kind === "folder" ? source.seed : []));
    if (chosen.length === 0)
      refuseUsage('there is no source to crawl; name one, as in "itsy crawl https://example.com/docs/"');
    if (request.watch && folders.length === 0) refuseUsage(NOTHING_TO_WATCH);
    return { request, folders, summary: await (shareCrawl?.(request) ?? new CrawlJob(backend, request).runAlone()) };
  };
  const alert = await startAlerts(store, given);
  const { request, folders, summary } = await (shareCrawl ? run() : store.locked(run)).catch((error) =>
    alert().then(() => Promise.reject(error)),
  );
  const alerted = alert();
  const crawled = selectSources(await store.sources.list(), request).flatMap(({ source, isChosen }) =>
    isChosen ? (source.id ?? []) : [],
  );
  // A watcher reads scans and embeds between changes, so that those need not wait for it.
  if (!request.watch)
    return withScans(backend, request, summary, crawled)
      .then((read) => withEmbedding(backend, request, read))
      .finally(() => alerted);
  const scans = await unreadScansOf(backend, crawled);
  request.onCrawled?.({ ...summary, ...(scans && { scans }) });
  return (await import("./watch.ts")).watchFolders(backend, request, folders, crawled, alert);
}

/** One process reads scans at a time, as with embedding. */
async function withScans(
  backend: Backend,
  { signal, onNotice, onProgress }: CrawlRequest,
  summary: CrawlSummary,
  sources: readonly number[],
): Promise<CrawlSummary> {
  const { store } = backend;
  const scans = await unreadScansOf(backend, sources);
  if (!scans) return summary;
  const progress = progressAfter(summary);
  const read = () =>
    readScans(backend, sources, {
      signal,
      onNotice,
      onProgress: (ocr) => onProgress?.({ phase: "ocr", ...progress(), ocr }),
    });
  if ((await store.scans.waiting(sources)).length === 0) return { ...summary, scans };
  const before = await store.reports.counts(sources);
  const result = await store.whenUnlocked(read, signal);
  const { nameOnly, failed } = await store.reports.counts(sources);
  const failures = summary.failed + sumOfCounts(failed) - sumOfCounts(before.failed);
  return { ...summary, nameOnly, failed: failures, seconds: progress().seconds, scans: result };
}

/** For a phase that follows the crawl, whose counts stay as they are while the time runs on. */
function progressAfter(summary: CrawlSummary): () => Omit<CrawlProgress, "phase"> {
  const started = performance.now();
  const { added, updated, unchanged, failed, pages } = summary;
  const counts = { fetched: added + updated + unchanged + failed, queued: 0, failed, pages };
  return () => ({ ...counts, seconds: Math.round(1000 * summary.seconds + performance.now() - started) / 1000 });
}

/** One process embeds at a time, so that no text is embedded twice. A cluster's other workers wait for it. */
async function withEmbedding(
  backend: Backend,
  { signal, onNotice, onProgress }: CrawlRequest,
  summary: CrawlSummary,
): Promise<CrawlSummary> {
  if ((await backend.store.vectors.state()) === null) return summary;
  const progress = progressAfter(summary);
  const embed = () =>
    embedPages(backend, {
      signal,
      onNotice,
      onProgress: (embedding) => onProgress?.({ phase: "embedding", ...progress(), embedding }),
    });
  const embedding = await backend.store.whenUnlocked(embed, signal);
  return { ...summary, seconds: progress().seconds, embedding };
}
