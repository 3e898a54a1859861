import { type Fetcher, MAX_WAIT_MS } from "../../sources/web/net/fetcher.ts";
import type { PolitenessScheduler } from "../../sources/web/politeness.ts";
import type { FetchPermit, Heartbeat, HostDelay } from "./protocol.ts";

interface Held {
  isWanted: boolean;
  /** It starts no more requests, and goes once those in flight have ended. */
  isReleasing: boolean;
  requestsBefore: number;
  /** The host's delay, as it was last reported to the database. */
  gapMs: number;
  pausedUntil: number;
}

/**
 * Only the worker with a host's permit may fetch from it, which keeps a cluster polite. A permit mostly goes with the
 * host's queue. A seed, a robots.txt or a rendered page may lead to another worker's host, and then the permit is lent.
 */
export class FetchPermits {
  readonly #scheduler: PolitenessScheduler;
  readonly #fetcher: Fetcher;
  readonly #held = new Map<string, Held>();
  readonly #requested = new Set<string>();

  constructor(scheduler: PolitenessScheduler, fetcher: Fetcher) {
    this.#scheduler = scheduler;
    this.#fetcher = fetcher;
  }

  /** Whether this worker may fetch from the host now. If not, the next heartbeat requests the permit. */
  mayFetch(host: string): boolean {
    const isHeld = this.#held.get(host)?.isReleasing === false;
    if (!isHeld) this.#requested.add(host);
    return isHeld;
  }

  heartbeat(holdsQueue: (host: string) => boolean): Pick<Heartbeat, "delays" | "released" | "requested"> {
    const delays = this.changedDelays();
    const released: string[] = [];
    for (const [host, held] of this.#held) {
      const { waiting, inFlight, requests } = this.#scheduler.activityOf(host);
      // Each holder makes at least one request, or two workers that need a host could pass its permit back and forth
      // for ever.
      held.isReleasing ||=
        waiting === 0
          ? held.isWanted || (inFlight === 0 && !holdsQueue(host))
          : held.isWanted && requests > held.requestsBefore;
      if (held.isReleasing && inFlight === 0 && this.#held.delete(host)) released.push(host);
    }
    for (const host of this.#requested)
      if (this.#held.get(host)?.isReleasing === false || this.#scheduler.activityOf(host).waiting === 0)
        this.#requested.delete(host);
    return { delays, released, requested: [...this.#requested].filter((host) => !this.#held.has(host)) };
  }

  changedDelays(): HostDelay[] {
    return [...this.#held].flatMap(([host, held]) => {
      const throttle = this.#scheduler.throttleOf(host);
      const ownGapMs = throttle.gapMs({ delayMs: 0, perHost: 1 });
      // A host that asks for more is left by whoever reads its robots.txt, and must not keep that one waiting.
      const gapMs = ownGapMs > MAX_WAIT_MS ? 0 : ownGapMs;
      if (gapMs === held.gapMs && throttle.pausedUntil === held.pausedUntil) return [];
      Object.assign(held, { gapMs, pausedUntil: throttle.pausedUntil });
      return { host, gapMs, pausedMs: Math.max(0, throttle.pausedUntil - performance.now()) };
    });
  }

  apply(permits: readonly FetchPermit[]): void {
    for (const { host, isWanted, sinceMs, waitMs } of permits) {
      const held = this.#held.get(host) ?? this.#adopt(host, sinceMs, waitMs);
      held.isWanted = isWanted;
      // Its waiters may also have been held back while the lease was in doubt.
      this.#scheduler.reconsider(host);
    }
  }

  #adopt(host: string, sinceMs: number | null, waitMs: number): Held {
    const throttle = this.#scheduler.throttleOf(host);
    if (sinceMs !== null) throttle.inherit(performance.now() - sinceMs);
    if (waitMs > 0) this.#fetcher.pause(host, waitMs);
    const requestsBefore = this.#scheduler.activityOf(host).requests;
    const held = { isWanted: false, isReleasing: false, requestsBefore, gapMs: 0, pausedUntil: throttle.pausedUntil };
    this.#held.set(host, held);
    return held;
  }
}
