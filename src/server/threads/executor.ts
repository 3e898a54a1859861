import { setImmediate as nextTurn } from "node:timers/promises";
import { ItsyError } from "../../base/errors.ts";
import {
  ON_THIS_THREAD,
  type SearchExecutor,
  type SearchTask,
  type TaskOutcome,
  type TaskResults,
} from "../../database/search-tasks.ts";
import type { Backend } from "../../ingest/backend.ts";
import type { SearchRequest } from "../../search/request.ts";
import { IN_MEMORY } from "../../storage/sqlite/connection.ts";
import { SqliteStore } from "../../storage/sqlite/store.ts";
import { SearchThreadPool } from "./pool.ts";

/** Runs a server's searches in threads, if they can open what the server has open, and otherwise on its own. */
export class ThreadedSearchExecutor implements SearchExecutor {
  readonly #pool: SearchThreadPool | null;
  #lastTurn = Promise.resolve();

  /** A cluster needs no threads, as OpenSearch does most of its searching. */
  constructor(threads: number) {
    this.#pool = threads > 0 ? new SearchThreadPool(threads) : null;
  }

  async run<Task extends SearchTask>(backend: Backend, task: Task, request: SearchRequest): Promise<TaskOutcome<Task>> {
    const started = performance.now();
    const reply = isSharedFile(backend) ? await this.#pool?.run({ path: backend.path, task, request }) : undefined;
    if (reply?.kind === "done")
      return { result: reply.result as TaskResults[Task], waitedMs: performance.now() - started - reply.tookMs };
    if (reply?.kind === "failed") {
      const { code, message, stack } = reply;
      throw Object.assign(code ? new ItsyError(code, message) : new Error(message), { stack });
    }
    // Node accepts one connection in each turn of its loop, so a turn of many searches would shut newcomers out.
    this.#lastTurn = this.#lastTurn.then(() => nextTurn());
    await this.#lastTurn;
    const waitedMs = performance.now() - started;
    return { ...(await ON_THIS_THREAD.run(backend, task, request)), waitedMs };
  }

  async close(): Promise<void> {
    await this.#pool?.close();
  }
}

/** A read-only file that needs an upgrade is read through a private copy, which each thread would have to make again. */
function isSharedFile({ store }: Backend): boolean {
  if (!(store instanceof SqliteStore)) return false;
  const { path, isReadOnly, db } = store.connection;
  return path !== IN_MEMORY && db.readonly === isReadOnly;
}
