import { join } from "node:path";
import { removeDatabase, repeat, report, script } from "./measure.js";

export async function benchFrontier(folder, runs) {
  const db = join(folder, "itsy.db");
  const run = (size) => script("frontier-run.js", db, size).finally(() => removeDatabase(db));
  const results = await repeat(runs, async () => [await run(5_000_000), await run(50_000)]);
  const [ours, theirs] = [0, 1].map((side) => results.map((pair) => pair[side].result.microseconds));
  report("Each URL, with 5 million queued", "µs", ours, { peer: "with 50,000", theirs, atMost: 1.2 });
  report(
    "Peak memory",
    "MB",
    results.map(([large]) => large.megabytes),
    { atMost: 300 },
  );
}
