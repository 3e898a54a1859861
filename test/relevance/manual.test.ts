import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { fetchManual } from "../../bench/manuals.js";
import { manualSet } from "../../bench/test-sets.js";
import { newEngine } from "../support/itsy.ts";

/** A little under the figure in docs/ranking.md, as Debian's package follows the manual's minor releases. */
const MRR_FLOOR = 0.84;

test("the entries of the PostgreSQL manual's index find their pages", async () => {
  const judged = fileURLToPath(new URL("../../bench/judged/postgres.jsonl", import.meta.url));
  const { fill, cases } = manualSet("postgres", fetchManual("postgres"), judged);
  const engine = await newEngine();
  await fill(engine);
  let sum = 0;
  for (const { query, score } of cases) sum += score((await engine.search(query)).hits.map(({ url }) => url));
  expect(sum / cases.length).toBeGreaterThanOrEqual(MRR_FLOOR);
});
