import { RecentMap } from "../base/collections.ts";
import type { Entry } from "../store/crawl.ts";

export const MAX_REDIRECTS = 20;

export type RedirectVerdict =
  | { kind: "follow" }
  /** The chain has come back on itself with a new cookie, so its target may now answer. */
  | { kind: "retry" }
  | { kind: "fail"; start: Entry; detail: string };

interface Hop {
  target: string;
  setsCookie: boolean;
}

/** Each hop of a redirect is a visit of its own, under all the rules. This joins the hops up again, to end loops. */
export class Redirects {
  readonly #hops = new RecentMap<string, Hop>(20_000);
  readonly #arrivals = new RecentMap<string, { start: Entry; count: number }>(20_000);
  readonly #retried = new RecentMap<string, true>(20_000);

  /** At least `hopsBefore` redirects have led to the entry, though this process may not have seen them. */
  judge(entry: Entry, target: string, setsCookie: boolean, hopsBefore: number): RedirectVerdict {
    const { start = entry, count: seen = 0 } = this.#arrivals.get(entry.url) ?? {};
    const count = Math.max(seen, hopsBefore);
    this.#hops.set(entry.url, { target, setsCookie });
    const loop = this.#loopFrom(entry.url);
    if (loop?.some((hop) => hop.setsCookie) && !this.#retried.get(target)) {
      this.#retried.set(target, true);
      this.#hops.set(target, { target: "", setsCookie: false });
      return { kind: "retry" };
    }
    if (loop) return { kind: "fail", start, detail: `it redirects in a circle, through ${target}` };
    if (count >= MAX_REDIRECTS) return { kind: "fail", start, detail: `it redirects more than ${MAX_REDIRECTS} times` };
    this.#arrivals.set(target, { start, count: count + 1 });
    return { kind: "follow" };
  }

  #loopFrom(url: string): Hop[] | undefined {
    const hops: Hop[] = [];
    for (let hop = this.#hops.get(url); hop && hops.length <= MAX_REDIRECTS; hop = this.#hops.get(hop.target)) {
      hops.push(hop);
      if (hop.target === url) return hops;
    }
    return undefined;
  }
}
