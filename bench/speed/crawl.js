import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fetchManual } from "../manuals.js";
import { pagefind } from "../peers/install.js";
import { itsy, randomOf, removeDatabase, repeat, report, timed } from "./measure.js";
import { withNginx } from "./nginx.js";

const CHANGED_PAGES = 10;
/** wget2 ends so when a link gives 404, as some of this site's do. */
const SERVER_ERROR = 8;

export async function benchCrawl(folder, runs) {
  await benchLargeManual(folder, runs);
  for (const name of ["linux", "postgres"]) await benchManual(name, folder, runs);
}

async function benchManual(name, folder, runs) {
  const [site, output, db] = [name, "output", "itsy.db"].map((file) => join(folder, file));
  cpSync(fetchManual(name), site, { recursive: true });
  const results = await withNginx(site, folder, (url) =>
    repeat(runs, async () => {
      const peer = await timed(pagefind(), ["--site", site, "--output-path", output]);
      rmSync(output, { recursive: true });
      removeDatabase(db);
      return { peer, crawl: await itsy(db, "crawl", url) };
    }),
  );
  const seconds = (side) => results.map((result) => result[side].seconds);
  report(`Crawl and index the ${results[0].crawl.result.pages} pages of ${name}`, "s", seconds("crawl"), {
    peer: "Pagefind",
    theirs: seconds("peer"),
    atMost: 0.7,
  });
}

async function benchLargeManual(folder, runs) {
  const [site, output, db] = ["site", "output", "itsy.db"].map((name) => join(folder, name));
  cpSync(fetchManual("jdk"), site, { recursive: true });
  const pages = readdirSync(site, { recursive: true }).filter((path) => path.endsWith(".html"));
  const random = randomOf(1);
  const results = await withNginx(site, folder, (url) =>
    repeat(runs, async (run) => {
      const peer = await timed(pagefind(), ["--site", site, "--output-path", output]);
      rmSync(output, { recursive: true });
      const download = await timed("wget2", ["-q", "-r", "-l", 0, "--max-threads", 8, "-P", output, url], {
        allowed: [0, SERVER_ERROR],
      });
      rmSync(output, { recursive: true });
      removeDatabase(db);
      const first = await itsy(db, "crawl", url);
      for (const [i, path] of pages
        .toSorted(() => random() - 0.5)
        .slice(0, CHANGED_PAGES)
        .entries()) {
        const html = readFileSync(join(site, path), "utf8");
        writeFileSync(join(site, path), html.replace("</main>", `<p>Revision ${run}.${i} of this page.</p></main>`));
      }
      return { peer, download, first, refresh: await itsy(db, "crawl") };
    }),
  );
  const each = (name, figure = "seconds") => results.map((result) => result[name][figure]);
  const { first, refresh } = results.at(-1);
  report(`Crawl and index ${first.result.pages} pages`, "s", each("first"), {
    peer: "Pagefind",
    theirs: each("peer"),
    atMost: 0.5,
  });
  report("The same, against only downloading", "s", each("first"), { peer: "wget2", theirs: each("download") });
  report("Its peak memory", "MB", each("first", "megabytes"), { atMost: 700 });
  report("Pagefind's peak memory", "MB", each("peer", "megabytes"));
  report(`Refresh with ${refresh.result.updated} pages changed`, "s", each("refresh"), {
    peer: "first crawl",
    theirs: each("first"),
    atMost: 0.3,
  });
}
