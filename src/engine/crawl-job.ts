import { unlessAborted } from "../base/abort.ts";
import type { Focus } from "../sources/folder/folder-import.ts";
import type { Backend } from "./backend.ts";
import { conclude, summarise } from "./conclude.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import type { CrawlSummary, WatchedChanges } from "./crawl-types.ts";
import { gather } from "./gather.ts";
import { begin, choose, foldersIn, select } from "./prepare.ts";
import { type Chosen, Run } from "./run.ts";
import type { Selected } from "./selection.ts";
import { markFinished, settle } from "./settle.ts";

const HUGE_DOCUMENT_GRACE_MS = 1200;

/** One run of `crawl`, from the choice of sources to the summary. The caller holds the crawl lock. */
export class CrawlJob {
  /** The seeds of the folders that it was about. */
  folders: string[] = [];
  readonly #run: Run;

  constructor(backend: Backend, request: CrawlRequest) {
    this.#run = new Run(backend, request);
  }

  run(): Promise<CrawlSummary> {
    const { backend, request, indexer, stop } = this.#run;
    return this.#stoppably(async () => {
      const selected = await select(this.#run);
      this.folders = foldersIn(selected, request.watch);
      const chosen = await this.#update(selected);
      await backend.store.crawl.sweep();
      await indexer.analyse(true, stop.signal);
      return summarise(this.#run, await conclude(this.#run, chosen));
    });
  }

  /** Makes the changes in parts of folders searchable, and leaves out every pass over all pages. Both maps are by seed. */
  touchUp(
    focuses: ReadonlyMap<string, Focus>,
  ): Promise<{ changes: WatchedChanges; errors: Map<string, string | null> }> {
    const { backend, meter, indexer, stop } = this.#run;
    return this.#stoppably(async () => {
      const selected = (await select(this.#run)).filter(({ source }) => focuses.has(source.seed));
      const chosen = await this.#update(selected, focuses);
      await indexer.catchUp(stop.signal);
      await backend.index.tidy(false, stop.signal);
      for (const one of chosen) await markFinished(this.#run, one);
      const { added, updated } = meter.changes;
      return {
        changes: { added, updated, removed: meter.removed, failed: meter.failed },
        errors: new Map(chosen.map(({ profile, error }) => [profile.source.seed, error])),
      };
    });
  }

  /** A stopped crawl waits for what it has stored to be indexed, but leaves a huge page to the next crawl. */
  async #stoppably<Result>(work: () => Promise<Result>): Promise<Result> {
    const { request, stop } = this.#run;
    const relay = (): void => stop.abort(request.signal?.reason);
    request.signal?.throwIfAborted();
    request.signal?.addEventListener("abort", relay);
    const working = work()
      .catch((error) => Promise.reject(stop.signal.aborted ? stop.signal.reason : error))
      .finally(() => request.signal?.removeEventListener("abort", relay));
    return unlessAborted(working, stop.signal, HUGE_DOCUMENT_GRACE_MS).catch((error) =>
      this.#run.mayIndexSlowly ? Promise.reject(error) : working,
    );
  }

  async #update(selected: readonly Selected[], focuses?: ReadonlyMap<string, Focus>): Promise<Chosen[]> {
    await this.#run.backend.index.resetIfUnusable(false);
    const { chosen, profiles } = await choose(this.#run, selected);
    const able = chosen.filter(({ error }) => error === null);
    for (const one of able) await begin(this.#run, one);
    await gather(this.#run, able, profiles, focuses);
    this.#run.meter.set({ phase: "indexing", queued: 0 });
    await settle(this.#run, able, focuses !== undefined);
    return chosen;
  }
}
