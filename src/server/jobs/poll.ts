import { setTimeout as sleep } from "node:timers/promises";

/** A long timer would stand still while the machine sleeps, and miss a schedule that is edited meanwhile. */
const NAP_MS = { least: 1000, most: 60_000 };
/** With thousands of sources, checking may take this share of the server's thread. */
const CHECK_SHARE = 0.02;

/** A server's standing duty. `check` is quick, and resolves with the work that there is to do. */
export interface Duty {
  check(): Promise<(() => Promise<unknown>) | null>;
}

/** Does a duty until the signal stops it. An error ends nothing, as a server outlives an outage. */
export async function poll(duty: Duty, signal: AbortSignal, onError: (error: unknown) => void): Promise<void> {
  while (!signal.aborted) {
    let napMs = NAP_MS.least;
    try {
      const started = performance.now();
      const work = await duty.check();
      if (work && !signal.aborted) await work();
      else napMs = Math.min(NAP_MS.most, Math.max(napMs, (performance.now() - started) / CHECK_SHARE));
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
    await sleep(napMs, undefined, { signal }).catch(() => {});
  }
}
