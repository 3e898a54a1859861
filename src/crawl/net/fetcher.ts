import { setTimeout as sleep } from "node:timers/promises";
import { entryOf } from "../../base/collections.ts";
import { hostnameOf, originOf } from "../../url/parts.ts";
import type { Turns } from "../frontier/turns.ts";
import type { Profile } from "../profile.ts";
import { FetchFailure } from "./failure.ts";
import { HttpClient, type HttpRequest } from "./http.ts";
import type { PrivateHosts } from "./private-hosts.ts";
import { describeStatus, type HttpResponse, retryAfterMsOf } from "./response.ts";

/** A host that asks for a longer wait is left for a later crawl. */
export const MAX_WAIT_MS = 10 * 60_000;

/** A crawl that stood still for this long without a word would seem to hang. */
const NOTABLE_WAIT_MS = 10_000;
const FIRST_RETRY_MS = 500;
const MAX_RETRY_MS = 30_000;
const RETRIED_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
/** After so many requests in a row get no answer, the host is asked for its robots.txt to see whether it is there at all. */
const SUSPECT_SILENCES = 8;
const PROBES_PER_RETRY = 2;
/** A host is left once it has said nothing but 429 and 503 for this long, and this often. */
const REFUSAL_PATIENCE = { ms: 2 * 60_000, count: 10 };

export type FetchOptions = Partial<Pick<HttpRequest, "headers" | "maxBytes" | "truncate" | "wants">>;

export interface FetcherEvents {
  /** `place` is a host's name, or one origin that has gone silent. `until` is set if it has asked not to be asked before then. */
  onHostLeft(place: string, failure: FetchFailure, until: number | null): void;
  notify(message: string): void;
}

interface Health {
  silences: number;
  refusals: number;
  refusingSince: number;
  probe: Promise<void> | null;
}

/** Fetches politely: each request in its turn, with retries, and none to a host that is down or has had enough. */
export class Fetcher {
  readonly #http = new HttpClient();
  readonly #turns: Turns;
  readonly #privateHosts: PrivateHosts;
  readonly #signal: AbortSignal;
  readonly #events: FetcherEvents;
  readonly #health = new Map<string, Health>();
  readonly #left = new Map<string, FetchFailure>();

  constructor(turns: Turns, privateHosts: PrivateHosts, signal: AbortSignal, events: FetcherEvents) {
    this.#turns = turns;
    this.#privateHosts = privateHosts;
    this.#signal = signal;
    this.#events = events;
    signal.addEventListener("abort", () => {
      turns.turnAway(signal.reason);
      this.#http.abort(signal.reason);
    });
  }

  /** Resolves with the last response, whatever its status. Throws a `FetchFailure` if there was none. */
  async get(url: string, profile: Profile, options: FetchOptions = {}): Promise<HttpResponse> {
    for (let attempt = 0; ; attempt++) {
      const isLast = attempt >= profile.options.retries;
      await this.#healthOf(url).probe;
      try {
        const response = await this.#ask(url, profile, options);
        if (isLast || !RETRIED_STATUSES.has(response.status) || this.#left.has(hostnameOf(url))) return response;
      } catch (error) {
        if (!(error instanceof FetchFailure) || !error.isTransient) throw error;
        this.#noteSilence(url, profile);
        if (isLast) throw error;
      }
      await this.#backOff(attempt);
    }
  }

  setCrawlDelay(url: string, delayMs: number): void {
    const hostname = hostnameOf(url);
    const pace = this.#turns.paceOf(hostname);
    pace.crawlDelayMs = Math.max(pace.crawlDelayMs, delayMs);
    if (delayMs <= MAX_WAIT_MS) return;
    const detail = `the robots.txt of ${hostname} asks for ${delayMs / 1000} seconds between requests, which is too slow to crawl; --ignore-robots is for your own site`;
    this.#leave(hostname, new FetchFailure("robots", detail), null);
  }

  /** Heeds a wait that a host has asked for, in this crawl or an earlier one. */
  pause(hostname: string, waitMs: number): void {
    const until = Date.now() + waitMs;
    if (waitMs <= MAX_WAIT_MS) this.#turns.paceOf(hostname).pausedUntil = performance.now() + waitMs;
    else
      this.#leave(
        hostname,
        new FetchFailure(
          "http-status",
          `${hostname} asked, by Retry-After, to be left alone until ${new Date(until).toISOString()}`,
        ),
        until,
      );
  }

