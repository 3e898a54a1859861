// What a page costs on PostgreSQL and OpenSearch, and how well they rank. docs/cluster.md has the results.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "../../dist/index.js";
import { fetchManual } from "../manuals.js";
import { manualSet } from "../test-sets.js";
import { WordSample, writeQueries } from "./corpus.js";
import { cpuSecondsOf, indexBytesOf, withEngines } from "./engines.js";
import { withGeneratedSite } from "./generated.js";
import { itsy, mean, repeat, report, script } from "./measure.js";
import { withNginx } from "./nginx.js";

const GENERATED_PAGES = (process.env.ITSY_BENCH_PAGES ?? "50000,500000").split(",").map(Number);
const SHARED_BUFFERS = process.env.ITSY_BENCH_BUFFERS ?? "2GB";
const SAMPLED_PAGES = 5000;

const totalOf = ({ worker, postgres, opensearch }) => worker + postgres + opensearch;

/** The generated sites are crawled once, as that takes long. */
export function benchCluster(folder, runs) {
  return withEngines(async (engines) => {
    for (const name of ["postgres", "django"]) await compareRanking(engines, name, folder);
    const jdk = await withNginx(fetchManual("jdk"), folder, (url) => measureCosts(engines, "JDK", url, folder, runs));
    report("JDK: processor, all three", "ms a page", jdk.map(totalOf), { atMost: 8 });
    report("The first of those, while the JVM still compiles its code", "ms a page", [totalOf(jdk[0])]);
    const costs = [];
    for (const pages of GENERATED_PAGES)
      costs.push(...(await withGeneratedSite(pages, (url) => measureCosts(engines, "Generated", url, folder, 1))));
    const [small, large] = [costs[0], costs.at(-1)];
    for (const part of costs.length > 1 ? Object.keys(small) : [])
      report(`A page of the larger crawl, ${part}`, "times", [large[part] / small[part]], { atMost: 1.2 });
  }, SHARED_BUFFERS);
}

async function compareRanking(engines, manual, folder) {
  const judged = fileURLToPath(new URL(`../judged/${manual}.jsonl`, import.meta.url));
  const { name, fill, cases } = manualSet(manual, fetchManual(manual), judged);
  const scoreOn = async (db) => {
    const engine = await open(db);
    await fill(engine);
    const scores = [];
    for (const { query, score } of cases) scores.push(score((await engine.search(query)).hits.map(({ url }) => url)));
    await engine.close();
    return mean(scores);
  };
  const [cluster, file] = [await scoreOn(await engines.newDatabase()), await scoreOn(join(folder, `${manual}.db`))];
  report(name, "on the cluster", [cluster]);
  report(name, "in a file", [file]);
}

/** For each crawl into an empty database, returns each process's milliseconds for a page. */
async function measureCosts(engines, name, url, folder, runs) {
  let db;
  const counted = async (work) => {
    const before = cpuSecondsOf(engines);
    const run = await work();
    const after = cpuSecondsOf(engines);
    return { ...run, postgres: after.postgres - before.postgres, opensearch: after.opensearch - before.opensearch };
  };
  const crawls = await repeat(runs, async () => {
    if (db) await engines.dropIndexes(db).then(() => engines.dropDatabase(db));
    db = await engines.newDatabase();
    return counted(() => itsy(db, "crawl", url));
  });
  const { pages } = crawls[0].result;
  const show = (what, unit, ...values) => report(`${name}, ${pages} pages: ${what}`, unit, values);
  show("the crawl", "s", ...crawls.map(({ seconds }) => seconds));
  show("its peak memory", "MB", ...crawls.map(({ megabytes }) => megabytes));
  const costs = crawls.map(({ cpuSeconds: worker, postgres, opensearch }) =>
    Object.fromEntries(
      Object.entries({ worker, postgres, opensearch }).map(([part, all]) => [part, (all * 1000) / pages]),
    ),
  );
  for (const part of Object.keys(costs[0])) show(`processor, ${part}`, "ms a page", ...costs.map((one) => one[part]));
  const showDisk = (part, bytes) => show(`disk, ${part}`, "KB a page", bytes / 1000 / pages);
  showDisk("postgres", (await engines.query(db, "SELECT pg_database_size(current_database()) AS bytes"))[0].bytes);
  showDisk("opensearch", await indexBytesOf(engines, db, { merged: false }));

  // A new edition makes the passes over all pages due, and leaves nothing to index.
  await engines.query(db, "SELECT itsy.add_to_tally('edition', 1)");
  const [idle, passes] = [await itsy(db, "why", url), await itsy(db, "reindex", "--missed")];
  show("site analysis", "ms a page", ((passes.seconds - idle.seconds) * 1000) / pages);

  const search = await counted(async () => script("whole-search.js", db, (await queriesFor(db, folder)).words));
  show("a whole search", "ms", search.result.mean / 1000);
  show("its p99", "ms", search.result.p99 / 1000);
  show("OpenSearch's processor", "ms a search", (search.opensearch * 1000) / search.result.searches);
  showDisk("opensearch, merged", await indexBytesOf(engines, db, { merged: true }));
  await engines.dropIndexes(db);
  return costs;
}

async function queriesFor(db, folder) {
  const [engine, sample] = [await open(db), new WordSample()];
  for await (const { text } of engine.pages()) {
    sample.add(text);
    if (sample.pages.length === SAMPLED_PAGES) break;
  }
  await engine.close();
  return writeQueries(sample, folder);
}
