// Scores the passages that questions retrieve, and with --quotes prints each quote. docs/answers.md has the results.
//   npm run bench:answers -- [--quotes] [postgres] [django]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { open } from "../dist/index.js";
import { fetchManual, serveManual } from "./manuals.js";
import { jsonLinesOf, pageOf } from "./test-sets.js";

const { values, positionals } = parseArgs({ options: { quotes: { type: "boolean" } }, allowPositionals: true });

async function askAll(engine, set) {
  const results = [];
  for (const { question, pages } of jsonLinesOf(new URL(`judged/${set}-questions.jsonl`, import.meta.url))) {
    const started = performance.now();
    const { answer, passages } = await engine.ask(question);
    const ms = performance.now() - started;
    const place = passages.findIndex(({ url }) => pages.map(pageOf).includes(pageOf(url)));
    results.push({ hasAnswer: pages.length > 0, isAnswered: passages.length > 0, place, ms });
    if (values.quotes)
      console.log(`# ${question}\n${passages[0]?.url ?? ""} (right page at ${place + 1 || "none"})\n${answer}\n`);
  }
  return results;
}

async function score(name, path) {
  const [engine, site] = [await open(path), await serveManual(fetchManual(name))];
  try {
    await engine.crawl([site.url]);
    const all = [...(await askAll(engine, name)), ...(await askAll(engine, "off-topic"))];
    const answerable = all.filter(({ hasAnswer }) => hasAnswer);
    const offTopic = all.filter(({ hasAnswer }) => !hasAnswer);
    const share = (results, test) => `${results.filter(test).length} of ${results.length}`;
    return {
      "a right page is retrieved": share(answerable, ({ place }) => place >= 0),
      "the quote is from one": share(answerable, ({ place }) => place === 0),
      "off topic, cites nothing": share(offTopic, ({ isAnswered }) => !isAnswered),
      "median ms": Math.round(answerable.map(({ ms }) => ms).sort((a, b) => a - b)[answerable.length >> 1]),
    };
  } finally {
    site.close();
    await engine.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), "itsy-bench-"));
const table = {};
try {
  for (const name of positionals.length > 0 ? positionals : ["postgres", "django"])
    table[name] = await score(name, join(folder, `${name}.db`));
} finally {
  rmSync(folder, { recursive: true });
}
console.table(table);
