import { Worker } from "node:worker_threads";
import { messageOf } from "../../base/errors.ts";
import { packageFile } from "../../base/package.ts";
import { type Job, type Offer, READY, type Reply, STOP, type ThreadSetup } from "./protocol.ts";

export interface PendingJob {
  job: Job;
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

interface ThreadListener {
  /** It has become ready, or has finished a job. */
  onProgress(): void;
  onExit(error: Error): void;
}

/** The server's side of one search thread. */
export class SearchThreadHandle {
  isReady = false;
  /** Those that it was offered and has not answered, the oldest first. */
  readonly jobs: PendingJob[] = [];
  /** About when it began the oldest of them. */
  busySince = 0;
  readonly #worker: Worker;
  readonly #nextTicket = new Int32Array(new SharedArrayBuffer(4));
  #ticketsIssued = 0;

  constructor(cacheShare: number, { onProgress, onExit }: ThreadListener) {
    const workerData: ThreadSetup = { cacheShare, nextTicket: this.#nextTicket };
    let cause = "it exited";
    this.#worker = new Worker(packageFile("dist/threads/search/tasks.js"), { workerData })
      .on("message", (message: Reply | typeof READY) => {
        if (message === READY) this.isReady = true;
        else this.jobs.shift()?.resolve(message);
        this.busySince = performance.now();
        onProgress();
      })
      .on("error", (error) => (cause = messageOf(error)))
      .on("exit", () => onExit(new Error(`a search thread has stopped: ${cause}`)));
  }

  offer(pending: PendingJob): void {
    if (this.jobs.push(pending) === 1) this.busySince = performance.now();
    this.#worker.postMessage({ ticket: this.#ticketsIssued, job: pending.job } satisfies Offer);
    this.#ticketsIssued = (this.#ticketsIssued + 1) | 0;
  }

  /** Takes back the jobs that it has not begun, by making their tickets void. */
  withdraw(): PendingJob[] {
    const count = (this.#ticketsIssued - Atomics.exchange(this.#nextTicket, 0, this.#ticketsIssued)) | 0;
    return this.jobs.splice(this.jobs.length - count);
  }

  /** It first finishes its jobs, as ending a thread inside a call to SQLite can abort the process. */
  stop(): Promise<unknown> {
    this.#worker.postMessage(STOP);
    return new Promise((resolve) => this.#worker.once("exit", resolve));
  }
}
