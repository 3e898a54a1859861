import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { embedSettingsOf } from "../../config/embed-settings.ts";
import { checkOptions, EMBED_OPTIONS } from "../../config/options.ts";
import type { Engine } from "../../engine.ts";
import { parseSeed } from "../../sources/seeds.ts";
import type { CrawlJobQueue } from "./crawl-queue.ts";
import type { ChildProcessJobRunner } from "./runner.ts";
import type { CrawlOrder } from "./tasks.ts";

/** The wall clock is read again this often, since a timer stands still while the machine sleeps. */
const LONGEST_NAP_MS = 60_000;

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

  /** It goes by when the sources were last crawled, so a server that is often restarted still refreshes. */
  async refreshEvery(intervalMs: number, signal: AbortSignal, onError: (error: unknown) => void): Promise<void> {
    for (let triedAt = 0; !signal.aborted; ) {
      let waitMs = intervalMs;
      try {
        const { sources } = await this.#engine.reader.overview();
        const times = sources.filter(({ kind }) => kind !== "program").map(({ finishedAt }) => finishedAt ?? 0);
        const oldest = times.reduce((a, b) => Math.min(a, b), Date.now());
        waitMs = Math.max(triedAt, oldest) + intervalMs - Date.now();
        if (waitMs <= 0) {
          await this.refreshAll();
          triedAt = Date.now();
        }
      } catch (error) {
        if (!signal.aborted) onError(error);
        triedAt = Date.now();
      }
      await sleep(Math.min(Math.max(0, waitMs), LONGEST_NAP_MS), undefined, { signal }).catch(() => {});
    }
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
