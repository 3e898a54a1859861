import { ItsyError, messageOf } from "../../base/errors.ts";
import type { CrawlProgress, CrawlSummary } from "../../ingest/progress.ts";
import { parseSeed } from "../../sources/seeds.ts";
import { isWebUrl } from "../../url/normalize.ts";
import type { ChildProcessJobRunner } from "./runner.ts";
import type { CrawlOrder, JobEvent } from "./tasks.ts";

export interface CrawlState {
  running: { sources: string[]; progress: CrawlProgress | null } | null;
  waiting: number;
  last: { endedAt: string; summary: CrawlSummary | null; error: string | null } | null;
}

export interface CrawlListener {
  onProgress(progress: CrawlProgress): void;
  onNotice(message: string): void;
  onEnd(last: NonNullable<CrawlState["last"]>): void;
}

const MAX_WAITING = 100;

/** A server's crawls, one at a time. */
export class CrawlJobQueue {
  readonly #jobs: ChildProcessJobRunner;
  readonly #listener: CrawlListener;
  readonly #waiting = new Map<string, Promise<void>>();
  /** By seed, the URL with a password that it was given as. The database stores no password. */
  readonly #logins = new Map<string, string>();
  #tail = Promise.resolve();
  #running: CrawlState["running"] = null;
  #last: CrawlState["last"] = null;
  #isClosed = false;

  constructor(jobs: ChildProcessJobRunner, listener: CrawlListener) {
    this.#jobs = jobs;
    this.#listener = listener;
  }

  get state(): CrawlState {
    return { running: this.#running, waiting: this.#waiting.size, last: this.#last };
  }

  get isBusy(): boolean {
    return this.#running !== null || this.#waiting.size > 0;
  }

  /** Resolves when that crawl has ended, however it did. The same order is not queued twice. */
  add(order: CrawlOrder): Promise<void> {
    for (const typed of order.sources.filter(isWebUrl)) {
      const { seed, authorization } = parseSeed(typed);
      if (authorization) this.#logins.set(seed, typed);
    }
    const key = JSON.stringify(order);
    const queued = this.#waiting.get(key);
    if (queued) return queued;
    if (this.#waiting.size >= MAX_WAITING)
      throw new ItsyError("busy", `the limit of ${MAX_WAITING} waiting crawls is reached; try again later`);
    this.#tail = this.#tail.then(() => {
      this.#waiting.delete(key);
      return this.#isClosed ? undefined : this.#run(order);
    });
    this.#waiting.set(key, this.#tail);
    return this.#tail;
  }

  /** No more will start, and none that ends is reported. */
  close(): void {
    this.#isClosed = true;
  }

  async #run(order: CrawlOrder): Promise<void> {
    // A seed may have a password in it.
    const running = { sources: order.sources.map((seed) => seed.replace(/[^/]*@/, "")), progress: null };
    this.#running = running;
    const ending = await this.#crawl(order, running).then(
      (summary) => ({ summary, error: null }),
      (error) => ({ summary: null, error: messageOf(error) }),
    );
    this.#running = null;
    this.#last = { endedAt: new Date().toISOString(), ...ending };
    if (!this.#isClosed) this.#listener.onEnd(this.#last);
  }

  /** With `watch` the job goes on after its crawl, and takes turns with later crawls. */
  #crawl(order: CrawlOrder, running: NonNullable<CrawlState["running"]>): Promise<CrawlSummary> {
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
      this.#jobs.run("crawl", { ...order, flags }, onEvent).then(resolve, (error) => {
        if (this.#running === running) reject(error);
        else if (!this.#isClosed) this.#listener.onNotice(`itsy: the watching has ended: ${messageOf(error)}`);
      });
    });
  }
}
