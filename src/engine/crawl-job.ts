import { unlessAborted } from "../base/abort.ts";
import { sumOf } from "../base/collections.ts";
import { ItsyError } from "../base/errors.ts";
import { pageLimit } from "../crawl/boundary.ts";
import { diagnose, NEARLY_EMPTY } from "../crawl/diagnosis.ts";
import { redraw, trim } from "../crawl/narrow.ts";
import { Credentials } from "../crawl/net/credentials.ts";
import { Profile } from "../crawl/profile.ts";
import { Profiles } from "../crawl/profiles.ts";
import { findChromium, NO_CHROMIUM } from "../crawl/render/chromium.ts";
import { isStandIn, STAND_INS } from "../crawl/seed.ts";
import { WebCrawl } from "../crawl/web-crawl.ts";
import type { Wall } from "../extract/walls.ts";
import { Indexer } from "../indexing/indexer.ts";
import { LiveIndexer } from "../indexing/live-indexer.ts";
import { importRecords } from "../sources/record-import.ts";
import type { Cause, Receipt, Visit } from "../store/crawl.ts";
import type { Backend } from "./backend.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import type { CrawlSummary } from "./crawl-types.ts";
import { objectionTo } from "./guard.ts";
import { Meter } from "./meter.ts";
import { type Selected, selectSources } from "./selection.ts";

/** A document that is larger than this when packed may take seconds to index. */
const HUGE_DOCUMENT_BYTES = 2 ** 19;
const HUGE_DOCUMENT_GRACE_MS = 1200;

/** A source that this crawl is about. */
interface Chosen {
  profile: Profile;
  error: string | null;
  seedWall: Wall | null;
}

/** One run of `crawl`, from the choice of sources to the summary. The caller holds the crawl lock. */
export class CrawlJob {
  readonly #backend: Backend;
  readonly #request: CrawlRequest;
  readonly #meter: Meter;
  readonly #indexer: Indexer;
  readonly #stop = new AbortController();
  readonly #startedAt = Date.now();
  #badLines = 0;
  #mayIndexSlowly = false;

  constructor(backend: Backend, request: CrawlRequest) {
    this.#backend = backend;
    this.#request = request;
    this.#meter = new Meter(request.onProgress);
    this.#indexer = new Indexer(backend.store.pages, backend.index);
  }

  /** A stopped crawl waits for what it has stored to be indexed, but leaves a huge page to the next crawl. */
  async run(): Promise<CrawlSummary> {
    const work = this.#run();
    return unlessAborted(work, this.#stop.signal, HUGE_DOCUMENT_GRACE_MS).catch((error) =>
      this.#mayIndexSlowly ? Promise.reject(error) : work,
    );
  }

