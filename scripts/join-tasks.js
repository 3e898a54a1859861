// Every thread loads its modules anew, which would take longer than reading a small site. So the tasks of each kind of
// thread are joined into a few files.
import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { writeLicences } from "./licences.js";

const TASKS = {
  parser: "./dist/formats/tasks.js",
  indexer: "./dist/indexing/tasks.js",
  search: "./dist/server/threads/search-thread.js",
};
const JOINED = /^(?:\.|#kernels|#sqlite$|eld\/|@oxc-project\/runtime\/)/;

/**
 * The language detector's table is an object for each n-gram, which takes 160 ms and 80 MB to make in each thread. This
 * keeps the rows as text, and parses those that a sample needs.
 */
const lazyNgrams = {
  name: "lazy-ngrams",
  async load(id) {
    if (!/eld[\\/]src[\\/]ngrams[\\/]/.test(id)) return null;
    const { ngrams, ...rest } = (await import(pathToFileURL(id))).ngramsData;
    const lines = (texts) => `${JSON.stringify(texts.join("\n"))}.split("\\n")`;
    return `const rows = ${lines(Object.values(ngrams).map((row) => JSON.stringify(row)))};
      const places = new Map(${lines(Object.keys(ngrams))}.map((ngram, i) => [ngram, i]));
      const ngrams = new Proxy({}, { get: (_, ngram) => JSON.parse(rows[places.get(ngram)] ?? "null") });
      export const ngramsData = { ...${JSON.stringify(rest)}, ngrams };`;
  },
};

for (const [name, input] of Object.entries(TASKS))
  await build({
    input: { tasks: input },
    platform: "node",
    external: (id) => !JOINED.test(id) && !isAbsolute(id),
    plugins: [lazyNgrams],
    checks: { ineffectiveDynamicImport: false },
    output: { dir: `dist/threads/${name}`, cleanDir: true, comments: false, chunkFileNames: "[name]-[hash].js" },
  });
writeLicences("dist/threads/parser", ["eld"]);