  async close(): Promise<void> {
    await this.#http.close();
  }

  async #ask(url: string, profile: Profile, options: FetchOptions): Promise<HttpResponse> {
    const hostname = hostnameOf(url);
    const { timeout: timeoutMs, maxBytes, allowPrivate } = profile.options;
    const mayBePrivate = allowPrivate || (await this.#privateHosts.allow(hostname));
    this.#checkStillWanted(hostname);
    const endTurn = await this.#turns.take(hostname, profile.termsFor(hostname));
    let response: HttpResponse | undefined;
    try {
      this.#checkStillWanted(hostname);
      const headers = { ...profile.headersFor(url), ...options.headers };
      response = await this.#http.get({ url, timeoutMs, maxBytes, mayBePrivate, ...options, headers });
      profile.credentials.keepCookies(url, response.headers);
      this.#noteAnswer(url, response);
      return response;
    } finally {
      endTurn({
        status: response?.status ?? null,
        latencyMs: response?.latencyMs ?? 0,
        retryAfterMs: response ? retryAfterMsOf(response) : null,
      });
    }
  }

  #checkStillWanted(hostname: string): void {
    this.#signal.throwIfAborted();
    if (this.#left.has(hostname)) throw this.#left.get(hostname);
  }

  async #backOff(attempt: number): Promise<void> {
    await sleep(Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** attempt), undefined, { signal: this.#signal });
  }

  #healthOf(url: string): Health {
    return entryOf(this.#health, originOf(url), () => ({ silences: 0, refusals: 0, refusingSince: 0, probe: null }));
  }

  #noteAnswer(url: string, response: HttpResponse): void {
    const health = this.#healthOf(url);
    const hostname = hostnameOf(url);
    health.silences = 0;
    health.refusals = response.status === 429 || response.status === 503 ? health.refusals + 1 : 0;
    if (health.refusals === 1) health.refusingSince = Date.now();
    const waitMs = retryAfterMsOf(response) ?? 0;
    if (waitMs > MAX_WAIT_MS) this.pause(hostname, waitMs);
    else if (waitMs >= NOTABLE_WAIT_MS && health.refusals === 1)
      this.#events.notify(`${hostname} asks for a pause of ${Math.round(waitMs / 1000)} seconds (Retry-After)`);
    if (health.refusals >= REFUSAL_PATIENCE.count && Date.now() - health.refusingSince >= REFUSAL_PATIENCE.ms) {
      const detail = `${hostname} keeps answering ${describeStatus(response.status)}; try again later, or with a longer --delay`;
      this.#leave(hostname, new FetchFailure("http-status", detail), null);
    }
  }

  #noteSilence(url: string, profile: Profile): void {
    const health = this.#healthOf(url);
    if (++health.silences < SUSPECT_SILENCES || health.probe) return;
    health.probe = this.#probe(originOf(url), profile).then(() => {
      health.probe = null;
    });
    // It fails the requests that wait for it, and there may be none.
    health.probe.catch(() => {});
  }

  /** Resolves if the origin answers again in a while, as one that was only restarted does. */
  async #probe(origin: string, profile: Profile): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      try {
        await this.#ask(`${origin}/robots.txt`, profile, { wants: () => false });
        return;
      } catch (error) {
        if (!(error instanceof FetchFailure)) throw error;
        if (attempt >= PROBES_PER_RETRY * profile.options.retries) {
          const failure = new FetchFailure(error.reason, `${origin} stopped answering: ${error.message}`);
          this.#events.onHostLeft(origin, failure, null);
          throw failure;
        }
      }
      await this.#backOff(attempt + 1);
    }
  }

  #leave(hostname: string, failure: FetchFailure, until: number | null): void {
    if (this.#left.has(hostname)) return;
    this.#left.set(hostname, failure);
    this.#turns.turnAway(failure, hostname);
    this.#events.onHostLeft(hostname, failure, until);
  }
}
