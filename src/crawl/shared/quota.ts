import { sumOf } from "../../base/collections.ts";
import type { News } from "../../store/crew.ts";

/**
 * How many hosts with work this member should hold. The shares differ by one at most, and the larger ones go to those who
 * hold the most already, so that no host changes hands for nothing.
 */
export function quotaOf({ loads, freeHosts }: Pick<News, "loads" | "freeHosts">): number {
  const total = freeHosts + sumOf(loads, ({ load }) => load);
  const place = loads.toSorted((a, b) => b.load - a.load).findIndex(({ isOwn }) => isOwn);
  return Math.floor(total / loads.length) + Number(place < total % loads.length);
}
