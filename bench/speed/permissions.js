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

/** The visitor is in team 37. In the index their pages are neighbours, or lie in a hundred short runs. */
const LAYOUTS = {
  "one folder": { globs: range(0, 100).map((team) => [`/${team}/**`, team]), isOwn: (page) => page % 100 === 37 },
  scattered: { globs: range(10, 100).map((team) => [`/*/${team}*`, team]), isOwn: (page) => /^37/.test(page) },
};
const HEADERS = { user: "ann", groups: ["team-37", ...range(1, 200).map((i) => `another-group-${i}`)].join() };
const PROXY = ["--user-header", "user", "--groups-header", "groups", "--trust-proxy", "127.0.0.1"];
const search = (q) => `/api/search?${new URLSearchParams({ q })}`;
const QUERIES_PER_RUN = 50;

/** A word that the visitor's pages lack is a typo for them alone, so only they pay for its correction. */
const REQUESTS = {
  "a search": ["own", search],
  "the page, with facets": ["own", (q) => `/?${new URLSearchParams({ q })}`],
  "a suggestion": ["own", (q) => `/api/suggest?${new URLSearchParams({ q: q.slice(0, q.lastIndexOf(" ") + 4) })}`],
  "a search with a typo": ["own", (q) => search(`${q}x`)],
  "a search for the words of hidden pages": ["hidden", search],
};

function queriesFrom(pages, folder) {
  const sample = new WordSample();
  for (const page of pages.slice(0, 5000)) sample.add(paragraphsOf(page).join(" "));
  return readFileSync(writeQueries(sample, folder).words, "utf8").split("\n");
}

async function time(url, headers) {
  const started = performance.now();
  const response = await fetch(url, { headers });
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body}`);
  return { ms: performance.now() - started, body };
}

/** Each query goes to both servers in turn. None is timed that either has seen before. */
export async function compare(name, db, folder, runs) {
  const configOf = (file, text) => {
    writeFileSync(join(folder, file), text);
    return ["--no-analytics", "--config", join(folder, file)];
  };
  for (const [layout, { globs, isOwn }] of Object.entries(LAYOUTS)) {
    const unused = {
      own: queriesFrom(range(0, PAGES).filter(isOwn), folder),
      hidden: queriesFrom(
        range(0, PAGES).filter((page) => !isOwn(page)),
        folder,
      ),
    };
    const tables = globs.map(([match, team]) => `[[restrict]]\nmatch = "${match}"\nreaders = ["group:team-${team}"]\n`);
    await withServer(db, configOf("open.toml", "restrict = []"), (open) =>
      withServer(db, [...configOf("rules.toml", tables.join("")), ...PROXY], async (restricted) => {
        const first = await time(restricted + search("ba"), HEADERS);
        const { total, hits } = JSON.parse(first.body);
        report(`${name}, ${layout}: the first search (${hits.length} hits of ${total})`, "ms", [first.ms]);
        for (const [what, [kind, pathOf]] of Object.entries(REQUESTS)) {
          const [ours, theirs] = [[], []];
          for (let run = 0; run <= runs; run++) {
            const times = [[], []];
            for (const path of unused[kind].splice(0, QUERIES_PER_RUN).map(pathOf)) {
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

export async function benchPermissions(folder, wantedRuns) {
  // There are a thousand queries for four kinds of request.
  const runs = Math.min(wantedRuns, 4);
  const db = join(folder, "itsy.db");
  await withGeneratedSite(PAGES, (url) => itsy(db, "crawl", url));
  await withEngines(async (engines) => {
    const cluster = await engines.newDatabase();
    await itsy(db, "export", "cluster", "--to", cluster);
    await compare("A file", db, folder, runs);
    await compare("A cluster", cluster, folder, runs);
  });
}
