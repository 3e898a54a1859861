// The messages between the server's thread and a search thread.
import type { ErrorCode } from "../../base/errors.ts";
import type { SearchTask } from "../../database/search-tasks.ts";
import type { SearchRequest } from "../../search/request.ts";

export interface ThreadSetup {
  /** The share of the caches' usual size that this thread may use. */
  cacheShare: number;
  /** One number in shared memory: the ticket of the only offer that the thread may take next. */
  nextTicket: Int32Array;
}

export interface Job {
  path: string;
  task: SearchTask;
  request: SearchRequest;
}

/** A job that the server may still take back, until the thread has moved `nextTicket` past its ticket. */
export interface Offer {
  ticket: number;
  job: Job;
}

/** It has the thread close its file and end. */
export const STOP = "stop";

/** A thread sends this once it has loaded its code, and then one reply for each job that it takes, in their order. */
export const READY = "ready";

export type Reply =
  | { kind: "done"; result: unknown; tookMs: number }
  /** An error loses its class and its code on the way. `code` is that of an `ItsyError`. */
  | { kind: "failed"; message: string; stack?: string; code?: ErrorCode }
  /** The file was deleted before this thread had opened it. */
  | { kind: "missing" };
