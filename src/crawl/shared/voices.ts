import type { Dispatch, HostPace, Voice } from "../../store/crew.ts";
import type { Turns } from "../frontier/turns.ts";
import { type Fetcher, MAX_WAIT_MS } from "../net/fetcher.ts";

interface Held {
  isWanted: boolean;
  /** It starts no more requests, and goes once those in flight have ended. */
  isHushed: boolean;
  turnsBefore: number;
  /** The host's pace, as the store last heard of it. */
  gapMs: number;
  pausedUntil: number;
}

/**
 * The hosts that only this member may ask. That right mostly goes with a host's queue. But a seed, a robots.txt or a
 * rendered page may lead to another member's host, and then it is lent for those requests.
 */
export class Voices {
  readonly #turns: Turns;
  readonly #fetcher: Fetcher;
  readonly #held = new Map<string, Held>();
  readonly #wishes = new Set<string>();

  constructor(turns: Turns, fetcher: Fetcher) {
    this.#turns = turns;
    this.#fetcher = fetcher;
  }

  /** If not, it is wished for. */
  mayAsk(host: string): boolean {
    const isHeld = this.#held.get(host)?.isHushed === false;
    if (!isHeld) this.#wishes.add(host);
    return isHeld;
  }

  dispatch(holdsQueue: (host: string) => boolean): Pick<Dispatch, "paces" | "silenced" | "wishes"> {
    const paces = this.changedPaces();
    const silenced: string[] = [];
    for (const [host, held] of this.#held) {
      const { waiting, inFlight, turns } = this.#turns.activityOf(host);
      // Each holder gets one turn at least, or two who both need a host could pass it to and fro for ever.
      held.isHushed ||=
        waiting === 0
          ? held.isWanted || (inFlight === 0 && !holdsQueue(host))
          : held.isWanted && turns > held.turnsBefore;
      if (held.isHushed && inFlight === 0 && this.#held.delete(host)) silenced.push(host);
    }
    for (const host of this.#wishes)
      if (this.#held.get(host)?.isHushed === false || this.#turns.activityOf(host).waiting === 0)
        this.#wishes.delete(host);
    return { paces, silenced, wishes: [...this.#wishes].filter((host) => !this.#held.has(host)) };
  }

  changedPaces(): HostPace[] {
    return [...this.#held].flatMap(([host, held]) => {
      const pace = this.#turns.paceOf(host);
      const ownGapMs = pace.gapMs({ delayMs: 0, perHost: 1 });
      // A host that asks for more is left by whoever reads its robots.txt, and must not keep that one waiting.
      const gapMs = ownGapMs > MAX_WAIT_MS ? 0 : ownGapMs;
      if (gapMs === held.gapMs && pace.pausedUntil === held.pausedUntil) return [];
      Object.assign(held, { gapMs, pausedUntil: pace.pausedUntil });
      return { host, gapMs, pausedMs: Math.max(0, pace.pausedUntil - performance.now()) };
    });
  }

  hear(voices: readonly Voice[]): void {
    for (const { host, isWanted, sinceMs, waitMs } of voices) {
      const held = this.#held.get(host) ?? this.#adopt(host, sinceMs, waitMs);
      held.isWanted = isWanted;
      // Its waiters may also have been held back while the lease was in doubt.
      this.#turns.reconsider(host);
    }
  }

  #adopt(host: string, sinceMs: number | null, waitMs: number): Held {
    const pace = this.#turns.paceOf(host);
    if (sinceMs !== null) pace.inherit(performance.now() - sinceMs);
    if (waitMs > 0) this.#fetcher.pause(host, waitMs);
    const turnsBefore = this.#turns.activityOf(host).turns;
    const held = { isWanted: false, isHushed: false, turnsBefore, gapMs: 0, pausedUntil: pace.pausedUntil };
    this.#held.set(host, held);
    return held;
  }
}
