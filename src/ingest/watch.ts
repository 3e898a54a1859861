import { setTimeout as sleep } from "node:timers/promises";
import { ConditionVariable, withAbort } from "../base/async.ts";
import { ItsyError } from "../base/errors.ts";
import { counted, sumOfCounts } from "../base/format.ts";
import type { EmbeddingProgress } from "../indexing/embedder.ts";
import { FolderWatcher } from "../sources/folder/watcher.ts";
import { ownFileTest } from "../sources/lookup.ts";
import type { Backend } from "./backend.ts";
import { CrawlJob } from "./crawl-job.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import { embedPages } from "./embedding.ts";
import { readScans } from "./ocr/read-scans.ts";
import { describeEmbedding, describeOcr } from "./progress.ts";

/** A save may be several steps, so a walk waits for a lull, though not for ever. */
const LULL = { ms: 100, mostMs: 600 };
const PROGRESS_MS = 10_000;
const EMBED_RETRY_MS = 60_000;
const POLL_MS = 500;
/** After so long without a change, ranks and templates are worked out again. */
const ANALYSIS_DELAY_MS = 3000;
/** A network drive sends no events, and a burst may lose some. Nor does a folder that could not be watched. */
const RESCAN_MS = { usual: 5 * 60_000, unwatched: 10_000 };

/**
 * Keeps folders' pages up to date. It has the crawl lock only while it works, so other crawls may run in between. It
 * ends only by rejecting, with the signal's reason if all is well. `crawled` has the sources whose scans it reads.
 */
export async function watchFolders(
  backend: Backend,
  request: CrawlRequest,
  seeds: readonly string[],
  crawled: readonly number[],
  alert: () => Promise<void>,
): Promise<never> {
  const { store, indexer } = backend;
  const { signal, onNotice } = request;
  const errors = new Map((await store.sources.list()).map(({ seed, error }) => [seed, error]));
  const isOwnFile = ownFileTest(backend.path);
  const watchers = new Map(seeds.map((seed) => [seed, new FolderWatcher({ seed, isOwnFile, onChange, onLimit })]));
  const woken = new ConditionVariable();
  let analysis: AbortController | undefined;
  let isAnalysed = true;
  let hasReadScans = false;
  let ocrError: string | null = null;
  let embedsAt = 0;
  let embeddingError: string | null = null;
  let changedAt = 0;
  let rescanMs = RESCAN_MS.usual;
  const wake = (): void => woken.wake();
  const quietFor = (): number => performance.now() - changedAt;
  const changed = (): [string, FolderWatcher][] => [...watchers].filter(([, watcher]) => watcher.hasChanges);

  signal.addEventListener("abort", wake);
  try {
    await whenFree(refresh);
    onNotice?.(`Watching ${[...watchers.keys()].join(", ")} for changes.`);
    for (let scannedAt = performance.now(); ; ) {
      signal.throwIfAborted();
      const isDue = performance.now() - scannedAt >= rescanMs;
      if (isDue) scannedAt = performance.now();
      for (const watcher of watchers.values()) isDue ? watcher.markChanged("") : watcher.poll();
      await step();
    }
  } finally {
    signal.removeEventListener("abort", wake);
    for (const watcher of watchers.values()) watcher.close();
  }

  async function step(): Promise<void> {
    if (changed().length > 0) {
      const deadline = performance.now() + LULL.mostMs;
      while (quietFor() < LULL.ms && performance.now() < deadline) await sleep(LULL.ms - quietFor());
      await whenFree(refresh);
    } else if (!hasReadScans) {
      await whenFree(() => withAbort([signal], recognise));
    } else if (performance.now() >= embedsAt) {
      await whenFree(() => withAbort([signal], embed));
    } else if (!isAnalysed && quietFor() >= ANALYSIS_DELAY_MS) {
      await whenFree(() => withAbort([signal], analyse));
    } else {
      await woken.wait(POLL_MS);
    }
  }

  async function refresh(): Promise<void> {
    const known = new Set((await store.sources.list()).map(({ seed }) => seed));
    for (const [seed, watcher] of watchers) if (!known.has(seed) && watchers.delete(seed)) watcher.close();
    if (watchers.size === 0) throw new ItsyError("not-found", "the sources that were watched have been removed");
    const walkScopes = new Map(changed().map(([seed, watcher]) => [seed, watcher.takeFocus()]));
    const job = new CrawlJob(backend, { ...request, onProgress: undefined });
    for (const { resolved, error } of await job.updateFolders(walkScopes)) {
      const { seed } = resolved.source;
      if (error === null) watchers.get(seed)?.trust();
      else if (error !== errors.get(seed)) onNotice?.(error.includes(seed) ? error : `${seed}: ${error}`);
      errors.set(seed, error);
    }
    void alert();
    hasReadScans = false;
    const { added, updated } = job.progress.changes;
    const changes = { added, updated, removed: job.progress.removed, failed: job.progress.failed };
    if (sumOfCounts(changes) === 0) return;
    [isAnalysed, embedsAt] = [false, 0];
    request.onChange?.(changes);
  }

  /** It gives way to the next change, and starts again after that. */
  async function analyse(controller: AbortController): Promise<void> {
    analysis = controller;
    try {
      await indexer.analyse({ signal: controller.signal });
      await embed(controller);
      isAnalysed = true;
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    }
  }

  /** It too gives way to the next change, whose words must not wait for a model. */
  async function embed(controller: AbortController): Promise<void> {
    analysis = controller;
    const onProgress = reportingBy(describeEmbedding);
    try {
      const error = (await embedPages(backend, { signal: controller.signal, onNotice, onProgress }))?.error ?? null;
      if (error !== null && error !== embeddingError) onNotice?.(error);
      embeddingError = error;
      embedsAt = error === null ? Number.POSITIVE_INFINITY : performance.now() + EMBED_RETRY_MS;
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    }
  }

  /** It gives way as well, and keeps the pages that it has read. */
  async function recognise(controller: AbortController): Promise<void> {
    analysis = controller;
    const run = { signal: controller.signal, onNotice, onProgress: reportingBy(describeOcr) };
    try {
      await store.scans.dropUnusedRecognitions();
      const { read = 0, error = null } = (await readScans(backend, crawled, run)) ?? {};
      if (read > 0) onNotice?.(`${counted(read, "scan")} read.`);
      if (read > 0) embedsAt = 0;
      if (error !== null && error !== ocrError) onNotice?.(error);
      [ocrError, hasReadScans] = [error, true];
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    }
  }

  function reportingBy(describe: (progress: EmbeddingProgress) => string): (progress: EmbeddingProgress) => void {
    let reportedAt = performance.now();
    return (progress) => {
      if (performance.now() - reportedAt < PROGRESS_MS) return;
      reportedAt = performance.now();
      onNotice?.(describe(progress));
    };
  }

  function whenFree(work: () => Promise<void>): Promise<void> {
    return store.whenUnlocked(work, signal);
  }

  function onChange(): void {
    changedAt = performance.now();
    analysis?.abort();
    wake();
  }

  function onLimit(): void {
    if (rescanMs === RESCAN_MS.unwatched) return;
    rescanMs = RESCAN_MS.unwatched;
    onNotice?.(
      `the system lets no more folders be watched, so the rest are looked at every ${RESCAN_MS.unwatched / 1000} seconds; on Linux, raise fs.inotify.max_user_watches`,
    );
  }
}
