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
export async function pageRank(graph: Graph, pause: () => Promise<void>): Promise<Float64Array> {
  const totals = totalWeights(graph);
  let ranks = new Float64Array(totals.length).fill(1 / totals.length);
  let next = new Float64Array(totals.length);
  for (let round = 0, change = 1; round < MAX_ROUNDS && change > TOLERANCE; round++) {
    change = iterate(graph, totals, ranks, next);
    [ranks, next] = [next, ranks];
    await pause();
  }
  return ranks;
}

function totalWeights({ starts, weights }: Graph): Float64Array {
  const totals = new Float64Array(starts.length - 1);
  for (let node = 0; node < totals.length; node++)
    for (let edge = starts[node]; edge < starts[node + 1]; edge++) totals[node] += weights[edge];
  return totals;
}

/** Fills `next`, and returns how far it lies from `ranks`. */
function iterate(
  { starts, targets, weights }: Graph,
  totals: Float64Array,
  ranks: Float64Array,
  next: Float64Array,
): number {
  const { damping } = TUNING.links;
  let passedOn = 0;
  next.fill(0);
  for (let node = 0; node < totals.length; node++) {
    if (totals[node] === 0) continue;
    const share = (damping * ranks[node]) / totals[node];
    for (let edge = starts[node], end = starts[node + 1]; edge < end; edge++)
      next[targets[edge]] += share * weights[edge];
    passedOn += damping * ranks[node];
  }
  let change = 0;
  for (let node = 0; node < totals.length; node++) {
    next[node] += (1 - passedOn) / totals.length;
    change += Math.abs(next[node] - ranks[node]);
  }
  return change;
}
