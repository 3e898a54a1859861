import fc from "fast-check";
import { expect, test } from "vitest";
import { TUNING } from "../../search/tuning.ts";
import { pageRank } from "./page-rank.ts";

/** The textbook form: a dense matrix, multiplied until it settles. */
function reference(edges) {
  const count = edges.length;
  const matrix = edges.map((own) => {
    const total = own.reduce((sum, [, weight]) => sum + weight, 0);
    const share = (to) => own.reduce((sum, [target, weight]) => sum + (target === to ? weight : 0), 0) / total;
    return edges.map(
      (_, to) => (1 - TUNING.links.damping) / count + TUNING.links.damping * (total === 0 ? 1 / count : share(to)),
    );
  });
  let ranks = edges.map(() => 1 / count);
  for (let round = 0; round < 300; round++)
    ranks = ranks.map((_, to) => ranks.reduce((sum, rank, from) => sum + rank * matrix[from][to], 0));
  return ranks;
}

test("PageRank equals the plain reference, and sums to 1", async () => {
  const graphs = fc.integer({ min: 1, max: 20 }).chain((count) => {
    return fc.array(fc.array(fc.tuple(fc.nat(count - 1), fc.constantFrom(1, 10)), { maxLength: 5 }), {
      minLength: count,
      maxLength: count,
    });
  });
  await fc.assert(
    fc.asyncProperty(graphs, async (edges) => {
      const starts = [0, ...edges.map((_, node) => edges.slice(0, node + 1).flat().length)];
      const ranks = await pageRank(
        { starts, targets: edges.flat().map(([to]) => to), weights: edges.flat().map(([, weight]) => weight) },
        async () => {},
      );
      expect(ranks.reduce((sum, rank) => sum + rank)).toBeCloseTo(1, 9);
      for (const [node, rank] of reference(edges).entries()) expect(ranks[node]).toBeCloseTo(rank, 5);
    }),
  );
});
