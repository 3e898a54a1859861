// Three workers against one, on hosts so slow that `--concurrency` is what limits a worker.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withEngines } from "./engines.js";
import { generatedPage, startHost } from "./generated.js";
import { itsy, repeat, report } from "./measure.js";

const HOSTS = 50;
const PAGES_PER_HOST = 30;
const LATENCIES_MS = [1000, 500];
const CONCURRENCY = 8;

export function benchWorkers(folder, runs) {
  generatedPage(0, 1);
  return withEngines(async (engines) => {
    for (const latencyMs of LATENCIES_MS) await compare(engines, latencyMs, join(folder, "seeds.txt"), runs);
  });
}

async function compare(engines, latencyMs, seeds, runs) {
  const hosts = await repeat(HOSTS, (number) => startHost(number, PAGES_PER_HOST, latencyMs));
  writeFileSync(seeds, hosts.map(({ url }) => url).join("\n"));
  const crawlWith = async (count) => {
    const db = await engines.newDatabase();
    for (const { log } of hosts) log.length = 0;
    const crawl = () => itsy(db, "crawl", "--seeds", seeds, "--concurrency", CONCURRENCY);
    const workers = await Promise.all(Array.from({ length: count }, crawl));
    await engines.dropIndexes(db);
    const times = hosts.flatMap(({ log }) => [log[0].start, log.at(-1).end]);
    const { pages } = workers[0].result;
    return {
      "from start to exit": pages / Math.max(...workers.map(({ seconds }) => seconds)),
      "from first request to last": (pages * 1000) / (Math.max(...times) - Math.min(...times)),
    };
  };
  const results = await repeat(runs, async () => [await crawlWith(1), await crawlWith(3)]);
  for (const { server } of hosts) server.close();
  for (const span of Object.keys(results[0][0])) {
    const [one, three] = [0, 1].map((side) => results.map((result) => result[side][span]));
    const against = { peer: "one", theirs: one, atLeast: 2.5 };
    report(`Three workers, ${latencyMs} ms of latency, ${span}`, "pages a second", three, against);
  }
}
