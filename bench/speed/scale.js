import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { WordSample, writeQueries } from "./corpus.js";
import { paragraphsOf, withGeneratedSite } from "./generated.js";
import { itsy, removeDatabase, report, script } from "./measure.js";
import { withServer } from "./server.js";

const [SMALL, LARGE] = [100_000, 1_000_000];

async function measure(pageCount, db, { words, phrases }) {
  const build = await withGeneratedSite(pageCount, (url) => itsy(db, "crawl", url));
  const { result: topTen } = await script("top-ten.js", db, words, phrases, 1);
  const { result: whole } = await script("whole-search.js", db, words);
  // The page also counts facets, and so is the most that a visitor can ask.
  const served = await withServer(db, [], async (url, memory) => {
    const queries = readFileSync(words, "utf8").split("\n");
    const started = performance.now();
    for (const q of queries) await (await fetch(`${url}/?${new URLSearchParams({ q })}`)).text();
    return { ms: (performance.now() - started) / queries.length, megabytes: memory("VmHWM") };
  });
  console.log(`${build.result.pages} pages make a file of ${Math.round(statSync(db).size / 1e6)} MB`);
  removeDatabase(db);
  return { build, topTen, whole, served };
}

/** It is run once, as it takes long. */
export async function benchScale(folder) {
  const sample = new WordSample();
  for (let page = 0; page < 5000; page++) sample.add(paragraphsOf(page).join(" "));
  const queries = writeQueries(sample, folder);
  const small = await measure(SMALL, join(folder, "small.db"), queries);
  const large = await measure(LARGE, join(folder, "large.db"), queries);
  const compare = (work, unit, figureOf, atMost) =>
    report(`${work}, a million pages`, unit, [figureOf(large)], { peer: "100,000", theirs: [figureOf(small)], atMost });
  compare("Crawl and index", "s", ({ build }) => build.seconds, 12);
  compare("A whole search", "µs", ({ whole }) => whole.mean, 6);
  for (const kind of ["any", "all", "phrase"]) compare(`Top 10, ${kind}`, "µs", ({ topTen }) => topTen[kind].mean);
  compare("The search page", "ms", ({ served }) => served.ms);
  report("Peak memory to build", "MB", [large.build.megabytes], { atMost: 1500 });
  report("Peak memory to serve", "MB", [large.served.megabytes], { atMost: 1500 });
}
