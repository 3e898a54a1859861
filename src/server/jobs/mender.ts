import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "../../engine/engine.ts";
import type { Jobs } from "./jobs.ts";

const INTERVAL_MS = 15_000;

/** Has what the index missed in an outage indexed, unless a crawl is there to do that. */
export async function mendIndex(engine: Engine, jobs: Jobs, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      if (await engine.isIndexLeftBehind()) await jobs.run("catchUp", null);
    } catch {
      // An outage is reported by the searches that meet it, and a crawl that has begun meanwhile takes over.
    }
    await sleep(INTERVAL_MS, undefined, { signal }).catch(() => {});
  }
}
