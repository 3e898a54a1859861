import { LRUCache } from "lru-cache";
import type { DatabaseSetup } from "../database/database.ts";
import { isCluster, logBaseOf } from "../database/location.ts";
import { openSessionDatabase } from "../database/sessions.ts";
import { Engine } from "../engine.ts";
import type { Overview } from "../reader/reader.ts";
import { SessionStore } from "../storage/sessions.ts";
import { TokenStore } from "../storage/tokens.ts";
import type { Context } from "./context.ts";
import { CrawlJobQueue, type CrawlListener } from "./jobs/crawl-queue.ts";
import { keepIndexCurrent, RefreshScheduler } from "./jobs/refresh-scheduler.ts";
import { ChildProcessJobRunner } from "./jobs/runner.ts";
import type { CrawlOrder } from "./jobs/tasks.ts";
import { SearchService } from "./searches.ts";
import { listen } from "./server.ts";
import type { Settings } from "./settings.ts";
import { ProxyHeaders } from "./sign-in/proxy-headers.ts";
import { oidcNotices, openAccounts } from "./sign-in/start-up.ts";
import { ThreadedSearchExecutor } from "./threads/executor.ts";
import { withoutRepeats } from "./warnings.ts";

const OVERVIEW_LIFE_MS = { least: 500, most: 5000 };
/** While a large file is being written, counting its pages may take this share of the server's thread. */
const OVERVIEW_SHARE = 0.05;
/** Long enough to start a model, and not to download one. */
const MODEL_PATIENCE_MS = 5000;

export interface ServeSetup extends DatabaseSetup {
  settings: Settings;
  /** What to crawl meanwhile. */
  given: CrawlOrder;
  listener: CrawlListener & {
    onListening(url: string, isEmpty: boolean): Promise<void>;
    onError(error: unknown): void;
  };
  signal: AbortSignal;
}

/** Serves, crawls and refreshes until the signal stops it. */
export async function serve(setup: ServeSetup): Promise<void> {
  const { location, config, defaultConfig, settings, given, listener, signal } = setup;
  const sessionDatabase = await openSessionDatabase(location, (path) =>
    listener.onNotice(
      `${path} cannot be written, so its tokens are not read, and a sign-in lasts only until this server stops`,
    ),
  );
  const warn = withoutRepeats(listener.onNotice);
  const executor = new ThreadedSearchExecutor(isCluster(location.db) ? 0 : settings.threads);
  const engine = new Engine({
    location,
    config,
    defaultConfig,
    executor,
    notify: listener.onNotice,
    modelPatienceMs: MODEL_PATIENCE_MS,
  });
  const jobs = new ChildProcessJobRunner({ location, config, defaultConfig });
  const crawls = new CrawlJobQueue(jobs, listener);
  const refresher = new RefreshScheduler(engine, crawls, given);
  const searches = new SearchService(engine, logBaseOf(location), settings, listener.onNotice);
  const { least, most } = OVERVIEW_LIFE_MS;
  const overviews = new LRUCache<0, Overview>({
    max: 1,
    ttl: least,
    async fetchMethod(_key, _stale, { options }) {
      const started = performance.now();
      const overview = await engine.reader.overview();
      options.ttl = Math.ceil(Math.min(most, Math.max(least, (performance.now() - started) / OVERVIEW_SHARE)));
      return overview;
    },
  });
  const context: Context = {
    settings,
    engine,
    searches,
    sessions: new SessionStore(sessionDatabase),
    tokens: new TokenStore(sessionDatabase),
    accounts: settings.oidc && (await openAccounts(settings.oidc, sessionDatabase, warn)),
    proxy: settings.proxy && new ProxyHeaders(settings.proxy, settings.trustProxy, warn),
    jobs,
    crawls,
    refresher,
    overview: () => overviews.forceFetch(0),
    onError: listener.onError,
    warn,
  };
  try {
    const { sources } = await engine.reader.overview();
    const crawlsAtOnce =
      refresher.hasGivenSources || given.flags.watch || (sources.length === 0 && (config?.sources.length ?? 0) > 0);
    const server = await listen(context);
    const start = async (): Promise<void> => {
      if (crawlsAtOnce) await refresher.crawlGiven();
      else if (sources.length > 0) await refresher.resumeEmbedding();
    };
    const crawled = start();
    await listener.onListening(server.url, sources.length === 0 && !crawlsAtOnce);
    if (context.accounts) {
      for (const line of oidcNotices(settings, server.url)) listener.onNotice(line);
      // A provider that cannot be reached is logged now, and tried again with each sign-in.
      context.accounts.provider.discover().catch(() => {});
    }
    // A failure is met again by the first search.
    engine.database
      .track(async () => (await engine.database.access()).prepare(settings.filePermissions))
      .catch(() => {});
    const { refreshMs } = settings;
    if (refreshMs !== null) void crawled.then(() => refresher.refreshEvery(refreshMs, signal, listener.onError));
    if (isCluster(location.db)) void keepIndexCurrent(engine, jobs, signal);
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
    crawls.close();
    await server.close();
  } finally {
    await Promise.all([jobs.stop(), searches.close(), sessionDatabase.close(), executor.close()]);
    await engine.close();
  }
}
