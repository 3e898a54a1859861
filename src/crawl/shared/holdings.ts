import type { Lane } from "../../store/crawl.ts";
import type { Dispatch, News } from "../../store/crew.ts";
import { quotaOf } from "./quota.ts";

/** A host that has run dry is kept for so long. Links to it often come soon, and its robots.txt is known here. */
const LINGER_MS = 30_000;
/** Hosts are taken a few at a time, so that workers who start together do not have to hand them on. */
const CLAIM = { intervalMs: 250, perConnection: 2 };

interface Holding {
  lanes: Lane[];
  lastWorkAt: number;
  /** It hands out no more visits, and goes once those under way are stored. */
  isLeaving: boolean;
}

/** The hosts whose queues are this member's. */
export class Holdings {
  /** How many of them have work. */
  load = 0;
  readonly #canServe: (source: number) => boolean;
  readonly #concurrency: number;
  readonly #capacity: number;
  readonly #hosts = new Map<string, Holding>();
  #shortfall = 0;
  #claimedAt = Number.NEGATIVE_INFINITY;

  constructor(canServe: (source: number) => boolean, concurrency: number, capacity: number) {
    this.#canServe = canServe;
    this.#concurrency = concurrency;
    this.#capacity = capacity;
  }

  get wantsMore(): boolean {
    return this.#shortfall > 0;
  }

  has(host: string): boolean {
    return this.#hosts.has(host);
  }

  mayServe({ host, source }: Lane): boolean {
    return this.#hosts.get(host)?.isLeaving === false && this.#canServe(source);
  }

  /** `busy` has the lanes with a visit under way. */
  dispatch(busy: readonly Pick<Lane, "source" | "host">[]): Pick<Dispatch, "idleLanes" | "handedBack" | "claim"> {
    const now = performance.now();
    const busyHosts = new Set(busy.map(({ host }) => host));
    const busyLanes = new Set(busy.map(({ source, host }) => `${source} ${host}`));
    const idleLanes: Lane[] = [];
    const handedBack: string[] = [];
    for (const [host, { lanes, lastWorkAt, isLeaving }] of this.#hosts) {
      const own = lanes.filter(({ source }) => this.#canServe(source));
      idleLanes.push(...own.filter(({ source }) => !busyLanes.has(`${source} ${host}`)));
      // What is left may be for a worker that has a login which this one lacks.
      const isOfNoUse = own.length === 0 && (lanes.length > 0 || now - lastWorkAt > LINGER_MS);
      if ((isLeaving || isOfNoUse) && !busyHosts.has(host) && this.#hosts.delete(host)) handedBack.push(host);
    }
    const claim =
      now - this.#claimedAt < CLAIM.intervalMs ? 0 : Math.min(this.#shortfall, CLAIM.perConnection * this.#concurrency);
    if (claim > 0) this.#claimedAt = now;
    return { idleLanes, handedBack, claim };
  }

  hear(news: News): void {
    const now = performance.now();
    for (const host of news.hosts)
      this.#hosts.set(host, { lastWorkAt: now, isLeaving: false, ...this.#hosts.get(host), lanes: [] });
    for (const lane of news.lanes) this.#hosts.get(lane.host)?.lanes.push(lane);
    const working = [...this.#hosts.values()].filter(({ lanes }) => lanes.some(({ source }) => this.#canServe(source)));
    const quota = Math.min(this.#capacity, quotaOf(news));
    this.load = working.length;
    this.#shortfall = Math.max(0, Math.min(news.freeHosts, quota - working.length));
    // A host is given up only when another member has none left to take.
    const kept = news.freeHosts > 0 ? working.length : quota;
    for (const holding of this.#hosts.values()) holding.isLeaving &&= working.length > quota;
    for (const [place, holding] of working.entries()) {
      holding.lastWorkAt = now;
      holding.isLeaving ||= place >= kept;
    }
  }
}
