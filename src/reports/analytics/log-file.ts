import { Piscina } from "piscina";
import { packageFile } from "../../base/package.ts";
import type { LogTarget } from "./log.ts";
import type { LogBatch } from "./log-thread.ts";

/** Writes the file from a thread of its own, so that a slow or locked disk never holds up a search. */
export function fileTarget(path: string): LogTarget {
  const thread = new Piscina<LogBatch, void>({
    filename: packageFile("dist/reports/analytics/log-thread.js"),
    minThreads: 1,
    maxThreads: 1,
    recordTiming: false,
  });
  return { write: (searches, keepMs) => thread.run({ path, keepMs, searches }), close: () => thread.destroy() };
}
