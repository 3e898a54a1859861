// What a search costs a visitor with 200 groups who may see 1% of 100,000 pages, against the same search with no rules.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WordSample, writeQueries } from "./corpus.js";
import { withEngines } from "./engines.js";
import { paragraphsOf, withGeneratedSite } from "./generated.js";
import { itsy, mean, report } from "./measure.js";
import { withServer } from "./server.js";

const PAGES = 100_000;
const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);

/** The visitor is in the team of one rule. In the index their pages are neighbours, or lie in a hundred short runs. */
const LAYOUTS = {
  "one folder": range(0, 100).map((team) => [`/${team}/**`, team]),
  scattered: range(10, 100).map((team) => [`/*/${team}*`, team]),
};
const HEADERS = { user: "ann", groups: ["team-37", ...range(1, 200).map((i) => `another-group-${i}`)].join() };
const PROXY = ["--user-header", "user", "--groups-header", "groups", "--trust-proxy", "127.0.0.1"];
const REQUESTS = {
  "a search": (q) => `/api/search?${new URLSearchParams({ q })}`,
  "the page, with facets": (q) => `/?${new URLSearchParams({ q })}`,
  "a suggestion": (q) => `/api/suggest?${new URLSearchParams({ q: q.slice(0, q.lastIndexOf(" ") + 4) })}`,
};

async function time(url, headers) {
  const started = performance.now();
  const response = await fetch(url, { headers });
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body}`);
  return { ms: performance.now() - started, body };
}

/** Each query goes to both servers in turn. None is timed that either has seen before. */
export async function compare(name, db, queries, folder, runs) {
  const configOf = (file, text) => {
    writeFileSync(join(folder, file), text);
    return ["--no-analytics", "--config", join(folder, file)];
  };
  for (const [layout, rules] of Object.entries(LAYOUTS)) {
    const tables = rules.map(([match, team]) => `[[restrict]]\nmatch = "${match}"\nreaders = ["group:team-${team}"]\n`);
    await withServer(db, configOf("open.toml", "restrict = []"), (open) =>
      withServer(db, [...configOf("rules.toml", tables.join("")), ...PROXY], async (restricted) => {
        const first = await time(restricted + REQUESTS["a search"]("ba"), HEADERS);
        const { total, hits } = JSON.parse(first.body);
        report(`${name}, ${layout}: the first search (${hits.length} hits of ${total})`, "ms", [first.ms]);
        const size = Math.floor(queries.length / (runs + 1) / Object.keys(REQUESTS).length);
        const unused = [...queries];
        for (const [what, pathOf] of Object.entries(REQUESTS)) {
          const [ours, theirs] = [[], []];
          for (let run = 0; run <= runs; run++) {
            const times = [[], []];
            for (const path of unused.splice(0, size).map(pathOf)) {
              times[0].push((await time(restricted + path, HEADERS)).ms);
              times[1].push((await time(open + path, {})).ms);
            }
            // The first run warms the servers up.
            if (run > 0) for (const [i, list] of [ours, theirs].entries()) list.push(mean(times[i]));
          }
          report(`${name}, ${layout}: ${what}`, "ms", ours, { peer: "open", theirs, atMost: 1.5 });
        }
      }),
    );
  }
}

export async function benchPermissions(folder, runs) {
  const sample = new WordSample();
  for (let page = 0; page < 5000; page++) sample.add(paragraphsOf(page).join(" "));
  const queries = readFileSync(writeQueries(sample, folder).words, "utf8").split("\n");
  const db = join(folder, "itsy.db");
  await withGeneratedSite(PAGES, (url) => itsy(db, "crawl", url));
  await withEngines(async (engines) => {
    const cluster = await engines.newDatabase();
    await itsy(db, "export", "cluster", "--to", cluster);
    await compare("A file", db, queries, folder, runs);
    await compare("A cluster", cluster, queries, folder, runs);
  });
}
