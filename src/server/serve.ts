import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { messageOf } from "../base/errors.ts";
import type { DatabaseSetup } from "../database/database.ts";
import { isCluster } from "../database/location.ts";
import { openSessionDatabase } from "../database/sessions.ts";
import { Engine } from "../engine.ts";
import type { Overview } from "../reader/reader.ts";
import { SessionStore } from "../storage/sessions.ts";
import { TokenStore } from "../storage/tokens.ts";
import type { Context } from "./context.ts";
import { AlertSender } from "./jobs/alert-sender.ts";
import { CrawlJobQueue, type CrawlListener } from "./jobs/crawl-queue.ts";
import { poll } from "./jobs/poll.ts";
import { keepIndexCurrent, RefreshScheduler } from "./jobs/refresh-scheduler.ts";
import { RefreshTimer } from "./jobs/refresh-timer.ts";
import { ChildProcessJobRunner } from "./jobs/runner.ts";
import type { CrawlOrder } from "./jobs/tasks.ts";
import { Reloader } from "./reloading/reloader.ts";
import { followSources } from "./reloading/sources.ts";
import { SearchService } from "./searches.ts";
import { listen } from "./server.ts";
import type { ServeFlags, Settings } from "./settings.ts";
import { ProxyHeaders } from "./sign-in/proxy-headers.ts";
import { oidcNotices, openAccounts } from "./sign-in/start-up.ts";
import { ThreadedSearchExecutor } from "./threads/executor.ts";
import { withoutRepeats } from "./warnings.ts";

const OVERVIEW_LIFE_MS = { least: 500, most: 5000 };
/** While a large file is being written, counting its pages may take this share of the server's thread. */
const OVERVIEW_SHARE = 0.05;
/** Long enough to start a model, and not to download one. */
const MODEL_PATIENCE_MS = 5000;
/** How long a log of searches that has been replaced stays open for the requests in flight. */
const HANDOVER_MS = 10_000;

type SettingsPart = "settings" | "accounts" | "proxy" | "searches";

export interface ServeSetup extends DatabaseSetup {
  /** Those that it starts with. */
  settings: Settings;
  flags: ServeFlags;
  /** What to crawl meanwhile. */
  given: CrawlOrder;
  listener: CrawlListener & {
    onListening(url: string, isEmpty: boolean): Promise<void>;
    onError(error: unknown): void;
  };
  signal: AbortSignal;
  /** Each `reload` event has the configuration file read at once. */
  reloads: EventTarget;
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
  const reloader = new Reloader(engine.database, setup.flags, settings);
  const jobs = new ChildProcessJobRunner({
    location,
    defaultConfig,
    get config() {
      return engine.database.config;
    },
  });
  const crawls = new CrawlJobQueue(jobs, listener);
  const refresher = new RefreshScheduler(engine, crawls, given);
  const timer = new RefreshTimer(engine, crawls, refresher, () => reloader.settings);
  const retiring: Promise<void>[] = [];
  /** What depends on the settings. A part of `last` is kept if its own settings are the same. */
  const partsFor = async (settings: Settings, last?: Context): Promise<Pick<Context, SettingsPart>> => {
    const keeps = (...keys: (keyof Settings)[]): boolean =>
      keys.every((key) => JSON.stringify(settings[key]) === JSON.stringify(last?.settings[key]));
    const { oidc, proxy, trustProxy } = settings;
    return {
      settings,
      accounts: last && keeps("oidc") ? last.accounts : oidc && (await openAccounts(oidc, sessionDatabase, warn)),
      proxy: proxy && new ProxyHeaders(proxy, trustProxy, warn),
      searches:
        last && keeps("analytics", "keepSearchesMs")
          ? last.searches
          : await SearchService.open(engine, location, settings, listener.onNotice),
    };
  };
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
  let context: Context = {
    ...(await partsFor(settings)),
    engine,
    reloader,
    sessions: new SessionStore(sessionDatabase),
    tokens: new TokenStore(sessionDatabase),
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
    await reloader.start({
      async onSettings(changed) {
        const last = context;
        const next = { ...last, ...(await partsFor(changed, last)) };
        await server.use(next);
        context = next;
        const retire = (): Promise<void> => last.searches.close().catch(listener.onError);
        if (next.searches !== last.searches) retiring.push(sleep(HANDOVER_MS, null, { signal }).then(retire, retire));
      },
      onSources: (changes) => followSources(context, changes, { concurrency: given.flags.concurrency }),
      onError: listener.onError,
    });
    setup.reloads.addEventListener("reload", () => reloader.reload(), { signal });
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
    const warnOf = (what: string) => (error: unknown) => warn(`itsy: ${what}: ${messageOf(error)}`);
    void crawled.then(() => poll(timer, signal, warnOf("scheduled refreshes are held up")));
    void poll(new AlertSender(engine, jobs, given.flags, warn), signal, warnOf("posts to the webhook are held up"));
    if (isCluster(location.db)) void keepIndexCurrent(engine, jobs, signal);
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
    crawls.close();
    await server.close();
  } finally {
    await reloader.stop();
    await Promise.all([jobs.stop(), context.searches.close(), ...retiring, sessionDatabase.close(), executor.close()]);
    await engine.close();
  }
}
