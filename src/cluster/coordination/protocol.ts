// How several processes share one crawl. docs/cluster.md tells the whole protocol.
import type { Interstitial } from "../../document/interstitials.ts";
import type { HostQueue } from "../../storage/visits.ts";

/** The member went unheard for too long, and its hosts are now free to others. None of its writes can succeed. */
export class LeaseLost extends Error {}

/** The longest that the passes over all pages may keep their thread to themselves. */
export function longestPauseMs(pages: number): number {
  return pages / 100;
}

/** A source's part in the shared crawl. */
export interface SourceAssignment {
  source: number;
  /** The options in force, less the values of headers. The store does not look inside. */
  options: Record<string, unknown>;
  force: boolean;
  /** The host whose holder reads the seed. Null for a source that is not on the web, and has been read already. */
  seedHost: string | null;
  error: string | null;
  seedInterstitial: Interstitial | null;
}

export interface SeedResult extends Pick<SourceAssignment, "error" | "seedInterstitial"> {
  setsCookie: boolean;
}

export interface CrawlPlan {
  /** Rises when a crawl ends. */
  number: number;
  assignments: (SourceAssignment & { isDone: boolean })[];
  /** Whether no other living member has taken part. */
  isAbandoned: boolean;
  /** What the last crawl was ended with. */
  lastOutcome: unknown;
}

/** How long a host wants to be left alone: after each answer, and from now. */
export interface HostDelay {
  host: string;
  gapMs: number;
  pausedMs: number;
}

/** What a member tells the others, several times a second. */
export interface Heartbeat {
  errors: { source: number; error: string }[];
  /** The lanes of its hosts that it has no visit under way in. Those that are empty are closed. */
  idleHostQueues: HostQueue[];
  handedBack: string[];
  /** How many more hosts it wants. */
  claim: number;
  delays: HostDelay[];
  /** The hosts that it will ask no more, and those that it is waiting to ask. */
  released: string[];
  requested: string[];
}

/** A host that a member is the only one to ask. */
export interface FetchPermit {
  host: string;
  /** Whether another member is waiting to ask it. */
  isWanted: boolean;
  /** Since the last answer to whoever asked it before. Null if nobody did. */
  sinceMs: number | null;
  /** How much longer it wants to be left alone. */
  waitMs: number;
}

export interface HeartbeatReply {
  /** Whether the member is to end its shift: no lane is left, or the agenda is about to change. */
  isOver: boolean;
  /** The sources whose seeds have been read, and those of them that set a cookie. */
  openSources: number[];
  cookieSources: number[];
  /** The hosts whose queues it holds, and their lanes. */
  hosts: string[];
  hostQueues: HostQueue[];
  permits: FetchPermit[];
  /** How many hosts with work each member that takes the same sources holds, this one too. */
  loads: { isOwn: boolean; load: number }[];
  /** How many hosts with work nobody holds. It may be cut off at a few thousand. */
  freeHosts: number;
  pages: number;
  queued: number;
}

/** One process's place in the crew, for as long as its lease lasts. */
export interface ClusterWorker {
  /** By the database's clock. */
  readonly joinedAt: number;
  /** Aborts with `LeaseLost`. */
  readonly lost: AbortSignal;
  /** Whether its lease is certain to last for some seconds more. */
  isSure(): boolean;
  leave(): Promise<void>;

  crawlPlan(): Promise<CrawlPlan>;
  /** One member at a time has the turn, and only that one changes the agenda. */
  takeLead(): Promise<boolean>;
  releaseLead(): Promise<void>;
  /** Asks the others to end their shifts, and says whether they all have. */
  recallOthers(): Promise<boolean>;
  clearCrawlPlan(): Promise<void>;
  assign(assignments: readonly SourceAssignment[]): Promise<void>;
  /** Lengthens the lease, for work that may leave no time to renew it. */
  allowPauses(ms: number): void;
  endCrawl(outcome: unknown): Promise<void>;

  /** Offers to crawl these sources. False if no living member has anything left to crawl. */
  startSession(sources: readonly number[]): Promise<boolean>;
  sendHeartbeat(heartbeat: Heartbeat): Promise<HeartbeatReply>;
  /** Lets all members at a source's queues, now that its seed has been read. */
  openSource(source: number, reading: SeedResult): Promise<void>;
  /** Sets aside room for `inUse` pages of a source, and for as many of `wanted` more as `limit` leaves. */
  reserve(source: number, limit: number, inUse: number, wanted: number): Promise<{ granted: number; held: number }>;
  /** How many redirects in a row led to `url`, up to `most`. */
  hopsTo(url: string, most: number): Promise<number>;
  /** Gives up all its hosts and room. */
  endSession(delays: readonly HostDelay[]): Promise<void>;

  /** Some URLs whose changes the index has yet to learn. No other member is given them for a while. */
  claimChanges(count: number): Promise<string[]>;
}
