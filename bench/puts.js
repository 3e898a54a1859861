// Compares searches on records that were put one at a time with searches on the same records put at once.
// Usage: node bench/puts.js [COUNT]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { open } from "../dist/index.js";

const COUNT = Number(process.argv[2] ?? 10_000);
const VOCABULARY = 30_000;
const QUERIES = 600;
const ROUNDS = 5;

let state = 1;
function random() {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
}

/** Made-up words whose frequencies follow Zipf's law. */
function words(count) {
  const spell = (rank) => [...String(rank)].map((digit) => "ba ke li mo nu pa re si to vu".split(" ")[digit]).join("");
  return Array.from({ length: count }, () => spell(Math.floor(VOCABULARY ** random()))).join(" ");
}

async function secondsOf(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

const records = Array.from({ length: COUNT }, (_, i) => ({
  url: `shop:${i}`,
  title: words(4),
  text: words(80),
  language: "en",
}));
const queries = Array.from({ length: QUERIES }, (_, i) => words(1 + (i % 3)));
const scratch = mkdtempSync(join(tmpdir(), "itsy-bench-"));
const engines = { singly: await open(join(scratch, "singly.db")), atOnce: await open(join(scratch, "at-once.db")) };
try {
  const putSeconds = {
    atOnce: await secondsOf(() => engines.atOnce.put(records)),
    singly: await secondsOf(async () => {
      for (const record of records) await engines.singly.put([record]);
    }),
  };
  // The two take turns, and each keeps its best round, so that other work on the machine favours neither.
  const searchMs = { singly: Number.POSITIVE_INFINITY, atOnce: Number.POSITIVE_INFINITY };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, engine] of Object.entries(engines)) {
      const seconds = await secondsOf(async () => {
        for (const query of queries) await engine.search(query);
      });
      searchMs[name] = Math.min(searchMs[name], (1000 * seconds) / QUERIES);
    }
  }
  for (const name of Object.keys(engines))
    console.log(`${name}: put in ${putSeconds[name].toFixed(1)} s; a search takes ${searchMs[name].toFixed(2)} ms`);
  console.log(`Ratio: ${(searchMs.singly / searchMs.atOnce).toFixed(2)}`);
} finally {
  for (const engine of Object.values(engines)) await engine.close();
  rmSync(scratch, { recursive: true });
}
