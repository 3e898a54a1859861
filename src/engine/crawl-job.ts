import { unlessAborted } from "../base/abort.ts";
import { ItsyError } from "../base/errors.ts";
import { sumOfCounts } from "../base/numbers.ts";
import { diagnose, NEARLY_EMPTY } from "../crawl/diagnosis.ts";
import { redraw, trim } from "../crawl/narrow.ts";
import { Credentials } from "../crawl/net/credentials.ts";
import { Profile } from "../crawl/profile.ts";
import { Profiles } from "../crawl/profiles.ts";
import { findChromium, NO_CHROMIUM } from "../crawl/render/chromium.ts";
import type { Focus } from "../sources/folder/folder-import.ts";
import type { Backend } from "./backend.ts";
import { type CrawlRequest, NOTHING_TO_WATCH } from "./crawl-request.ts";
import type { CrawlSummary, WatchedChanges } from "./crawl-types.ts";
import { gather } from "./gather.ts";
import { type Chosen, Run } from "./run.ts";
import { type Selected, selectSources } from "./selection.ts";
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
      const selected = await this.#select();
      const folders = selected.filter(({ source, isChosen }) => isChosen && source.kind === "folder");
      this.folders = folders.map(({ source }) => source.seed);
      if (request.watch && folders.length === 0) throw new ItsyError("usage", NOTHING_TO_WATCH);
      const chosen = await this.#update(selected);
      await backend.store.crawl.sweep();
      await indexer.analyse(true, stop.signal);
      return this.#conclude(chosen);
    });
  }

  /** Makes the changes in parts of folders searchable, and leaves out every pass over all pages. Both maps are by seed. */
  touchUp(
    focuses: ReadonlyMap<string, Focus>,
  ): Promise<{ changes: WatchedChanges; errors: Map<string, string | null> }> {
    const { backend, meter, indexer, stop } = this.#run;
    return this.#stoppably(async () => {
      const selected = (await this.#select()).filter(({ source }) => focuses.has(source.seed));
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

  async #select(): Promise<Selected[]> {
    const { named, configured, flags, reset } = this.#run.request;
    const selected = selectSources(await this.#run.backend.store.sources.list(), configured, named, flags, reset);
    if (selected.length > 0) return selected;
    throw new ItsyError("usage", 'there is no source to crawl; name one, as in "itsy crawl https://example.com/docs/"');
  }

  async #update(selected: readonly Selected[], focuses?: ReadonlyMap<string, Focus>): Promise<Chosen[]> {
    await this.#run.backend.index.resetIfUnusable(false);
    const { chosen, profiles } = await this.#choose(selected);
    const able = chosen.filter(({ error }) => error === null);
    for (const { profile } of able) await this.#begin(profile);
    await gather(this.#run, able, profiles, focuses);
    this.#run.meter.set({ phase: "indexing", queued: 0 });
    await settle(this.#run, able);
    return chosen;
  }

  async #choose(selected: readonly Selected[]): Promise<{ chosen: Chosen[]; profiles: Profiles }> {
    const { sources } = this.#run.backend.store;
    const all: Profile[] = [];
    const chosen: Chosen[] = [];
    for (const { source, options, isChosen, fault: lack } of selected) {
      const { credentials, fault } = equip({ source, options, isChosen, fault: lack });
      // A source that cannot run stays exactly as it was.
      const isSaved = source.id === undefined || (isChosen && fault === null);
      const profile = new Profile(
        isSaved ? await sources.save(source) : { ...source, id: source.id ?? 0 },
        // A page in a mirror needs its assets, whichever source's options it is fetched with.
        this.#run.request.downloads ? { ...options, assets: true, downloads: true } : options,
        credentials,
        fault,
      );
      if (source.kind === "web") all.push(profile);
      if (isChosen) chosen.push({ profile, error: fault, seedWall: null });
    }
    return { chosen, profiles: new Profiles(all) };
  }

  /** Starts a source's crawl, unless one is unfinished, and drops what its options no longer take in. */
  async #begin(profile: Profile): Promise<void> {
    const { backend, meter, startedAt } = this.#run;
    const { crawl, sources } = backend.store;
    const { source, boundary, options } = profile;
    const resumes = source.kind === "web" && source.startedAt !== null && source.finishedAt === null;
    // A folder has no queue, and its walk holds each file against the options.
    const isWalked = source.kind === "folder";
    if (!resumes && !isWalked) await crawl.begin(source.id);
    if (source.options.boundary !== boundary.signature) {
      if (!isWalked) meter.removed += await redraw(crawl, source.id, boundary);
      meter.removed += await trim(crawl, source.id, options.maxPages);
    }
    profile.update(
      await sources.save({
        ...source,
        ...(!resumes && { startedAt, finishedAt: null }),
        error: null,
        options: { ...source.options, boundary: boundary.signature },
      }),
    );
  }

  async #conclude(chosen: readonly Chosen[]): Promise<CrawlSummary> {
    const { backend, request, meter, badLines } = this.#run;
    const { store } = backend;
    const sources: CrawlSummary["sources"] = [];
    for (const one of chosen) {
      const { source, options, fault } = one.profile;
      const { pages } = await store.reports.tally([source.id]);
      const isSuspiciouslySmall = source.kind !== "folder" && pages <= NEARLY_EMPTY && pages < options.maxPages;
      if (one.error === null && (pages === 0 || isSuspiciouslySmall)) {
        const cause = await diagnose(store, one.profile, one.seedWall);
        if (pages === 0) one.error = `no page was found: ${cause ?? `${source.seed} holds or lists none`}`;
        else if (cause)
          request.onNotice?.(`${source.name}: only ${pages === 1 ? "1 page" : `${pages} pages`}: ${cause}`);
      }
      if (fault === null) await markFinished(this.#run, one);
      sources.push({ name: source.name, pages, error: one.error });
    }
    for (const outline of request.badOutlines) sources.push({ name: outline.name, pages: 0, error: outline.error });
    const { failed, skipped } = await store.reports.tally(
      chosen.filter(({ profile }) => profile.fault === null).map(({ profile }) => profile.source.id),
    );
    const { changes, removed, seconds } = meter;
    const failures = badLines + sumOfCounts(failed);
    return { pages: await store.pages.count(), ...changes, removed, failed: failures, skipped, seconds, sources };
  }
}

function equip({ source, options, fault }: Selected): { credentials: Credentials; fault: string | null } {
  const none = new Credentials(source.seed, [], undefined);
  if (source.kind !== "web" || fault !== null) return { credentials: none, fault };
  if (options.render && !findChromium()) return { credentials: none, fault: NO_CHROMIUM };
  try {
    return { credentials: new Credentials(source.seed, options.header ?? [], options.cookies), fault: null };
  } catch (error) {
    if (!(error instanceof ItsyError)) throw error;
    return { credentials: none, fault: error.message };
  }
}
