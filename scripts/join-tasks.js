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

const BUCKETS = 4096;

function bucketOf(ngram, count) {
  let hash = 0;
  for (let i = 0; i < ngram.length; i++) hash = (hash * 31 + ngram.charCodeAt(i)) % count;
  return hash;
}

function rowOf(ngram, bucket) {
  const line = bucket.indexOf(`\n${ngram}\t`);
  return line < 0 ? null : JSON.parse(bucket.slice(line + ngram.length + 2, bucket.indexOf("\n", line + 1)));
}

/**
 * The language detector's table is an object for each n-gram, which takes 160 ms and 80 MB to make in each thread, and
 * slows each collection of garbage. This keeps the rows as lines in a few texts, and parses those that a sample needs.
 */
const lazyNgrams = {
  name: "lazy-ngrams",
  async load(id) {
    if (!/eld[\\/]src[\\/]ngrams[\\/]/.test(id)) return null;
    const { ngrams, ...rest } = (await import(pathToFileURL(id))).ngramsData;
    const buckets = new Array(BUCKETS).fill("\n");
    for (const [ngram, row] of Object.entries(ngrams))
      buckets[bucketOf(ngram, BUCKETS)] += `${ngram}\t${JSON.stringify(row)}\n`;
    return `const buckets = ${JSON.stringify(buckets)};
      ${bucketOf}
      ${rowOf}
      const ngrams = new Proxy({}, { get: (_, ngram) => rowOf(ngram, buckets[bucketOf(ngram, ${BUCKETS})]) });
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
