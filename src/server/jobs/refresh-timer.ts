import { isCluster } from "../../database/location.ts";
import type { Engine } from "../../engine.ts";
import { type TimetableEntry, timetableOf } from "../../ingest/timetable.ts";
import type { Store } from "../../storage/store.ts";
import type { Settings } from "../settings.ts";
import type { CrawlJobQueue } from "./crawl-queue.ts";
import type { RefreshScheduler } from "./refresh-scheduler.ts";

/** Long enough for a crawl's process to start. From then on, the crawl lock keeps a cluster's other servers waiting. */
const CLAIM_MS = 20_000;

/** Refreshes the sources whose time has come. It goes by their history, so restarts and other servers change nothing. */
export class RefreshTimer {
  readonly #engine: Engine;
  readonly #crawls: CrawlJobQueue;
  readonly #refresher: RefreshScheduler;
  readonly #settings: () => Settings;
  readonly #startedAt = Date.now();
  /** By seed. It keeps a source from spinning even if its failure cannot be recorded, as on a full disk. */
  readonly #triedAt = new Map<string, number>();

  constructor(engine: Engine, crawls: CrawlJobQueue, refresher: RefreshScheduler, settings: () => Settings) {
    this.#engine = engine;
    this.#crawls = crawls;
    this.#refresher = refresher;
    this.#settings = settings;
  }

  /** Resolves with the work that is due, if there is any and nothing else is crawling. */
  async check(): Promise<(() => Promise<unknown>) | null> {
    const { database } = this.#engine;
    const { store } = await database.openExisting();
    if ((await this.#dueSeeds(store)).length === 0) return null;
    const refresh = async (): Promise<void> => {
      const seeds = await this.#dueSeeds(store);
      if (seeds.length === 0) return;
      for (const seed of await this.#refresher.refreshSome(seeds)) this.#triedAt.set(seed, Date.now());
    };
    return isCluster(database.location.db) ? () => store.claims.ifFree("refresh", CLAIM_MS, refresh) : refresh;
  }

  async #dueSeeds(store: Store): Promise<string[]> {
    const timetable = await timetableOf(store, this.#engine.database.config, this.#settings().refresh);
    const due = timetable.filter((entry) => this.#isDue(entry)).map(({ seed }) => seed);
    return due.length === 0 || this.#crawls.isBusy || (await store.isLocked()) ? [] : due;
  }

  #isDue(entry: TimetableEntry): boolean {
    const hasCome = (time: number | null): boolean => time !== null && time <= Date.now();
    const triedAt = this.#triedAt.get(entry.seed);
    if (entry.last?.result === "running") return false;
    if (triedAt !== undefined) return hasCome(entry.nextAt) && hasCome(entry.schedule(triedAt));
    return hasCome(entry.nextAt) || this.#isLeftUnfinished(entry);
  }

  /** A crawl from the command line is resumed only if its source has a schedule, as nobody has asked a server to crawl it. */
  #isLeftUnfinished({ source, last, refresh, nextAt }: TimetableEntry): boolean {
    if (!source || !last || source.startedAt === null || source.finishedAt !== null) return false;
    return last.endedAt < this.#startedAt && (refresh === null ? last.byServer : nextAt !== null);
  }
}
