import { addTo } from "../../base/collections.ts";
import { hostOf } from "../../url/parts.ts";
import { bestFirst, type Ranked } from "./rerank.ts";

const FREE_HITS = 2;
const DECAY = 0.8;
/** Another host's page must still be a fair answer to go before one that it scores less than. */
const LEAST_FACTOR = 0.45;

/** Lowers the score of each host's further hits, so that one host does not fill the page. `hits` are the best first. */
export function diversify(hits: readonly Ranked[]): Ranked[] {
  const counts = new Map<string, number>();
  const ordinals = hits.map(({ page }) => addTo(counts, hostOf(page.url)));
  if (counts.size < 2) return [...hits];
  for (const [i, hit] of hits.entries()) {
    hit.diversity = Math.max(LEAST_FACTOR, DECAY ** Math.max(0, ordinals[i] - FREE_HITS));
    hit.score = hit.key = hit.score * hit.diversity;
  }
  return hits.toSorted(bestFirst);
}
