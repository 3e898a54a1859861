// Times the first stage alone, from a query's text to its ten best documents.
//   node top-ten.js DATABASE WORDS PHRASES [WARM_UPS]
import { readFileSync } from "node:fs";
import { loadStemmers } from "../../dist/analysis/stem.js";
import { planQuery } from "../../dist/search/query/plan.js";
import { ImpactCache } from "../../dist/search/scoring/impact-cache.js";
import { retrieve } from "../../dist/search/scoring/retrieve.js";
import { ScorerFactory } from "../../dist/search/scoring/scorer-factory.js";
import { IndexSnapshot } from "../../dist/search/snapshot.js";
import { SegmentVocabulary } from "../../dist/search/vocabulary.js";
import { SqliteStore } from "../../dist/storage/sqlite/store.js";
import { timeQueries } from "./measure.js";

const [path, wordsFile, phrasesFile, warmUps = 10] = process.argv.slice(2);
const [words, phrases] = [wordsFile, phrasesFile].map((file) => readFileSync(file, "utf8").split("\n"));
const { segments } = new SqliteStore(path);
const snapshot = IndexSnapshot.of(segments.list());
const impacts = new ImpactCache().of(snapshot);
await loadStemmers(snapshot.statistics.languages);

function topTen(query, match) {
  const vocabulary = new SegmentVocabulary(snapshot);
  const plan = planQuery(vocabulary, { query, match, filter: "", synonyms: [] });
  return retrieve(new ScorerFactory(vocabulary, null, 0), plan, match === "all", { size: 10 }, impacts).candidates
    .length;
}

const result = {
  any: await timeQueries(words, Number(warmUps), (query) => topTen(query, "any")),
  all: await timeQueries(words, Number(warmUps), (query) => topTen(query, "all")),
  phrase: await timeQueries(phrases, Number(warmUps), (query) => topTen(`"${query}"`, "any")),
};
console.log(JSON.stringify(result));
