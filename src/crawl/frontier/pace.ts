/** A source's terms for one request. */
export interface Terms {
  delayMs: number;
  /** How many requests may be in flight to a host that needs no delay. */
  perHost: number;
}

/** How a request went. */
export interface Report {
  /** Null if no answer came. */
  status: number | null;
  /** Until the answer began. */
  latencyMs: number;
  retryAfterMs: number | null;
}

const FIRST_BACKOFF_MS = 125;
const MAX_BACKOFF_MS = 60_000;
/** A 503 may be about one page alone, so it slows a host less than a 429 does. */
const UNAVAILABLE_BACKOFF = { leastCapMs: 500, timesDelay: 16 };
/** Back-off is raised quickly and given up slowly, so that it settles near what the host will bear. */
const RECOVERY = 0.8;
const MAX_SLOWDOWN_MS = 10_000;
/** Latency may rise by this much before it counts. With no delay, our own load makes up much of it. */
const LATENCY_NOISE_MS = { delayed: 100, undelayed: 500 };

/** How fast one host may be asked, learnt from its answers. */
export class Pace {
  crawlDelayMs = 0;
  pausedUntil = Number.NEGATIVE_INFINITY;
  #lastEnd = Number.NEGATIVE_INFINITY;
  #backoffMs = 0;
  #answers = 0;
  #leastLatency = Number.POSITIVE_INFINITY;
  #lastLatency = 0;
  #extraLatency = 0;

  gapMs({ delayMs }: Terms): number {
    const noise = delayMs > 0 ? LATENCY_NOISE_MS.delayed : LATENCY_NOISE_MS.undelayed;
    const slowdown = this.#extraLatency > noise ? delayMs + Math.min(this.#extraLatency, MAX_SLOWDOWN_MS) : 0;
    return Math.max(delayMs, this.crawlDelayMs, this.#backoffMs, slowdown);
  }

  readyAt(terms: Terms): number {
    return Math.max(this.pausedUntil, this.#lastEnd + this.gapMs(terms));
  }

  /** It grows by one with each answer, so a host that never answers ties up a single connection. */
  maxInFlight(terms: Terms): number {
    return this.gapMs(terms) > 0 ? 1 : Math.min(terms.perHost, 1 + this.#answers);
  }

  /** Hears when the host last answered another process. */
  inherit(lastEnd: number): void {
    this.#lastEnd = Math.max(this.#lastEnd, lastEnd);
  }

  record({ status, latencyMs, retryAfterMs }: Report, { delayMs }: Terms, now: number): void {
    this.#lastEnd = now;
    if (status === null) return;
    this.#answers++;
    if (retryAfterMs !== null) this.pausedUntil = Math.max(this.pausedUntil, now + retryAfterMs);
    if (status === 429 || status === 503) {
      const cap =
        status === 429
          ? MAX_BACKOFF_MS
          : Math.max(UNAVAILABLE_BACKOFF.leastCapMs, UNAVAILABLE_BACKOFF.timesDelay * delayMs);
      // A host that has named its wait is not made to wait ever longer on top of that.
      const raised = Math.max(FIRST_BACKOFF_MS, 2 * delayMs, 2 * this.#backoffMs);
      this.#backoffMs = Math.max(this.#backoffMs, Math.min(raised, retryAfterMs ?? cap, MAX_BACKOFF_MS));
    } else {
      this.#backoffMs = this.#backoffMs > FIRST_BACKOFF_MS / 4 ? this.#backoffMs * RECOVERY : 0;
    }
    // It takes two slow answers in a row: one may be a heavy page.
    this.#leastLatency = Math.min(this.#leastLatency, latencyMs);
    this.#extraLatency = Math.min(latencyMs, this.#lastLatency) - this.#leastLatency;
    this.#lastLatency = latencyMs;
  }
}
