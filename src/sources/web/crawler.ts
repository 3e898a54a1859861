import type { ParserPool } from "../../formats/parser-pool.ts";
import type { Store } from "../../storage/store.ts";
import type { CommitResult, HostQueue, Visit } from "../../storage/visits.ts";
import { blockTest } from "../../url/glob.ts";
import { hostnameOf, originOf } from "../../url/parts.ts";
import { BatchCommitter } from "../batch-committer.ts";
import type { ResolvedSource } from "../resolved-source.ts";
import { retireSeeds } from "../scope.ts";
import { BACK_QUEUES_PER_CONNECTION, Frontier } from "./frontier.ts";
import type { HostAssignment } from "./host-assignment.ts";
import type { FetchFailure } from "./net/failure.ts";
import { Fetcher } from "./net/fetcher.ts";
import { PrivateHostPolicy } from "./net/private-hosts.ts";
import { PageLoader } from "./page-loader.ts";
import { PolitenessScheduler, SYSTEM_CLOCK } from "./politeness.ts";
import { fetchThroughRedirects, MAX_REDIRECTS } from "./redirects.ts";
import { Renderer, SubresourceLoader } from "./render/renderer.ts";
import { RobotsPolicy } from "./robots/policy.ts";
import { readSeed } from "./seed.ts";
import { SeenTextFilter } from "./traps.ts";
import { SourceCrawl, VisitPipeline } from "./visit-pipeline.ts";
import type { WebSources } from "./web-sources.ts";

/** With a delay only one request is in flight, and one more is ready to follow it. */
const DELAYED_HOST_QUEUE_WIDTH = 2;

interface CrawlerSetup {
  store: Store;
  parsers: ParserPool;
  webSources: WebSources;
  hostAssignment: HostAssignment;
  concurrency: number;
  force: boolean;
  signal: AbortSignal;
  /** Must abort `signal`. */
  onError(error: unknown): void;
  onStored(visits: readonly Visit[], committed: CommitResult): Promise<void>;
  notify(message: string): void;
}

/** Crawls web sources side by side, until their queues are empty or the signal stops it. */
export class Crawler {
  readonly #setup: CrawlerSetup;
  readonly #crawls = new Map<number, SourceCrawl>();
  readonly #scheduler: PolitenessScheduler;
  readonly #fetcher: Fetcher;
  readonly #robots: RobotsPolicy;
  readonly #renderer: Renderer;
  readonly #committer: BatchCommitter;
  readonly #visits: VisitPipeline;
  readonly #frontier: Frontier;
  #isBlocked = blockTest([]);

  constructor(setup: CrawlerSetup) {
    const { store, parsers, webSources, hostAssignment, concurrency, force, signal, onError, notify } = setup;
    this.#setup = setup;
    const privateHosts = new PrivateHostPolicy(webSources.all.map(({ source }) => hostnameOf(source.seed)));
    this.#scheduler = new PolitenessScheduler(SYSTEM_CLOCK, concurrency, (hostname) =>
      hostAssignment.mayFetch(hostname),
    );
    const fetcher = new Fetcher(this.#scheduler, privateHosts, signal, {
      onHostAbandoned: (...args) => this.#onHostAbandoned(...args),
      notify,
    });
    const robots = new RobotsPolicy(fetcher, notify);
    this.#fetcher = fetcher;
    this.#robots = robots;
    this.#renderer = new Renderer(new SubresourceLoader(fetcher, robots), signal);
    this.#committer = new BatchCommitter(
      store.crawl,
      () => this.#visits.active,
      (visits, committed) => this.#onStored(visits, committed),
    );
    const loader = new PageLoader({
      store: store.crawl,
      fetcher,
      robots,
      parsers,
      renderer: this.#renderer,
      tokens: webSources.tokens,
      signal,
    });
    this.#visits = new VisitPipeline({
      loader,
      committer: this.#committer,
      webSources,
      robots,
      force,
      isBlocked: (url) => this.#isBlocked(url),
      hopsTo: (url) => hostAssignment.hopsTo(url),
      signal,
      onError,
    });
    const widthOf = (hostQueue: HostQueue): number => {
      if (!hostAssignment.mayServe(hostQueue)) return 0;
      const { delayMs, perHost } = this.#crawlOf(hostQueue.source).resolved.rateLimitFor(hostQueue.host);
      return Math.min(hostAssignment.maxWidth(), delayMs > 0 ? DELAYED_HOST_QUEUE_WIDTH : 2 * perHost);
    };
    this.#frontier = new Frontier(
      store.crawl,
      { start: (queued) => this.#visits.start(this.#crawlOf(queued.source), queued), widthOf },
      BACK_QUEUES_PER_CONNECTION * concurrency,
      signal,
      onError,
    );
  }

  /** Each source's crawl must have been begun in the store. */
  async run(chosen: readonly ResolvedSource[], startedAt: number): Promise<SourceCrawl[]> {
    const { store, webSources, hostAssignment } = this.#setup;
    const seen = new SeenTextFilter();
    try {
      for (const resolved of chosen)
        this.#crawls.set(
          resolved.source.id,
          new SourceCrawl(resolved, webSources, await hostAssignment.budgetOf(resolved), seen),
        );
      this.#isBlocked = await store.blocks.urlTest();
      for (const [host, until] of await store.crawl.pauses(Date.now())) this.#fetcher.pause(host, until - Date.now());
      await hostAssignment.work({
        crawls: this.#crawls,
        frontier: this.#frontier,
        scheduler: this.#scheduler,
        fetcher: this.#fetcher,
        readSeed: (crawl) => this.#readSeed(crawl, startedAt),
        fetchCookies: async ({ resolved }) =>
          void (await fetchThroughRedirects(
            this.#fetcher,
            this.#robots,
            resolved.source.seed,
            resolved,
            MAX_REDIRECTS,
          )),
      });
    } finally {
      await Promise.all([this.#fetcher.close(), this.#renderer.close()]);
    }
    return [...this.#crawls.values()];
  }

  async #readSeed(crawl: SourceCrawl, startedAt: number): Promise<void> {
    const { store, webSources, notify } = this.#setup;
    const landing = await readSeed(crawl, {
      visits: this.#visits,
      sources: store.sources,
      webSources,
      startedAt,
      notify,
    });
    if (landing !== null) {
      crawl.removed = await retireSeeds(store.crawl, crawl.resolved, crawl.seedRoute);
      crawl.budget.giveBack(crawl.removed);
    }
    if (landing !== null && !crawl.resolved.crawlScope.isListedOnly)
      await this.#committer.add([], await this.#visits.sitemapsOf(crawl, landing));
  }

  async #onStored(visits: readonly Visit[], committed: CommitResult): Promise<void> {
    for (const hostQueue of committed.hostQueues)
      if (this.#crawlOf(hostQueue.source).isOpen) this.#frontier.add(hostQueue);
    this.#isBlocked = await this.#setup.store.blocks.urlTest();
    await this.#setup.onStored(visits, committed);
  }

  #onHostAbandoned(place: string, failure: FetchFailure, until: number | null): void {
    const { store, onError } = this.#setup;
    if (until !== null) store.crawl.pause(place, until).catch(onError);
    for (const crawl of this.#crawls.values()) {
      const { root, seed } = crawl.resolved.source;
      if ([hostnameOf(root ?? seed), originOf(root ?? seed)].includes(place)) crawl.error ??= failure.message;
    }
  }

  #crawlOf(source: number): SourceCrawl {
    return this.#crawls.get(source) as SourceCrawl;
  }
}
