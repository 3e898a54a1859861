import { TUNING } from "../../search/tuning.ts";

const TOLERANCE = 1e-7;
const MAX_ROUNDS = 100;

/** Node `n` has the edges from `starts[n]` up to `starts[n + 1]`. Weights count only against a node's other edges. */
interface Graph {
  starts: ArrayLike<number>;
  targets: ArrayLike<number>;
  weights: ArrayLike<number>;
}

/**
 * PageRank (Brin and Page, 1998) by power iteration. The ranks sum to 1: a page with no links shares its rank among
 * all. `pause` is awaited between rounds.
 */
export async function pageRank({ starts, targets, weights }: Graph, pause: () => Promise<void>): Promise<Float64Array> {
  const count = starts.length - 1;
  let ranks = new Float64Array(count).fill(1 / count);
  let next = new Float64Array(count);
  for (let round = 0, change = 1; round < MAX_ROUNDS && change > TOLERANCE; round++) {
    let passedOn = 0;
    next.fill(0);
    for (let node = 0; node < count; node++) {
      let total = 0;
      for (let edge = starts[node]; edge < starts[node + 1]; edge++) total += weights[edge];
      if (total === 0) continue;
      const share = (TUNING.links.damping * ranks[node]) / total;
      for (let edge = starts[node]; edge < starts[node + 1]; edge++) next[targets[edge]] += share * weights[edge];
      passedOn += TUNING.links.damping * ranks[node];
    }
    change = 0;
    for (let node = 0; node < count; node++) {
      next[node] += (1 - passedOn) / count;
      change += Math.abs(next[node] - ranks[node]);
    }
    [ranks, next] = [next, ranks];
    await pause();
  }
  return ranks;
}
