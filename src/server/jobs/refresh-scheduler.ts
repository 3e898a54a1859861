import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { embedSettingsOf } from "../../config/embed-settings.ts";
import { checkOptions, EMBED_OPTIONS } from "../../config/options.ts";
import type { Engine } from "../../engine.ts";
import { readSeedList } from "../../sources/seed-list.ts";
import { parseSeed } from "../../sources/seeds.ts";
import type { CrawlJobQueue } from "./crawl-queue.ts";
import type { ChildProcessJobRunner } from "./runner.ts";
import type { CrawlOrder } from "./tasks.ts";

/** Crawls the sources that a server was started with, and knows how to crawl all sources again. */
export class RefreshScheduler {
  readonly #engine: Engine;
  readonly #crawls: CrawlJobQueue;
  readonly #given: CrawlOrder;
  /** The seeds that the database has had since the server started. */
  readonly #seen = new Set<string>();

  constructor(engine: Engine, crawls: CrawlJobQueue, given: CrawlOrder) {
    this.#engine = engine;
    this.#crawls = crawls;
    this.#given = given;
  }

  get hasGivenSources(): boolean {
    return this.#given.sources.length > 0 || (this.#given.flags.seeds ?? []).length > 0;
  }

  async crawlGiven(): Promise<void> {
    await this.#crawls.add(this.#given);
    // If the database cannot be read, the crawl has said so.
    await this.#removedSeeds().catch(() => {});
  }

  /** For a server that crawls nothing at its start: embeds what is there, if that is asked for or was cut short. */
  async resumeEmbedding(): Promise<void> {
    const flags = checkOptions(this.#given.flags, EMBED_OPTIONS);
    const { database } = this.#engine;
    const isBehind = async (): Promise<boolean> => {
      const { vectors } = (await database.openExisting()).store;
      const remembered = (await vectors.state())?.settings ?? null;
      if (!isDeepStrictEqual(embedSettingsOf(flags, database.config, remembered), remembered)) return true;
      return remembered !== null && (await vectors.counts()).pagesBehind > 0;
    };
    // If it cannot be told, the job reports why.
    if (await isBehind().catch(() => true))
      await this.#crawls.add({ sources: [], flags: { ...flags, embedsOnly: true } });
  }

  /** The sources that the server was started with stay removed for as long as it runs. */
  async #removedSeeds(): Promise<string[]> {
    const stored = new Set((await this.#engine.reader.overview()).sources.map(({ seed }) => seed));
    for (const seed of stored) this.#seen.add(seed);
    return [...this.#seen].filter((seed) => !stored.has(seed));
  }

  /** A source may be removed before its first crawl has ended, and so before it was seen. */
  noteRemoval(seed: string): void {
    this.#seen.add(seed);
  }

  /** The flags that the server was started with, if they may be for this source. Its refreshes apply them again. */
  givenFlagsOf(seed: string): CrawlOrder["flags"] {
    const { sources, flags } = this.#given;
    return flags.seeds?.length || sources.some((source) => parseSeed(source).seed === seed) ? flags : {};
  }

  /** One source alone, with the secrets that it was given. */
  orderFor(seed: string): CrawlOrder {
    const typed = this.#given.sources.find((source) => parseSeed(source).seed === seed);
    const { header, cookies, concurrency } = this.#given.flags;
    return typed === undefined
      ? { sources: [seed], flags: { concurrency } }
      : { sources: [typed], flags: { header, cookies, concurrency } };
  }

  /** The given sources go first and alone, as their flags may hold secrets that no other source must get. */
  async refreshAll(): Promise<void> {
    const began = Date.now();
    const flags = { ...this.#given.flags, force: false, reset: false, watch: false };
    if (!this.hasGivenSources) return this.#crawls.add({ ...this.#given, flags });
    await this.#crawls.add({ ...this.#given, flags: { ...flags, except: await this.#removedSeeds() } });
    await this.#removedSeeds();
    const { sources } = await this.#engine.reader.overview();
    const others = sources
      .filter(({ kind, finishedAt }) => kind !== "program" && (finishedAt ?? 0) < began)
      .map(({ seed }) => seed);
    if (others.length > 0) await this.#crawls.add({ sources: others, flags: { concurrency: flags.concurrency } });
  }

  /**
   * Crawls those of the `due` seeds that the server was started with, or if there is none the others, as `refreshAll`
   * keeps the two apart. Returns the seeds that it has tried.
   */
  async refreshSome(due: readonly string[]): Promise<readonly string[]> {
    const flags = { ...this.#given.flags, force: false, reset: false, watch: false };
    const stored = (await this.#engine.reader.overview()).sources.map(({ seed }) => seed);
    const given = await this.#givenSeeds(stored);
    const own = new Set(due.filter((seed) => given.has(seed)));
    if (own.size === 0) {
      const shared = this.hasGivenSources ? { concurrency: flags.concurrency } : flags;
      await this.#crawls.add({ sources: [], flags: { ...shared, due: [...due] } });
      return due;
    }
    const except = [...(await this.#removedSeeds()), ...stored.filter((seed) => !own.has(seed))];
    await this.#crawls.add({ ...this.#given, flags: { ...flags, except, due: [...own] } });
    return [...own];
  }

  async #givenSeeds(stored: string[]): Promise<Set<string>> {
    const { sources, flags } = this.#given;
    // The sources of a list that has gone are still refreshed, with what they remember.
    const lists = await Promise.all((flags.seeds ?? []).map((list) => readSeedList(list, stored).catch(() => [])));
    const listed = lists.flat().filter((item) => "seed" in item);
    return new Set([...sources.map((source) => parseSeed(source)), ...listed].map(({ seed }) => seed));
  }
}

const INTERVAL_MS = 15_000;

/** Indexes what the index missed in an outage, unless a crawl is there to do that. */
export async function keepIndexCurrent(
  engine: Engine,
  jobs: ChildProcessJobRunner,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const { store } = await engine.database.openExisting();
      if (!(await store.isLocked()) && (await store.changes.count()) > 0) await jobs.run("catchUp", null);
    } catch {
      // An outage is reported by the searches that meet it, and a crawl that has begun meanwhile takes over.
    }
    await sleep(INTERVAL_MS, undefined, { signal }).catch(() => {});
  }
}
