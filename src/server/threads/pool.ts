import type { Job, Reply } from "./protocol.ts";
import { type PendingJob, SearchThreadHandle } from "./thread-handle.ts";

/** Together, the threads' caches are at most this many times as large as those of one connection. */
const CACHE_BUDGET = 2;
/** A thread that has its next jobs at hand need not sleep between them, which costs as much as a small search. */
const MAX_JOBS_PER_THREAD = 8;
/** A job that has run for this long is slow, and nothing is left waiting behind it. */
const SLOW_MS = 25;

/**
 * Shares jobs among search threads. A job that waits in one thread is moved to another if that is idle, or if the job
 * before it is slow. A thread is started whenever all are busy, and one that has crashed is replaced in the same way.
 */
export class SearchThreadPool {
  readonly #maxThreads: number;
  #threads: SearchThreadHandle[] = [];
  readonly #queue: PendingJob[] = [];
  #isClosed = false;

  constructor(maxThreads: number) {
    this.#maxThreads = maxThreads;
    this.#startThread();
  }

  run(job: Job): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ job, resolve, reject });
      this.#dispatch();
    });
  }

  /** Jobs that have begun are finished, and the others are refused. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const thread of this.#threads) this.#queue.push(...thread.withdraw());
    this.#dispatch();
    await Promise.all(this.#threads.map((thread) => thread.stop()));
  }

  #dispatch(): void {
    if (this.#isClosed) {
      this.#refuseQueue(new Error("the server has stopped"));
      return;
    }
    const slowSince = performance.now() - SLOW_MS;
    const isStalled = ({ jobs, busySince }: SearchThreadHandle): boolean => jobs.length > 0 && busySince < slowSince;
    const isAnyStarved = this.#queue.length === 0 && this.#threads.some(isIdle);
    for (const thread of this.#threads)
      if (thread.jobs.length > 1 && (isAnyStarved || isStalled(thread))) this.#queue.unshift(...thread.withdraw());
    const available = this.#threads.filter((thread) => thread.isReady && !isStalled(thread));
    while (this.#queue.length > 0 && available.length > 0) {
      // A tie goes to the first, so that under a light load one thread's caches stay warm.
      const thread = available.reduce((best, other) => (other.jobs.length < best.jobs.length ? other : best));
      if (thread.jobs.length >= MAX_JOBS_PER_THREAD) break;
      thread.offer(this.#queue.shift() as PendingJob);
    }
    const areAllBusy = this.#threads.every(({ jobs }) => jobs.length > 0);
    if (areAllBusy && this.#threads.length < this.#maxThreads) this.#startThread();
  }

  #startThread(): void {
    const thread = new SearchThreadHandle(Math.min(1, CACHE_BUDGET / this.#maxThreads), {
      onProgress: () => this.#dispatch(),
      onExit: (error) => this.#onExit(thread, error),
    });
    this.#threads.push(thread);
  }

  /** The job that it had begun is not tried again, as that may be what ended it. */
  #onExit(thread: SearchThreadHandle, error: Error): void {
    this.#threads = this.#threads.filter((other) => other !== thread);
    this.#queue.unshift(...thread.withdraw());
    for (const { reject } of thread.jobs) reject(error);
    // A thread that could not even start is not replaced at once, or that would go on for ever.
    if (thread.isReady) this.#dispatch();
    else if (this.#threads.length === 0) this.#refuseQueue(error);
  }

  #refuseQueue(error: Error): void {
    for (const { reject } of this.#queue.splice(0)) reject(error);
  }
}

function isIdle({ isReady, jobs }: SearchThreadHandle): boolean {
  return isReady && jobs.length === 0;
}
