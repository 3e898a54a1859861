// A thread that searches one file over a connection of its own. It never writes, and never loads a model.
import { parentPort, workerData } from "node:worker_threads";
import { ItsyError, messageOf } from "../../base/errors.ts";
import { SEARCH_TASKS } from "../../database/search-tasks.ts";
import { SqliteSearchIndex } from "../../indexing/sqlite-search-index.ts";
import { hasContent, SqliteConnection } from "../../storage/sqlite/connection.ts";
import { SegmentStore } from "../../storage/sqlite/segment-store.ts";
import { type Job, type Offer, READY, type Reply, STOP, type ThreadSetup } from "./protocol.ts";

const { cacheShare, nextTicket }: ThreadSetup = workerData;
let connection: SqliteConnection | undefined;
let index: SqliteSearchIndex | undefined;

async function perform({ path, task, request }: Job): Promise<Reply> {
  const started = performance.now();
  // Opening it would make an empty one.
  if (!connection && !hasContent(path)) return { kind: "missing" };
  connection ??= new SqliteConnection(path);
  index ??= new SqliteSearchIndex(new SegmentStore(connection, cacheShare));
  const result = await SEARCH_TASKS[task](index, request);
  return { kind: "done", result, tookMs: performance.now() - started };
}

function failure(error: unknown): Reply {
  const stack = error instanceof Error ? error.stack : undefined;
  return {
    kind: "failed",
    message: messageOf(error),
    stack,
    code: error instanceof ItsyError ? error.code : undefined,
  };
}

async function handle(message: Offer | typeof STOP): Promise<void> {
  if (message === STOP) {
    connection?.close();
    parentPort?.close();
  } else if (Atomics.compareExchange(nextTicket, 0, message.ticket, message.ticket + 1) === message.ticket) {
    parentPort?.postMessage(await perform(message.job).catch(failure));
  }
}

// A search may have to wait for a stemmer to load, and the next must not overtake it.
let handled = Promise.resolve();
parentPort?.on("message", (message) => {
  handled = handled.then(() => handle(message));
});
parentPort?.postMessage(READY);
