// What a visitor's first search of a static bundle downloads, and how many of its files an edit changes.
import { hash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { open } from "../../dist/index.js";
import { fetchManual, GIVEAWAYS } from "../manuals.js";
import { pagefind } from "../peers/install.js";
import { jsonLinesOf } from "../test-sets.js";
import { itsy, randomOf, removeDatabase, report, timed } from "./measure.js";
import { withNginx } from "./nginx.js";

const HITS = 5;
const SAMPLE = 100;
const EDITED_PAGES = 5;
const SENTENCE = "<p>This sentence on kettles and green tea was added later.</p>";
const EDITS = {
  "A word replaced": (html) => html.replace(" the ", " one "),
  "A sentence at the end": (html) => html.replace(/<\/p>(?![\s\S]*<\/p>)/, `$&${SENTENCE}`),
  "A sentence at the top": (html) => html.replace("</p>", `$&${SENTENCE}`),
};

const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

function sampleOf(items, count) {
  const random = randomOf(1);
  return Array.from({ length: count }, () => items[Math.floor(random() * items.length)]);
}

function judgedQueries(name) {
  return jsonLinesOf(new URL(`../judged/${name}.jsonl`, import.meta.url)).map(({ query }) => query);
}

/** Classes and members, from the lists of Javadoc's own search box. */
function javadocNames(site) {
  const list = (kind) => JSON.parse(/\[.*\]/s.exec(readFileSync(join(site, `${kind}-search-index.js`), "utf8"))[0]);
  const members = list("member").map(({ c, l }) => `${c}.${l.replace(/\(.*/, "")}`);
  return [list("type").map(({ l }) => l), members].flatMap((names) => sampleOf(names, SAMPLE / 2));
}

export async function benchStatic(folder) {
  for (const name of ["postgres", "django", "jdk"]) {
    const site = join(folder, name);
    const filter = (path) => !GIVEAWAYS.test(path) && !/\.(?:js|css)$/.test(path);
    cpSync(fetchManual(name), site, { recursive: true, dereference: true, filter });
    const sets =
      name === "jdk"
        ? { names: javadocNames(fetchManual(name)) }
        : { keywords: sampleOf(judgedQueries(name), SAMPLE), visitors: judgedQueries(`${name}-visitors`) };
    await withNginx(site, folder, (url) => benchDownloads(name, { site, url, folder }, sets));
    if (name === "postgres") await benchEdits(site, join(folder, "itsy.db"));
    rmSync(site, { recursive: true });
  }
}

/** Writes both bundles, and returns the hashes of each one's files. */
async function buildBoth(site, db, ...flags) {
  rmSync(join(site, "pagefind"), { recursive: true, force: true });
  await timed(pagefind(), ["--site", site]);
  await itsy(db, "static", site, ...flags);
  return ["itsy", "pagefind"].map((name) =>
    readdirSync(join(site, name), { recursive: true })
      .map((path) => join(site, name, path))
      .filter((path) => statSync(path).isFile())
      .map((path) => hash("sha1", readFileSync(path))),
  );
}

async function benchDownloads(name, { site, url, folder }, sets) {
  const db = join(folder, "itsy.db");
  const [ours, theirs] = await buildBoth(site, db, "--base-url", url);
  report(`The files of a bundle of ${name}`, "", [ours.length], { peer: "Pagefind", theirs: [theirs.length] });
  removeDatabase(db);
  await itsy(db, "crawl", site, "--base-url", url, "--include", "*.html");
  const engine = await open(db);
  for (const [set, queries] of Object.entries(sets)) {
    const runs = { ours: [], theirs: [] };
    let same = 0;
    for (const query of queries) {
      const own = await firstSearch(join(site, "itsy/search.js"), folder, async (script) =>
        (await script.open(`${url}itsy/`)).search(query, { limit: HITS }),
      );
      const peer = await firstSearch(join(site, "pagefind/pagefind.js"), folder, async (script) => {
        await script.options({ noWorker: true, basePath: `${url}pagefind/` });
        await Promise.all((await script.search(query)).results.slice(0, HITS).map((result) => result.data()));
      });
      runs.ours.push(own);
      runs.theirs.push(peer);
      same += Number(own.result.hits[0]?.url === (await engine.search(query)).hits[0]?.url);
    }
    for (const [figure, unit] of Object.entries({ kilobytes: "kB", requests: "requests" })) {
      const meanOf = (side) => [mean(side.map((run) => run[figure]))];
      report(`A first search, of ${set}`, unit, meanOf(runs.ours), { peer: "Pagefind", theirs: meanOf(runs.theirs) });
    }
    report("First hits that are those of a database", "%", [(100 * same) / queries.length]);
  }
  await engine.close();
}

let loads = 0;

/** Loads a script afresh, and counts it as a host would compress it, with all that `search` then downloads. */
async function firstSearch(path, folder, search) {
  const [source, plainFetch] = [readFileSync(path), fetch];
  const cost = { kilobytes: gzipSync(source).length / 1000, requests: 1 };
  const copy = join(folder, `script-${loads++}.mjs`);
  writeFileSync(copy, source);
  globalThis.fetch = async (...args) => {
    const response = await plainFetch(...args);
    cost.kilobytes += Number(response.headers.get("content-length")) / 1000;
    cost.requests++;
    return response;
  };
  const result = await search(await import(pathToFileURL(copy))).finally(() => {
    globalThis.fetch = plainFetch;
  });
  return { ...cost, result };
}

async function benchEdits(site, db) {
  const before = (await buildBoth(site, db)).map((hashes) => new Set(hashes));
  const pages = readdirSync(site).filter((path) => path.endsWith(".html"));
  for (const [name, edit] of Object.entries(EDITS)) {
    const changed = [[], []];
    for (const path of sampleOf(pages, EDITED_PAGES).map((page) => join(site, page))) {
      const html = readFileSync(path, "utf8");
      writeFileSync(path, edit(html));
      for (const [side, hashes] of (await buildBoth(site, db)).entries())
        changed[side].push(hashes.filter((one) => !before[side].has(one)).length);
      writeFileSync(path, html);
    }
    report(name, "files", changed[0], { peer: "Pagefind", theirs: changed[1] });
  }
}
