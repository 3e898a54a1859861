import { setTimeout as sleep } from "node:timers/promises";
import { ConditionVariable, withAbort } from "../base/async.ts";
import { ItsyError } from "../base/errors.ts";
import { sumOfCounts } from "../base/format.ts";
import { FolderWatcher } from "../sources/folder/watcher.ts";
import { ownFileTest } from "../sources/lookup.ts";
import type { Backend } from "./backend.ts";
import { CrawlJob } from "./crawl-job.ts";
import type { CrawlRequest } from "./crawl-request.ts";

/** A save may be several steps, so a walk waits for a lull, though not for ever. */
const LULL = { ms: 100, mostMs: 600 };
const POLL_MS = 500;
/** After so long without a change, ranks and templates are worked out again. */
const ANALYSIS_DELAY_MS = 3000;
/** A network drive sends no events, and a burst may lose some. Nor does a folder that could not be watched. */
const RESCAN_MS = { usual: 5 * 60_000, unwatched: 10_000 };

/** Keeps folders' pages up to date. It has the crawl lock only while it works, so other crawls may run in between. */
export class WatchLoop {
  readonly #backend: Backend;
  readonly #request: CrawlRequest;
  readonly #watchers = new Map<string, FolderWatcher>();
  readonly #errors = new Map<string, string | null>();
  readonly #woken = new ConditionVariable();
  #analysis: AbortController | undefined;
  #isAnalysed = true;
  #changedAt = 0;
  #rescanMs = RESCAN_MS.usual;

  constructor(backend: Backend, request: CrawlRequest, seeds: readonly string[]) {
    this.#backend = backend;
    this.#request = request;
    const events = { onChange: () => this.#onChange(), onLimit: () => this.#onLimit() };
    for (const seed of seeds) this.#watchers.set(seed, new FolderWatcher(seed, ownFileTest(backend.path), events));
  }

  /** It ends only by rejecting, with the signal's reason if all is well. */
  async run(): Promise<never> {
    const { signal, onNotice } = this.#request;
    const wake = (): void => this.#woken.wake();
    signal.addEventListener("abort", wake);
    try {
      for (const { seed, error } of await this.#backend.store.sources.list()) this.#errors.set(seed, error);
      await this.#whenFree(() => this.#refresh());
      onNotice?.(`Watching ${[...this.#watchers.keys()].join(", ")} for changes.`);
      for (let scannedAt = performance.now(); ; ) {
        signal.throwIfAborted();
        const isDue = performance.now() - scannedAt >= this.#rescanMs;
        if (isDue) scannedAt = performance.now();
        for (const watcher of this.#watchers.values()) isDue ? watcher.markChanged("") : watcher.poll();
        await this.#step();
      }
    } finally {
      signal.removeEventListener("abort", wake);
      for (const watcher of this.#watchers.values()) watcher.close();
    }
  }

  async #step(): Promise<void> {
    const quietFor = (): number => performance.now() - this.#changedAt;
    if (this.#changed().length > 0) {
      const deadline = performance.now() + LULL.mostMs;
      while (quietFor() < LULL.ms && performance.now() < deadline) await sleep(LULL.ms - quietFor());
      await this.#whenFree(() => this.#refresh());
    } else if (!this.#isAnalysed && quietFor() >= ANALYSIS_DELAY_MS) {
      await this.#whenFree(() => this.#analyse());
    } else {
      await this.#woken.wait(POLL_MS);
    }
  }

  #changed(): [string, FolderWatcher][] {
    return [...this.#watchers].filter(([, watcher]) => watcher.hasChanges);
  }

  async #refresh(): Promise<void> {
    const known = new Set((await this.#backend.store.sources.list()).map(({ seed }) => seed));
    for (const [seed, watcher] of this.#watchers) if (!known.has(seed) && this.#watchers.delete(seed)) watcher.close();
    if (this.#watchers.size === 0) throw new ItsyError("not-found", "the sources that were watched have been removed");
    const walkScopes = new Map(this.#changed().map(([seed, watcher]) => [seed, watcher.takeFocus()]));
    const { onNotice, onChange } = this.#request;
    const job = new CrawlJob(this.#backend, { ...this.#request, onProgress: undefined });
    for (const { resolved, error } of await job.updateFolders(walkScopes)) {
      const { seed } = resolved.source;
      if (error === null) this.#watchers.get(seed)?.trust();
      else if (error !== this.#errors.get(seed)) onNotice?.(error.includes(seed) ? error : `${seed}: ${error}`);
      this.#errors.set(seed, error);
    }
    const { added, updated } = job.progress.changes;
    const changes = { added, updated, removed: job.progress.removed, failed: job.progress.failed };
    if (sumOfCounts(changes) === 0) return;
    this.#isAnalysed = false;
    onChange?.(changes);
  }

  /** It gives way to the next change, and starts again after that. */
  #analyse(): Promise<void> {
    return withAbort([this.#request.signal], async (analysis) => {
      this.#analysis = analysis;
      await this.#backend.indexer.analyse({ signal: analysis.signal }).then(
        () => (this.#isAnalysed = true),
        (error) => analysis.signal.aborted || Promise.reject(error),
      );
    });
  }

  async #whenFree(work: () => Promise<void>): Promise<void> {
    while (!(await this.#backend.store.ifUnlocked(work))) {
      await sleep(POLL_MS);
      this.#request.signal.throwIfAborted();
    }
  }

  #onChange(): void {
    this.#changedAt = performance.now();
    this.#analysis?.abort();
    this.#woken.wake();
  }

  #onLimit(): void {
    if (this.#rescanMs === RESCAN_MS.unwatched) return;
    this.#rescanMs = RESCAN_MS.unwatched;
    this.#request.onNotice?.(
      `the system lets no more folders be watched, so the rest are looked at every ${RESCAN_MS.unwatched / 1000} seconds; on Linux, raise fs.inotify.max_user_watches`,
    );
  }
}
