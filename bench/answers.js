// Scores the passages that questions retrieve, and with --quotes prints each quote. docs/answers.md has the results.
//   npm run bench:answers -- [--embed] [--quotes] [MANUAL]...
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { open } from "../dist/index.js";
import { fetchManual, serveManual } from "./manuals.js";
import { jsonLinesOf, pageOf } from "./test-sets.js";

const options = { quotes: { type: "boolean" }, embed: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const plain = (text) => text.replace(/\s+/g, " ").toLowerCase();

function questionsAbout(manual) {
  const linesOf = (name) => {
    const path = new URL(`judged/${name}.jsonl`, import.meta.url);
    return existsSync(path) ? jsonLinesOf(path) : [];
  };
  const withAnswers = linesOf(`${manual}-visitors`)
    .filter(({ answers }) => answers)
    .map(({ query, relevant, answers }) => ({ question: query, pages: relevant, answers }));
  return [...withAnswers, ...linesOf(`${manual}-questions`), ...linesOf("off-topic-questions")];
}

async function askAll(engine, manual) {
  const results = [];
  for (const { question, pages, answers } of questionsAbout(manual)) {
    const started = performance.now();
    const { answer, passages } = await engine.ask(question);
    const ms = performance.now() - started;
    const place = passages.findIndex(({ url }) => pages.map(pageOf).includes(pageOf(url)));
    const holdsAnswer = answers?.some((text) => place === 0 && plain(passages[0].quote).includes(plain(text)));
    results.push({ hasAnswer: pages.length > 0, isAnswered: passages.length > 0, holdsAnswer, place, ms });
    if (values.quotes)
      console.log(`# ${question}\n${passages[0]?.url ?? ""} (right page at ${place + 1 || "none"})\n${answer}\n`);
  }
  return results;
}

async function score(name, path) {
  const [engine, site] = [await open(path), await serveManual(fetchManual(name))];
  try {
    await engine.crawl([site.url], { embed: values.embed });
    const all = await askAll(engine, name);
    const answerable = all.filter(({ hasAnswer }) => hasAnswer);
    const offTopic = all.filter(({ hasAnswer }) => !hasAnswer);
    const share = (results, test) => `${results.filter(test).length} of ${results.length}`;
    return {
      "a right page is retrieved": share(answerable, ({ place }) => place >= 0),
      "the quote is from one": share(answerable, ({ place }) => place === 0),
      "it holds the answer": share(
        all.filter(({ holdsAnswer }) => holdsAnswer !== undefined),
        ({ holdsAnswer }) => holdsAnswer,
      ),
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
  for (const name of positionals.length > 0 ? positionals : ["postgres", "django", "apache", "python", "sqlite", "git"])
    table[name] = await score(name, join(folder, `${name}.db`));
} finally {
  rmSync(folder, { recursive: true });
}
console.table(table);
