import { sumOf } from "../../base/collections.ts";
import { BACK_QUEUES_PER_CONNECTION } from "../../sources/web/frontier.ts";
import type { HostQueue } from "../../storage/visits.ts";
import type { Heartbeat, HeartbeatReply } from "./protocol.ts";

/** A host that has run dry is kept for so long. Links to it often come soon, and its robots.txt is known here. */
const LINGER_MS = 30_000;
/** Hosts are taken a few at a time, so that workers who start together do not have to hand them on. */
const CLAIM = { intervalMs: 250, perConnection: 2 };

interface Holding {
  hostQueues: HostQueue[];
  lastWorkAt: number;
  /** It hands out no more visits, and goes once those under way are stored. */
  isLeaving: boolean;
}

/** The hosts whose queues this worker serves. */
export class AssignedHosts {
  /** How many of them have work. */
  load = 0;
  readonly #canServe: (source: number) => boolean;
  readonly #concurrency: number;
  readonly #hosts = new Map<string, Holding>();
  #shortfall = 0;
  #claimedAt = Number.NEGATIVE_INFINITY;

  constructor(canServe: (source: number) => boolean, concurrency: number) {
    this.#canServe = canServe;
    this.#concurrency = concurrency;
  }

  get wantsMore(): boolean {
    return this.#shortfall > 0;
  }

  has(host: string): boolean {
    return this.#hosts.has(host);
  }

  mayServe({ host, source }: HostQueue): boolean {
    return this.#hosts.get(host)?.isLeaving === false && this.#canServe(source);
  }

  /** This worker's part of the next heartbeat. `busy` has the queues with a visit under way. */
  heartbeat(
    busy: readonly Pick<HostQueue, "source" | "host">[],
  ): Pick<Heartbeat, "idleHostQueues" | "handedBack" | "claim"> {
    const now = performance.now();
    const busyHosts = new Set(busy.map(({ host }) => host));
    const busyHostQueues = new Set(busy.map(({ source, host }) => `${source} ${host}`));
    const idleHostQueues: HostQueue[] = [];
    const handedBack: string[] = [];
    for (const [host, { hostQueues, lastWorkAt, isLeaving }] of this.#hosts) {
      const own = hostQueues.filter(({ source }) => this.#canServe(source));
      idleHostQueues.push(...own.filter(({ source }) => !busyHostQueues.has(`${source} ${host}`)));
      // What is left may be for a worker that has a login which this one lacks.
      const isOfNoUse = own.length === 0 && (hostQueues.length > 0 || now - lastWorkAt > LINGER_MS);
      if ((isLeaving || isOfNoUse) && !busyHosts.has(host) && this.#hosts.delete(host)) handedBack.push(host);
    }
    const claim =
      now - this.#claimedAt < CLAIM.intervalMs ? 0 : Math.min(this.#shortfall, CLAIM.perConnection * this.#concurrency);
    if (claim > 0) this.#claimedAt = now;
    return { idleHostQueues, handedBack, claim };
  }

  apply(reply: HeartbeatReply): void {
    const now = performance.now();
    for (const host of reply.hosts)
      this.#hosts.set(host, { lastWorkAt: now, isLeaving: false, ...this.#hosts.get(host), hostQueues: [] });
    for (const hostQueue of reply.hostQueues) this.#hosts.get(hostQueue.host)?.hostQueues.push(hostQueue);
    const working = [...this.#hosts.values()].filter(({ hostQueues }) =>
      hostQueues.some(({ source }) => this.#canServe(source)),
    );
    const quota = Math.min(BACK_QUEUES_PER_CONNECTION * this.#concurrency, quotaOf(reply));
    this.load = working.length;
    this.#shortfall = Math.max(0, Math.min(reply.freeHosts, quota - working.length));
    // A host is given up only when another worker has none left to take.
    const kept = reply.freeHosts > 0 ? working.length : quota;
    for (const holding of this.#hosts.values()) holding.isLeaving &&= working.length > quota;
    for (const [place, holding] of working.entries()) {
      holding.lastWorkAt = now;
      holding.isLeaving ||= place >= kept;
    }
  }
}

/**
 * How many hosts with work this worker should hold. The shares differ by one at most, and the larger ones go to the
 * workers that hold the most already, so that no host changes hands for nothing.
 */
function quotaOf({ loads, freeHosts }: Pick<HeartbeatReply, "loads" | "freeHosts">): number {
  const total = freeHosts + sumOf(loads, ({ load }) => load);
  const place = loads.toSorted((a, b) => b.load - a.load).findIndex(({ isOwn }) => isOwn);
  return Math.floor(total / loads.length) + Number(place < total % loads.length);
}