  async #run(): Promise<CrawlSummary> {
    const { store, index } = this.#backend;
    const { signal } = this.#request;
    const relay = (): void => this.#stop.abort(signal?.reason);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", relay);
    try {
      await index.resetIfUnusable(false);
      const { chosen, profiles } = await this.#choose();
      const able = chosen.filter(({ error }) => error === null);
      for (const { profile } of able) await this.#begin(profile);
      await this.#gather(able, profiles);
      this.#meter.set({ phase: "indexing", queued: 0 });
      await this.#settle(able);
      await store.crawl.sweep();
      await this.#indexer.analyse(true, this.#stop.signal);
      return await this.#conclude(chosen);
    } catch (error) {
      this.#stop.signal.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener("abort", relay);
    }
  }

  async #choose(): Promise<{ chosen: Chosen[]; profiles: Profiles }> {
    const { sources } = this.#backend.store;
    const { named, configured, flags, reset } = this.#request;
    const selected = selectSources(await sources.list(), configured, named, flags, reset);
    if (selected.length === 0)
      throw new ItsyError(
        "usage",
        'there is no source to crawl; name one, as in "itsy crawl https://example.com/docs/"',
      );
    const all: Profile[] = [];
    const chosen: Chosen[] = [];
    for (const { source, options, isChosen, fault: lack } of selected) {
      const { credentials, fault } = equip({ source, options, isChosen, fault: lack });
      // A source that cannot run stays exactly as it was.
      const isSaved = source.id === undefined || (isChosen && fault === null);
      const profile = new Profile(
        isSaved ? await sources.save(source) : { ...source, id: source.id ?? 0 },
        options,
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
    const { crawl, sources } = this.#backend.store;
    const { source, boundary, options } = profile;
    const resumes = source.kind === "web" && source.startedAt !== null && source.finishedAt === null;
    if (!resumes) await crawl.begin(source.id);
    if (source.options.boundary !== boundary.signature) {
      this.#meter.removed +=
        (await redraw(crawl, source.id, boundary)) + (await trim(crawl, source.id, options.maxPages));
    }
    const times = resumes ? {} : { startedAt: this.#startedAt, finishedAt: null };
    profile.update(
      await sources.save({
        ...source,
        ...times,
        error: null,
        options: { ...source.options, boundary: boundary.signature },
      }),
    );
  }

  /** Fetches and imports, with the index close behind. */
  async #gather(able: readonly Chosen[], profiles: Profiles): Promise<void> {
    const { store, index, workers } = this.#backend;
    const { signal } = this.#stop;
    const onError = (error: unknown): void => this.#stop.abort(error);
    const pages = await store.pages.count();
    const counts = await Promise.all(able.map(({ profile }) => store.crawl.counts(profile.source.id)));
    this.#meter.set({ pages, queued: sumOf(counts, ({ queued }) => queued) });
    this.#mayIndexSlowly = (await store.pages.countChanges()) > 0;
    const live = new LiveIndexer(this.#indexer, index, pages, signal, onError);
    const onStored = (visits: readonly Visit[], receipt: Receipt): Promise<void> => {
      this.#meter.count(visits, receipt);
      const changed = changedPages(visits, receipt);
      this.#mayIndexSlowly ||= changed.some(({ bytes }) => bytes > HUGE_DOCUMENT_BYTES);
      return live.notice(changed);
    };

    const crawlWeb = async (web: readonly Chosen[]): Promise<void> => {
      if (web.length === 0) return;
      workers.warmUp();
      const { concurrency, force, onNotice: notify = () => {} } = this.#request;
      const crawl = new WebCrawl({ store, workers, profiles, concurrency, force, signal, onError, onStored, notify });
      const runs = await crawl.run(
        web.map(({ profile }) => profile),
        this.#startedAt,
      );
      for (const [i, { error, seedWall }] of runs.entries()) Object.assign(web[i], { error, seedWall });
    };
    const importAll = async (files: readonly Chosen[]): Promise<void> => {
      for (const file of files) {
        const { source, options, recipe } = file.profile;
        const setup = {
          store: store.crawl,
          workers,
          source,
          language: recipe.language,
          maxLineLength: options.maxBytes,
          signal,
          onStored,
        };
        const { error, badLines } = await importRecords({ ...setup, refusalOf: recordRefusals(file.profile) });
        file.error = error;
        this.#badLines += badLines;
      }
    };
    const ofKind = (kind: string): Chosen[] => able.filter(({ profile }) => profile.source.kind === kind);
    // When the crawl is stopped, the index works off what it has while the last visits are stored.
    let indexing: Promise<void> | undefined;
    const hurry = (): void => {
      indexing = live.stop().catch(onError);
    };
    signal.addEventListener("abort", hurry);
    await Promise.all([crawlWeb(ofKind("web")).catch(onError), importAll(ofKind("records")).catch(onError)]);
    signal.removeEventListener("abort", hurry);
    // The rest goes after it, as starting another thread takes longer than waiting for that one.
    await indexing;
    await live.stop().catch(onError);
    this.#meter.set({});
    signal.throwIfAborted();
  }

  /** Sources may share pages, so every harmful refresh is taken back before any other is made final. */
  async #settle(able: readonly Chosen[]): Promise<void> {
    const { crawl } = this.#backend.store;
    // Where a redirect leads is known only now, and a login form or a notice need not have a telling address.
    for (const { profile, seedWall, error } of this.#request.force ? [] : able)
      await crawl.spareRedirected(profile.source.id, STAND_INS, error !== null && isStandIn(seedWall));
    const objections = await Promise.all(
      able.map(async ({ profile }) => objectionTo(await crawl.damage(profile.source.id))),
    );
    for (const [i, chosen] of able.entries()) {
      if (objections[i] === null || this.#request.force) continue;
      await crawl.takeBack(chosen.profile.source.id);
      this.#meter.discount(chosen.profile.source.id);
      chosen.error = chosen.error ? `${chosen.error}; also ${objections[i]}` : objections[i];
      await this.#markFinished(chosen);
    }
    for (const chosen of able.filter(({ profile }) => profile.source.finishedAt === null)) {
      const { source, options } = chosen.profile;
      this.#meter.removed += (await crawl.finish(source.id)) + (await trim(crawl, source.id, options.maxPages));
    }
  }

  async #markFinished({ profile, error }: Chosen): Promise<void> {
    profile.update(await this.#backend.store.sources.save({ ...profile.source, finishedAt: Date.now(), error }));
  }

  async #conclude(chosen: readonly Chosen[]): Promise<CrawlSummary> {
    const { store } = this.#backend;
    const sources: CrawlSummary["sources"] = [];
    for (const one of chosen) {
      const { source, options, fault } = one.profile;
      const { pages } = await store.reports.tally([source.id]);
      if (one.error === null && (pages === 0 || (pages <= NEARLY_EMPTY && pages < options.maxPages))) {
        const cause = await diagnose(store, one.profile, one.seedWall);
        if (pages === 0) one.error = `no page was found: ${cause ?? `${source.seed} holds or lists none`}`;
        else if (cause)
          this.#request.onNotice?.(`${source.name}: only ${pages === 1 ? "1 page" : `${pages} pages`}: ${cause}`);
      }
      if (fault === null) await this.#markFinished(one);
      sources.push({ name: source.name, pages, error: one.error });
    }
    const { failed, skipped } = await store.reports.tally(
      chosen.filter(({ profile }) => profile.fault === null).map(({ profile }) => profile.source.id),
    );
    const { changes, removed, seconds } = this.#meter;
    const failures = this.#badLines + sumOf(Object.values(failed), (count) => count);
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

function recordRefusals({ boundary, options }: Profile): (url: string) => Cause | null {
  let admitted = 0;
  return (url) =>
    boundary.refusalOf({ url, role: "page", depth: 0 }) ??
    (admitted++ < options.maxPages ? null : pageLimit(options.maxPages));
}

function changedPages(visits: readonly Visit[], receipt: Receipt): { url: string; bytes: number; isNew: boolean }[] {
  return visits.flatMap(({ entry, outcome }, i) => {
    const { change } = receipt.visits[i];
    if (outcome?.kind !== "changed" || (change !== "added" && change !== "updated")) return [];
    return { url: entry.url, bytes: outcome.version.document?.bytes.length ?? 0, isNew: change === "added" };
  });
}
