import { entryOf } from "../../base/collections.ts";
import { Heap } from "../../base/heap.ts";
import type { Clock } from "./clock.ts";
import { Pace, type Report, type Terms } from "./pace.ts";

/** Ends a turn. Null says that no request was made after all. */
export type EndTurn = (report: Report | null) => void;

interface Waiter {
  terms: Terms;
  grant(end: EndTurn): void;
  refuse(reason: unknown): void;
}

interface Host {
  hostname: string;
  pace: Pace;
  waiters: Waiter[];
  inFlight: number;
  turns: number;
  isInHeap: boolean;
}

/** Mercator's heap of next-allowed times. Every request of a crawl takes its turn here, robots.txt and retries too. */
export class Turns {
  readonly #clock: Clock;
  readonly #concurrency: number;
  readonly #mayAsk: (hostname: string) => boolean;
  readonly #hosts = new Map<string, Host>();
  readonly #heap = new Heap<{ host: Host; at: number }>((a, b) => a.at < b.at);
  #inFlight = 0;
  #cancelTimer: (() => void) | undefined;

  /** A host that `mayAsk` has held back waits until it is reconsidered. */
  constructor(clock: Clock, concurrency: number, mayAsk = (_hostname: string): boolean => true) {
    this.#mayAsk = mayAsk;
    this.#clock = clock;
    this.#concurrency = concurrency;
  }

  paceOf(hostname: string): Pace {
    return this.#host(hostname).pace;
  }

  /** Resolves when `hostname` may be asked. A host's waiters go in the order that they came. */
  take(hostname: string, terms: Terms): Promise<EndTurn> {
    return new Promise((grant, refuse) => {
      const host = this.#host(hostname);
      host.waiters.push({ terms, grant, refuse });
      this.#schedule(host);
      this.#pump();
    });
  }

  reconsider(hostname: string): void {
    this.#schedule(this.#host(hostname));
    this.#pump();
  }

  activityOf(hostname: string): { waiting: number; inFlight: number; turns: number } {
    const { waiters, inFlight, turns } = this.#host(hostname);
    return { waiting: waiters.length, inFlight, turns };
  }

  /** Rejects those who wait for one host, or for any. */
  turnAway(reason: unknown, hostname?: string): void {
    for (const host of hostname === undefined ? this.#hosts.values() : [this.#host(hostname)]) {
      for (const waiter of host.waiters.splice(0)) waiter.refuse(reason);
    }
    this.#pump();
  }

  #host(hostname: string): Host {
    return entryOf(this.#hosts, hostname, () => ({
      hostname,
      pace: new Pace(),
      waiters: [],
      inFlight: 0,
      turns: 0,
      isInHeap: false,
    }));
  }

  /** When the host's first waiter may go. Undefined if there is none, or if it must wait for more than time. */
  #readyAt({ hostname, pace, waiters, inFlight }: Host): number | undefined {
    const terms = waiters[0]?.terms;
    return terms && inFlight < pace.maxInFlight(terms) && this.#mayAsk(hostname) ? pace.readyAt(terms) : undefined;
  }

  #schedule(host: Host): void {
    const at = host.isInHeap ? undefined : this.#readyAt(host);
    if (at === undefined) return;
    host.isInHeap = true;
    // Hosts that are ready now go in the order that they became so, and none can starve.
    this.#heap.push({ host, at: Math.max(at, this.#clock.now()) });
  }

  #pump(): void {
    this.#cancelTimer?.();
    for (let next = this.#heap.peek(); next && this.#inFlight < this.#concurrency; next = this.#heap.peek()) {
      const { host } = next;
      const now = this.#clock.now();
      // The host's pace may have changed since it was scheduled.
      const at = this.#readyAt(host);
      if (at !== undefined && next.at > now) {
        this.#cancelTimer = this.#clock.after(Math.ceil(next.at - now), () => this.#pump());
        return;
      }
      this.#heap.pop();
      host.isInHeap = false;
      if (at !== undefined && at <= now) this.#grant(host);
      this.#schedule(host);
    }
  }

  #grant(host: Host): void {
    const [{ terms, grant }] = host.waiters.splice(0, 1);
    host.inFlight++;
    host.turns++;
    this.#inFlight++;
    grant((report) => {
      host.inFlight--;
      this.#inFlight--;
      if (report) host.pace.record(report, terms, this.#clock.now());
      this.#schedule(host);
      this.#pump();
    });
  }
}
