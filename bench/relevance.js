// Scores the default ranking, and with --signals what each signal is worth. docs/ranking.md has the results.
//   npm run bench:relevance -- [--signals] [--collection BEIR_FOLDER]...
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { open } from "../dist/index.js";
import { TUNING } from "../dist/search/tuning.js";
import { fetchManual } from "./manuals.js";
import { collectionSet, manualSet } from "./test-sets.js";

const DEFAULTS = structuredClone(TUNING);
const labelsWithout = (...kinds) => ({
  labels: DEFAULTS.labels.map((weight, kind) => (kinds.includes(kind) ? 0 : weight)),
});
const WITHOUT = {
  "field weights": { fieldWeights: DEFAULTS.fieldWeights.map(() => 1) },
  "anchor text": { anchorWeight: 1e-9 },
  PageRank: { popularity: 0 },
  "the favour for fuller matches": { presence: 0, completeness: 0 },
  "the discount on function words": { functionWord: 1 },
  "exact forms": { exactness: 0 },
  proximity: { proximity: 0 },
  "title and URL fit": labelsWithout(0, 5),
  "heading fit": labelsWithout(1),
  "definition, id and lead fit": labelsWithout(2, 3, 4),
  "the whole rerank": { completeness: 0, exactness: 0, proximity: 0, ...labelsWithout(0, 1, 2, 3, 4, 5) },
};

async function scoresOf(path, cases, tuning) {
  Object.assign(TUNING, DEFAULTS, tuning);
  // An open engine has the old weights in its tables.
  const engine = await open(path);
  const scores = [];
  for (const { query, score } of cases) scores.push(score((await engine.search(query)).hits.map(({ url }) => url)));
  await engine.close();
  return scores;
}

const mean = (scores) => (scores.reduce((sum, score) => sum + score, 0) / scores.length).toFixed(3);

const { values } = parseArgs({
  options: { signals: { type: "boolean" }, collection: { type: "string", multiple: true, default: [] } },
});
const judgedPath = (name) => fileURLToPath(new URL(`judged/${name}.jsonl`, import.meta.url));
const sets = [
  ...["postgres", "django"].map((name) => manualSet(name, fetchManual(name), judgedPath(name))),
  ...values.collection.map(collectionSet),
];
const folder = mkdtempSync(join(tmpdir(), "itsy-bench-"));
const table = {};
try {
  for (const [i, { name, fill, cases }] of sets.entries()) {
    const path = join(folder, `${i}.db`);
    const engine = await open(path);
    await fill(engine).finally(() => engine.close());
    const note = (row, scores) => {
      table[row] = { ...table[row], [name]: Number(mean(scores)) };
    };
    const scores = await scoresOf(path, cases, {});
    note("all queries", scores);
    note(
      "tuning half",
      scores.filter((_, line) => line % 2 === 0),
    );
    note(
      "held-out half",
      scores.filter((_, line) => line % 2 === 1),
    );
    for (const [signal, tuning] of values.signals ? Object.entries(WITHOUT) : [])
      note(`without ${signal}`, await scoresOf(path, cases, tuning));
  }
} finally {
  rmSync(folder, { recursive: true });
}
console.table(table);
