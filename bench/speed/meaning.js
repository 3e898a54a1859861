// Embedding against the bare runtime, and a search by meaning against one by words.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { DEFAULT_EMBED_MODEL } from "../../dist/config/defaults.js";
import { open } from "../../dist/index.js";
import { chunkPage } from "../../dist/indexing/chunking.js";
import { findModel } from "../../dist/models/model-files.js";
import { runtimePath } from "../../dist/models/runtime.js";
import { fetchManual } from "../manuals.js";
import { jsonLinesOf, manualSet } from "../test-sets.js";
import { ITSY, itsy, mean, removeDatabase, repeat, report, script } from "./measure.js";
import { benchNearest } from "./nearest.js";
import { withServer } from "./server.js";

const loading = { notify: console.log, signal: new AbortController().signal };

export async function benchMeaning(folder, runs) {
  const [words, db] = ["words.db", "embedded.db"].map((name) => join(folder, name));
  const engine = await open(words);
  await manualSet("postgres", fetchManual("postgres"))
    .fill(engine)
    .finally(() => engine.close());
  // The models are downloaded before anything is timed.
  writeFileSync(join(folder, "note.txt"), "A note.");
  await itsy(join(folder, "note.db"), "crawl", join(folder, "note.txt"), "--embed");

  const pairs = await repeat(runs, async () => {
    removeDatabase(db);
    copyFileSync(words, db);
    return { ...(await timeEmbedding(db)), bare: await timeBareRuntime(db, join(folder, "tokens.json")) };
  });
  const column = (name) => pairs.map((pair) => pair[name]);
  report("Embedding", "s", column("seconds"), { peer: "the bare runtime", theirs: column("bare"), atMost: 1.15 });
  report("Its peak memory, in all processes", "MB", column("megabytes"), { atMost: 1000 });

  const queries = jsonLinesOf(new URL("../judged/postgres-visitors.jsonl", import.meta.url)).map(({ query }) => query);
  const times = await repeat(runs, () => withServer(db, [], (url) => timeSearches(url, queries)));
  const [ours, theirs] = [0, 1].map((i) => times.map((pair) => pair[i]));
  report("A search in a server", "ms", ours, { peer: "by words alone", theirs, atMost: 3 });
  await benchNearest(folder, db, queries, runs);
}

async function timeEmbedding(db) {
  const started = performance.now();
  const child = spawn(process.execPath, [ITSY, "reindex", "--missed", "--embed", "--db", db], { stdio: "ignore" });
  let megabytes = 0;
  const sampler = setInterval(() => (megabytes = Math.max(megabytes, residentMegabytes(child.pid))), 250);
  const [status] = await once(child, "close").finally(() => clearInterval(sampler));
  if (status !== 0) throw new Error(`embedding ended with ${status}`);
  return { seconds: (performance.now() - started) / 1000, megabytes };
}

/** Of a process and its children. */
function residentMegabytes(pid) {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) * 1.024e-3;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    return children.reduce((sum, child) => sum + residentMegabytes(child), own);
  } catch {
    return 0;
  }
}

/** One process for each core, which is quicker than one with as many threads. Tokenising and loading are not timed. */
async function timeBareRuntime(db, path) {
  const model = await findModel(DEFAULT_EMBED_MODEL, loading);
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(model.tokenizerPath, "utf8")), model.tokenizerConfig);
  const engine = await open(db);
  const { vectors } = (await engine.database.openExisting()).store;
  const { space } = await vectors.state();
  const ids = Array.from({ length: 100_000 }, (_, id) => id);
  const texts = (await vectors.pages(ids)).flatMap((page) => chunkPage(page, space).chunks.map(({ text }) => text));
  await engine.close();
  const tokens = [...new Set(texts)].map((text) => tokenizer.encode(text).ids.slice(0, model.maxTokens));
  writeFileSync(path, JSON.stringify(tokens));
  const [cores, runtime] = [availableParallelism(), await runtimePath(loading)];
  const parts = Array.from({ length: cores }, (_, i) =>
    script("bare-runtime.js", runtime, model.graphPath, path, i, cores),
  );
  return mean((await Promise.all(parts)).map(({ result }) => result.seconds));
}

/** The mean milliseconds with meaning and without. No timed query has been embedded before. */
async function timeSearches(url, queries) {
  const time = async (q, meaning) => {
    const started = performance.now();
    await (await fetch(`${url}/api/search?${new URLSearchParams({ q, meaning })}`)).json();
    return performance.now() - started;
  };
  for (const suffix of ["example", "option", "table"])
    for (const query of queries) await time(`${query} ${suffix}`, true);
  for (const query of queries) await time(query, false);
  const pairs = await repeat(queries.length, async (i) => [
    await time(queries[i], true),
    await time(queries[i], false),
  ]);
  return [0, 1].map((i) => mean(pairs.map((pair) => pair[i])));
}
