// Real pages, indexed by itsy and exported as text, so that each peer searches the very same words.
import { createWriteStream, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { open } from "../../dist/index.js";
import { fetchManual } from "../manuals.js";
import { itsy, randomOf } from "./measure.js";
import { withNginx } from "./nginx.js";

const QUERIES = 1000;

/** Crawls every HTML file of these manuals. `texts` gets a line for each page: its title, a tab and its text. */
export async function buildCorpus(names, folder) {
  const root = join(folder, "site");
  mkdirSync(root, { recursive: true });
  const paths = names.flatMap((name) => {
    symlinkSync(fetchManual(name), join(root, name));
    const files = readdirSync(fetchManual(name), { recursive: true }).filter((file) => file.endsWith(".html"));
    return files.map((file) => encodeURI(`${name}/${file}`));
  });
  const db = join(folder, "itsy.db");
  await withNginx(root, folder, (url) => {
    writeFileSync(join(root, "sitemap.txt"), paths.map((path) => url + path).join("\n"));
    return itsy(db, "crawl", `${url}sitemap.txt`, "--ignore-robots");
  });

  const engine = await open(db);
  const { pages } = await engine.status();
  const sample = new WordSample();
  const texts = join(folder, "texts.tsv");
  await pipeline(async function* () {
    for await (const { title, text } of engine.pages()) {
      sample.add(text);
      yield `${title}\t${text.replace(/\s+/g, " ")}\n`;
    }
  }, createWriteStream(texts));
  await engine.close();
  return { db, texts, pages, ...writeQueries(sample, folder) };
}

/** Keeps a few runs of plain words from each page. A word is drawn as often as it is used, so most are common. */
export class WordSample {
  random = randomOf(1);
  pages = [];

  add(text) {
    const runs = text.match(/(?<=^|\s)[A-Za-z]{2,}(?: [A-Za-z]{2,}){2}(?=[\s.,])/g) ?? [];
    if (runs.length >= 4) this.pages.push([0, 1, 2].map(() => this.pick(runs).toLowerCase().split(" ")));
  }

  pick(items) {
    return items[Math.floor(this.random() * items.length)];
  }
}

/** Distinct queries of two or three words: from different places of one page, and side by side. */
export function writeQueries(sample, folder) {
  const [words, phrases] = [new Set(), new Set()];
  while (words.size < QUERIES || phrases.size < QUERIES) {
    const runs = sample.pick(sample.pages);
    const length = sample.pick([2, 3]);
    const apart = new Set(runs.slice(0, length).map((run) => sample.pick(run)));
    if (words.size < QUERIES && apart.size === length) words.add([...apart].join(" "));
    if (phrases.size < QUERIES) phrases.add(runs[0].slice(0, length).join(" "));
  }
  const files = { words: join(folder, "words.txt"), phrases: join(folder, "phrases.txt") };
  writeFileSync(files.words, [...words].join("\n"));
  writeFileSync(files.phrases, [...phrases].join("\n"));
  return files;
}
