import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { fetchManual } from "../../bench/manuals.js";
import { manualSet } from "../../bench/test-sets.js";
import { newEngine } from "../support/itsy.ts";

/** A little under the figures in docs/ranking.md, as Debian's package follows the manual's minor releases. */
const MRR_FLOORS = { index: 0.85, topic: 0.88, name: 0.9, syntax: 0.75 };

test("the PostgreSQL manual's index entries, topics, names and signs find their pages", async () => {
  const judged = ["postgres", "postgres-visitors"].map((name) =>
    fileURLToPath(new URL(`../../bench/judged/${name}.jsonl`, import.meta.url)),
  );
  const { fill, cases } = manualSet("postgres", fetchManual("postgres"), ...judged);
  const engine = await newEngine();
  await fill(engine);
  for (const [kind, floor] of Object.entries(MRR_FLOORS)) {
    const own = cases.filter((other) => other.kind === kind);
    let sum = 0;
    for (const { query, score } of own) sum += score((await engine.search(query)).hits.map(({ url }) => url));
    expect(sum / own.length, kind).toBeGreaterThanOrEqual(floor);
  }
});
