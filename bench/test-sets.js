// A test set fills an engine, and scores the hits for each of its queries from 0 to 1.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { serveManual } from "./manuals.js";

const linesOf = (path) => readFileSync(path, "utf8").split("\n").filter(Boolean);
export const jsonLinesOf = (path) => linesOf(path).map((line) => JSON.parse(line));
export const pageOf = (url) => new URL(url, "http://localhost/").pathname.replace(/\/$/, "/index.html");

/** A manual, crawled over loopback, and scored by the reciprocal rank of the first right page. */
export function manualSet(name, folder, ...judgedPaths) {
  return {
    name: `${name} MRR@10`,
    async fill(engine) {
      const site = await serveManual(folder);
      await engine.crawl([site.url]).finally(site.close);
    },
    cases: judgedPaths.flatMap(jsonLinesOf).map(({ kind = "index", query, relevant }) => {
      const rightPages = new Set(relevant.map(pageOf));
      const score = (urls) => {
        const index = urls.findIndex((url) => rightPages.has(pageOf(url)));
        return index < 0 ? 0 : 1 / (index + 1);
      };
      return { kind, query, score };
    }),
  };
}

/** A collection in BEIR's layout, scored by nDCG. */
export function collectionSet(folder) {
  const judgements = linesOf(join(folder, "qrels.tsv")).map((line) => line.split("\t"));
  const gain = (grades) => grades.slice(0, 10).reduce((sum, grade, rank) => sum + grade / Math.log2(rank + 2), 0);
  return {
    name: `${basename(folder)} nDCG@10`,
    fill: (engine) =>
      engine.put(
        jsonLinesOf(join(folder, "corpus.jsonl")).map(({ _id, title, text }) => ({ url: `doc:${_id}`, title, text })),
      ),
    cases: jsonLinesOf(join(folder, "queries.jsonl")).flatMap(({ _id, text }) => {
      const grades = new Map(
        judgements
          .filter(([query, , grade]) => query === _id && grade > 0)
          .map(([, doc, grade]) => [`doc:${doc}`, Number(grade)]),
      );
      const ideal = gain([...grades.values()].sort((a, b) => b - a));
      // These are sentences, in which a dash or a quote is no operator.
      const query = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
      return grades.size === 0
        ? []
        : { kind: "abstracts", query, score: (urls) => gain(urls.map((url) => grades.get(url) ?? 0)) / ideal };
    }),
  };
}
