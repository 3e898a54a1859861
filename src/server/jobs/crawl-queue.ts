import { ItsyError, messageOf } from "../../base/errors.ts";
import type { CrawlProgress, CrawlSummary } from "../../ingest/progress.ts";
import { parseSeed } from "../../sources/seeds.ts";
import { isWebUrl } from "../../url/normalize.ts";
import type { ChildProcessJobRunner } from "./runner.ts";
import type { CrawlOrder, JobEvent } from "./tasks.ts";

export interface CrawlState {
  running: { sources: string[]; progress: CrawlProgress | null } | null;
  waiting: number;
  last: { endedAt: string; summary: CrawlSummary | null; error: string | null; isStopped?: true } | null;
}

export interface CrawlListener {
  onProgress(progress: CrawlProgress): void;
  onNotice(message: string): void;
  onEnd(last: NonNullable<CrawlState["last"]>): void;
}

interface QueuedCrawl {
  order: CrawlOrder;
  ended: Promise<void>;
  end(): void;
}

const MAX_WAITING = 100;

/** A server's crawls, one at a time. */
export class CrawlJobQueue {
  readonly #jobs: ChildProcessJobRunner;
  readonly #listener: CrawlListener;
  readonly #waiting: QueuedCrawl[] = [];
  /** By seed, the URL with a password that it was given as. The database stores no password. */
  readonly #logins = new Map<string, string>();
  #current: { halt: AbortController; isStopped: boolean; settled: Promise<void> } | null = null;
  #pauses = 0;
  #running: CrawlState["running"] = null;
  #last: CrawlState["last"] = null;
  #isClosed = false;

  constructor(jobs: ChildProcessJobRunner, listener: CrawlListener) {
    this.#jobs = jobs;
    this.#listener = listener;
  }

  /** A copy, so that a page which takes a while to make does not show later progress beside earlier counts. */
  get state(): CrawlState {
    return { running: this.#running && { ...this.#running }, waiting: this.#waiting.length, last: this.#last };
  }

  get isBusy(): boolean {
    return this.#running !== null || this.#waiting.length > 0;
  }

  /** Resolves when that crawl has ended, however it did. The same order is not queued twice. */
  add(order: CrawlOrder): Promise<void> {
    for (const typed of order.sources.filter(isWebUrl)) {
      const { seed, authorization } = parseSeed(typed);
      if (authorization) this.#logins.set(seed, typed);
    }
    const queued = this.#waiting.find((other) => JSON.stringify(other.order) === JSON.stringify(order));
    if (queued) return queued.ended;
    if (this.#waiting.length >= MAX_WAITING)
      throw new ItsyError("busy", `the limit of ${MAX_WAITING} waiting crawls is reached; try again later`);
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#waiting.push({ order, ended, end });
    this.#startNext();
    return ended;
  }

  /** Ends the running crawl, and says whether there was one. What it has fetched is kept, and a refresh resumes it. */
  async stop(): Promise<boolean> {
    const current = this.#current;
    if (current === null) return false;
    current.isStopped = true;
    current.halt.abort();
    await current.settled;
    return true;
  }

  /**
   * Does work that needs the crawl lock. The running crawl gives way, and resumes afterwards. If the work succeeds, the
   * orders that wait are put through `revise`, so that none undoes it.
   */
  async interrupt<Result>(work: () => Promise<Result>, revise: (order: CrawlOrder) => CrawlOrder): Promise<Result> {
    this.#pauses++;
    try {
      this.#current?.halt.abort();
      await this.#current?.settled;
      const result = await work();
      for (const queued of this.#waiting) queued.order = revise(queued.order);
      return result;
    } finally {
      this.#pauses--;
      this.#startNext();
    }
  }

  /** No more will start, and none that ends is reported. */
  close(): void {
    this.#isClosed = true;
    this.#startNext();
  }

  #startNext(): void {
    if (this.#isClosed) for (const { end } of this.#waiting.splice(0)) end();
    const next = this.#current === null && this.#pauses === 0 && this.#waiting.shift();
    if (!next) return;
    const halt = new AbortController();
    this.#current = { halt, isStopped: false, settled: this.#run(next, halt.signal) };
  }

  async #run(queued: QueuedCrawl, halt: AbortSignal): Promise<void> {
    const { order } = queued;
    // A seed may have a password in it.
    const running = { sources: order.sources.map((seed) => seed.replace(/[^/]*@/, "")), progress: null };
    this.#running = running;
    const ending = await this.#crawl(order, running, halt).then(
      (summary) => ({ summary, error: null }),
      (error) => ({ summary: null, error: halt.aborted ? null : messageOf(error) }),
    );
    const isCutShort = halt.aborted && (ending.summary === null || order.flags.watch);
    const resumes = isCutShort && !this.#current?.isStopped;
    [this.#running, this.#current] = [null, null];
    if (resumes) this.#waiting.unshift(queued);
    else {
      this.#last = { endedAt: new Date().toISOString(), ...ending, ...(isCutShort && { isStopped: true }) };
      if (!this.#isClosed) this.#listener.onEnd(this.#last);
      queued.end();
    }
    this.#startNext();
  }

  /** With `watch` the job goes on after its crawl, and takes turns with later crawls. */
  #crawl(order: CrawlOrder, running: NonNullable<CrawlState["running"]>, halt: AbortSignal): Promise<CrawlSummary> {
    return new Promise((resolve, reject) => {
      const onEvent = (event: JobEvent): void => {
        if ("crawled" in event) resolve(event.crawled);
        else if ("notice" in event) this.#listener.onNotice(event.notice);
        else if (this.#running === running) {
          running.progress = event.progress;
          this.#listener.onProgress(event.progress);
        }
      };
      const flags = { ...order.flags, logins: [...this.#logins.values()] };
      this.#jobs.run("crawl", { ...order, flags }, onEvent, halt).then(resolve, (error) => {
        if (this.#running === running) reject(error);
        else if (!this.#isClosed && !halt.aborted)
          this.#listener.onNotice(`itsy: the watching has ended: ${messageOf(error)}`);
      });
    });
  }
}
