// Unusual work at one size and at four times that. Time in proportion to size is a ratio of about 4, or less.
import { join } from "node:path";
import { open } from "../../dist/index.js";
import { paragraphsOf, withGeneratedSite, withSite } from "./generated.js";
import { itsy, removeDatabase, repeat, report, timeQueries } from "./measure.js";

const pageOf = (count, partOf) =>
  `<html lang="en"><title>Long</title>${Array.from({ length: count }, (_, i) => partOf(i)).join("")}`;

export async function benchExtremes(folder, runs) {
  const db = join(folder, "itsy.db");
  const compare = async (work, unit, timeAt) => {
    const pairs = await repeat(runs, async () => [await timeAt(1), await timeAt(1 / 4)]);
    report(
      work,
      unit,
      pairs.map(([whole]) => whole),
      { peer: "a quarter of it", theirs: pairs.map(([, quarter]) => quarter) },
    );
  };
  const crawlPage = async (html) => {
    removeDatabase(db);
    return (
      await withSite(
        (path) => (path === "/" ? html : undefined),
        (url) => itsy(db, "crawl", url, "--max-depth", 0),
      )
    ).seconds;
  };
  await compare("A page of 3 million words", "s", (share) =>
    crawlPage(pageOf(12_000 * share, (i) => `<p>${paragraphsOf(i).join("<p>")}`)),
  );
  await compare("A page of 100,000 links", "s", (share) =>
    crawlPage(pageOf(100_000 * share, (i) => `<li><a href="/${i}.html">Page ${i}</a>`)),
  );

  const engines = new Map();
  for (const share of [1, 1 / 4]) {
    const path = join(folder, `${share}.db`);
    await withGeneratedSite(20_000 * share, (url) => itsy(path, "crawl", url));
    engines.set(share, await open(path));
  }
  const timeSearch = async (engine, query) =>
    (await timeQueries([query], 5, async () => (await engine.search(query)).hits.length)).mean / 1000;
  const counts = new Map();
  for (const word of (await repeat(200, paragraphsOf)).flat().join(" ").match(/\w+/g))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  const commonest = [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 100)
    .map(([word]) => word);
  await compare("A query of the 100 commonest words, on 20,000 pages", "ms", (share) =>
    timeSearch(engines.get(1), commonest.filter((_, i) => (i * share) % 1 === 0).join(" ")),
  );
  await compare("A prefix of one letter, on 20,000 pages", "ms", (share) => timeSearch(engines.get(share), "b*"));
  for (const engine of engines.values()) await engine.close();
}
