import { ThreadPool } from "../../base/thread-pool.ts";
import type { LogTarget } from "./log.ts";

/** Writes the file from a thread of its own, so that a slow or locked disk never holds up a search. */
export function fileTarget(path: string): LogTarget {
  const size = { minThreads: 1, maxThreads: 1 };
  const thread = new ThreadPool("dist/reports/analytics/log-thread.js", () => import("./log-thread.ts"), size);
  return {
    write: (searches, keepMs) => thread.run("write", { path, keepMs, searches }, Number.POSITIVE_INFINITY),
    close: () => thread.stop(),
  };
}
