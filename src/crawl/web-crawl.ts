import type { Lane, Receipt, Visit } from "../store/crawl.ts";
import type { Store } from "../store/store.ts";
import { blockTest } from "../url/glob.ts";
import { hostnameOf, originOf } from "../url/parts.ts";
import type { Workers } from "../workers/workers.ts";
import { Committer } from "./committer.ts";
import { followRedirects } from "./follow.ts";
import { SYSTEM_CLOCK } from "./frontier/clock.ts";
import { BACK_QUEUES_PER_CONNECTION, Frontier } from "./frontier/frontier.ts";
import { Turns } from "./frontier/turns.ts";
import { retireSeeds } from "./narrow.ts";
import type { FetchFailure } from "./net/failure.ts";
import { Fetcher } from "./net/fetcher.ts";
import { PrivateHosts } from "./net/private-hosts.ts";
import type { Profile } from "./profile.ts";
import type { Profiles } from "./profiles.ts";
import { Reader } from "./reader.ts";
import { MAX_REDIRECTS } from "./redirects.ts";
import { Renderer } from "./render/renderer.ts";
import { Resources } from "./render/resources.ts";
import { RobotsGate } from "./robots/gate.ts";
import { readSeed } from "./seed.ts";
import { SourceRun } from "./source-run.ts";
import type { Territory } from "./territory.ts";
import { SeenText } from "./traps.ts";
import { Visits } from "./visits.ts";

/** With a delay only one request is in flight, and one more is ready to follow it. */
const DELAYED_LANE_WIDTH = 2;

export interface WebCrawlSetup {
  store: Store;
  workers: Workers;
  profiles: Profiles;
  territory: Territory;
  concurrency: number;
  force: boolean;
  signal: AbortSignal;
  /** Must abort `signal`. */
  onError(error: unknown): void;
  onStored(visits: readonly Visit[], receipt: Receipt): Promise<void>;
  notify(message: string): void;
}

/** Crawls web sources side by side, until their queues are empty or the signal stops it. */
export class WebCrawl {
  readonly #setup: WebCrawlSetup;
  readonly #runs = new Map<number, SourceRun>();
  readonly #turns: Turns;
  readonly #fetcher: Fetcher;
  readonly #robots: RobotsGate;
  readonly #renderer: Renderer;
  readonly #committer: Committer;
  readonly #visits: Visits;
  readonly #frontier: Frontier;
  #isBlocked = blockTest([]);

  constructor(setup: WebCrawlSetup) {
    const { store, workers, profiles, territory, concurrency, force, signal, onError, notify } = setup;
    this.#setup = setup;
    const privateHosts = new PrivateHosts(profiles.all.map(({ source }) => hostnameOf(source.seed)));
    this.#turns = new Turns(SYSTEM_CLOCK, concurrency, (hostname) => territory.mayAsk(hostname));
    const fetcher = new Fetcher(this.#turns, privateHosts, signal, {
      onHostLeft: (...args) => this.#onHostLeft(...args),
      notify,
    });
    const robots = new RobotsGate(fetcher, notify);
    this.#fetcher = fetcher;
    this.#robots = robots;
    this.#renderer = new Renderer(new Resources(fetcher, robots), signal);
    this.#committer = new Committer(
      store.crawl,
      () => this.#visits.active,
      (visits, receipt) => this.#onStored(visits, receipt),
    );
    const reader = new Reader({
      store: store.crawl,
      fetcher,
      robots,
      workers,
      renderer: this.#renderer,
      tokens: profiles.tokens,
      signal,
    });
    this.#visits = new Visits({
      reader,
      committer: this.#committer,
      profiles,
      robots,
      force,
      isBlocked: (url) => this.#isBlocked(url),
      hopsTo: (url) => territory.hopsTo(url),
      signal,
      onError,
    });
    const widthOf = (lane: Lane): number => {
      if (!territory.mayServe(lane)) return 0;
      const { delayMs, perHost } = this.#runOf(lane.source).profile.termsFor(lane.host);
      return Math.min(territory.maxWidth(), delayMs > 0 ? DELAYED_LANE_WIDTH : 2 * perHost);
    };
    this.#frontier = new Frontier(
      store.crawl,
      { start: (task) => this.#visits.start(this.#runOf(task.source), task), widthOf },
      BACK_QUEUES_PER_CONNECTION * concurrency,
      signal,
      onError,
    );
  }

  /** Each source's crawl must have been begun in the store. */
  async run(chosen: readonly Profile[], startedAt: number): Promise<SourceRun[]> {
    const { store, profiles, territory } = this.#setup;
    const seen = new SeenText();
    try {
      for (const profile of chosen)
        this.#runs.set(profile.source.id, new SourceRun(profile, profiles, await territory.budgetOf(profile), seen));
      this.#isBlocked = blockTest(await store.pages.blockedPatterns());
      for (const [host, until] of await store.crawl.pauses(Date.now())) this.#fetcher.pause(host, until - Date.now());
      await territory.work({
        runs: this.#runs,
        frontier: this.#frontier,
        turns: this.#turns,
        fetcher: this.#fetcher,
        readSeed: (run) => this.#readSeed(run, startedAt),
        fetchCookies: async ({ profile }) =>
          void (await followRedirects(this.#fetcher, this.#robots, profile.source.seed, profile, MAX_REDIRECTS)),
      });
    } finally {
      await Promise.all([this.#fetcher.close(), this.#renderer.close()]);
    }
    return [...this.#runs.values()];
  }

  async #readSeed(run: SourceRun, startedAt: number): Promise<void> {
    const { store, profiles, notify } = this.#setup;
    const landing = await readSeed(run, { visits: this.#visits, sources: store.sources, profiles, startedAt, notify });
    if (landing !== null) {
      run.removed = await retireSeeds(store.crawl, run.profile, run.seedRoute);
      run.budget.giveBack(run.removed);
    }
    if (landing !== null && !run.profile.boundary.isListedOnly)
      await this.#committer.add([], await this.#visits.sitemapsOf(run, landing));
  }

  async #onStored(visits: readonly Visit[], receipt: Receipt): Promise<void> {
    for (const lane of receipt.lanes) if (this.#runOf(lane.source).isOpen) this.#frontier.add(lane);
    this.#isBlocked = blockTest(await this.#setup.store.pages.blockedPatterns());
    await this.#setup.onStored(visits, receipt);
  }

  #onHostLeft(place: string, failure: FetchFailure, until: number | null): void {
    const { store, onError } = this.#setup;
    if (until !== null) store.crawl.pause(place, until).catch(onError);
    for (const run of this.#runs.values()) {
      const { root, seed } = run.profile.source;
      if ([hostnameOf(root ?? seed), originOf(root ?? seed)].includes(place)) run.error ??= failure.message;
    }
  }

  #runOf(source: number): SourceRun {
    return this.#runs.get(source) as SourceRun;
  }
}
