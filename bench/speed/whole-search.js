// Times default searches through the library, with rerank and snippets.
//   node whole-search.js DATABASE QUERIES
import { readFileSync } from "node:fs";
import { open } from "../../dist/index.js";
import { timeQueries } from "./measure.js";

const engine = await open(process.argv[2]);
const queries = readFileSync(process.argv[3], "utf8").split("\n");
console.log(JSON.stringify(await timeQueries(queries, 1, async (query) => (await engine.search(query)).hits.length)));
await engine.close();
