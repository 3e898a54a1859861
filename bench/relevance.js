// Scores the default ranking, and with --signals what each signal is worth. docs/ranking.md has the results.
//   npm run bench:relevance -- [--signals] [--embed] [--collection BEIR_FOLDER]...
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { open } from "../dist/index.js";
import { TUNING } from "../dist/search/tuning.js";
import { fetchManual } from "./manuals.js";
import { collectionSet, manualSet } from "./test-sets.js";

const MANUALS = ["django", "postgres", "apache", "python", "sqlite", "git"];
const DEFAULTS = structuredClone(TUNING);
const labelsWithout = (...kinds) => ({
  labels: DEFAULTS.labels.map((weight, kind) => (kinds.includes(kind) ? 0 : weight)),
});
const WITHOUT = {
  sections: { sections: { ...DEFAULTS.sections, weight: 0 }, lengthRelief: 0 },
  "title and URL fit": { ...labelsWithout(0, 5), exactTitle: 0, overview: 0 },
  "heading, definition, id and lead fit": labelsWithout(1, 2, 3, 4),
  "link text": { anchorWeight: 1e-9, halfLinkText: 1e9 },
  proximity: { proximity: 0, verbatim: 0 },
  "exact forms": { exactness: 0 },
  "the digest factor": { digest: 1 },
  "the discount on function words": { functionWord: 1 },
};

const mean = (numbers) => Number((numbers.reduce((sum, number) => sum + number, 0) / numbers.length).toFixed(3));

/** The mean score of each kind of query. */
async function scoresOf(path, cases, tuning) {
  Object.assign(TUNING, DEFAULTS, tuning);
  // An open engine has the old weights in its tables.
  const engine = await open(path);
  const scores = {};
  for (const { kind, query, score } of cases) {
    scores[kind] ??= [];
    scores[kind].push(score((await engine.search(query)).hits.map(({ url }) => url)));
  }
  await engine.close();
  return Object.fromEntries(Object.entries(scores).map(([kind, own]) => [kind, mean(own)]));
}

/** For each kind of query, the mean of the sets that have it. */
function meansOf(rows) {
  const kinds = new Set(rows.flatMap(Object.keys));
  return Object.fromEntries([...kinds].map((kind) => [kind, mean(rows.flatMap((row) => row[kind] ?? []))]));
}

const { values } = parseArgs({
  options: {
    signals: { type: "boolean" },
    embed: { type: "boolean" },
    collection: { type: "string", multiple: true, default: [] },
  },
});
const judgedPaths = (name) =>
  [`${name}-visitors`, name]
    .map((file) => fileURLToPath(new URL(`judged/${file}.jsonl`, import.meta.url)))
    .filter(existsSync);
const sets = [
  ...MANUALS.map((name) => manualSet(name, fetchManual(name), ...judgedPaths(name))),
  ...values.collection.map(collectionSet),
];
const folder = mkdtempSync(join(tmpdir(), "itsy-bench-"));
const bySet = {};
const bySignal = {};
try {
  for (const [i, { name, fill, cases }] of sets.entries()) {
    const path = join(folder, `${i}.db`);
    const engine = await open(path);
    await fill(engine)
      .then(() => values.embed && engine.reindex({ embed: true }))
      .finally(() => engine.close());
    bySet[name] = await scoresOf(path, cases, {});
    // With --embed a run may take hours.
    console.error(name, bySet[name]);
    for (const [signal, tuning] of values.signals ? Object.entries(WITHOUT) : []) {
      bySignal[`without ${signal}`] ??= [];
      bySignal[`without ${signal}`].push(await scoresOf(path, cases, tuning));
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
console.table(bySet);
const means = Object.entries({ "all signals": Object.values(bySet), ...bySignal });
console.table(Object.fromEntries(means.map(([row, scores]) => [row, meansOf(scores)])));
