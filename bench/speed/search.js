import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { lucene } from "../peers/install.js";
import { buildCorpus } from "./corpus.js";
import { repeat, report, script, timed, timeQueries } from "./measure.js";

const linesOf = (path) => readFileSync(path, "utf8").trimEnd().split("\n");

function reportTimes(work, peer, pairs, atMost) {
  for (const figure of ["mean", "p99"]) {
    const [ours, theirs] = [0, 1].map((side) => pairs.map((pair) => pair[side][figure]));
    report(`${work}, ${figure}`, "µs", ours, { peer, theirs, atMost: figure === "mean" ? atMost : undefined });
  }
  console.log(`${work}, hits: ${pairs[0][0].hits}; ${peer} ${pairs[0][1].hits}`);
}

export async function benchTopTen(folder, runs) {
  const { db, texts, pages, words, phrases } = await buildCorpus(
    ["jdk", "rust", "linux", "postgres", "django", "qt", "scipy"],
    folder,
  );
  const [java, flags] = lucene();
  const runLucene = async (command, ...args) =>
    JSON.parse((await timed(java, [...flags, command, join(folder, "lucene"), ...args])).stdout);
  const theirBytes = await runLucene("index", texts);
  const ourBytes = new Database(db, { readonly: true }).prepare("SELECT sum(bytes) FROM parts").pluck().get();
  report(`The index of ${pages} pages`, "MB", [ourBytes / 1e6], {
    peer: "Lucene",
    theirs: [theirBytes / 1e6],
    atMost: 1.65,
  });
  const results = await repeat(runs, async () => [
    (await script("top-ten.js", db, words, phrases)).result,
    await runLucene("search", words, phrases),
  ]);
  for (const [kind, atMost] of Object.entries({ any: 0.8, all: 0.5, phrase: 0.8 }))
    reportTimes(
      `Top 10, ${kind}`,
      "Lucene",
      results.map((pair) => pair.map((side) => side[kind])),
      atMost,
    );
}

/** Snippets are cut for the ten hits alone, as FTS5 itself sorts by `rank`. */
function fts5Over(texts, path) {
  const db = new Database(path);
  db.exec(
    "PRAGMA cache_size = -200000; CREATE VIRTUAL TABLE pages USING fts5(title, body, tokenize = 'porter unicode61')",
  );
  const insert = db.prepare("INSERT INTO pages VALUES (?, ?)");
  db.transaction(() => {
    for (const line of linesOf(texts)) insert.run(line.split("\t")[0], line.split("\t")[1] ?? "");
  })();
  db.exec(
    "INSERT INTO pages (pages, rank) VALUES ('rank', 'bm25(3, 1)'); INSERT INTO pages (pages) VALUES ('optimize')",
  );
  const select = db.prepare(
    "SELECT title, snippet(pages, 1, '[', ']', '…', 32) FROM pages WHERE pages MATCH ? ORDER BY rank LIMIT 10",
  );
  return (query) => select.all(query.replace(/\w+/g, '"$&"').replaceAll(" ", " OR ")).length;
}

export async function benchSearch(folder, runs) {
  const { db, texts, pages, words } = await buildCorpus(["linux"], folder);
  const queries = linesOf(words);
  const fts5 = fts5Over(texts, join(folder, "fts5.db"));
  const pairs = await repeat(runs, async () => [
    (await script("whole-search.js", db, words)).result,
    await timeQueries(queries, 0, fts5),
  ]);
  reportTimes(`A whole search of ${pages} pages`, "FTS5", pairs, 0.1);

  const starts = await repeat(runs, async () => (await script("start.js", db, words)).result);
  const [ours, theirs] = [0, 1].map((side) => starts.map((pair) => pair[side]));
  report("itsy search from start to exit", "ms", ours, { peer: "node -e 0", theirs, atMost: 3.5 });
}
