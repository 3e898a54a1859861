import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generatedPage, startHost } from "./generated.js";
import { itsy, removeDatabase, repeat, report } from "./measure.js";

const HOSTS = 200;
const PAGES_PER_HOST = 30;
const LATENCY_MS = 50;
const DELAY_MS = 1000;

export async function benchHosts(folder, runs) {
  const [db, seeds] = [join(folder, "itsy.db"), join(folder, "seeds.txt")];
  generatedPage(0, 1);
  const results = await repeat(runs, async () => {
    const hosts = await repeat(HOSTS, (number) => startHost(number, PAGES_PER_HOST, LATENCY_MS));
    writeFileSync(seeds, hosts.map(({ url }) => url).join("\n"));
    removeDatabase(db);
    const { seconds, result } = await itsy(db, "crawl", "--seeds", seeds, "--delay", DELAY_MS);
    for (const { server } of hosts) server.close();
    // The pace is that of the stretch in which every host is past its robots.txt and sitemap, and has pages left.
    const from = Math.max(...hosts.map(({ log }) => log.findLast(({ isPage }) => !isPage).end));
    const to = Math.min(...hosts.map(({ log }) => log.at(-1).end));
    const inStretch = hosts.flatMap(({ log }) => log.filter(({ end }) => end > from && end <= to));
    const gaps = hosts.flatMap(({ log }) => log.slice(1).map(({ start }, i) => start - log[i].end));
    return { pace: inStretch.length / ((to - from) / 1000), overall: result.pages / seconds, gap: Math.min(...gaps) };
  });
  const each = (name) => results.map((result) => result[name]);
  report(`${HOSTS} hosts with a delay of 1 s`, "pages a second", each("pace"), { atLeast: 180 });
  report("From start to exit, with robots.txt and sitemaps", "pages a second", each("overall"));
  report(
    "The shortest gap is over the delay by",
    "ms",
    each("gap").map((gap) => gap - DELAY_MS),
    { atLeast: 0 },
  );
}
