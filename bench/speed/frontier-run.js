// Queues URLs on 1,000 hosts, and then times the frontier's steady work: to hand one out, store it and queue another.
//   node frontier-run.js DATABASE SIZE [TIMED_URLS]
import { VisitBatchCommitter } from "../../dist/sources/batch-committer.js";
import { Frontier } from "../../dist/sources/web/frontier.js";
import { SqliteStore } from "../../dist/storage/sqlite/store.js";
import { randomOf } from "./measure.js";

const HOSTS = 1000;
const BATCH = 10_000;
const TIMED = Number(process.argv[4] ?? 100_000);
const WARM_UP = Math.ceil(TIMED / 2);
const MAX_UNSTORED = 300;

const store = new SqliteStore(process.argv[2]);
const blank = { options: {}, root: null, isListing: false, startedAt: null, finishedAt: null, error: null };
const { id: source } = await store.sources.save({ kind: "web", seed: "http://h0.test/", name: "bench", ...blank });
const random = randomOf(1);
let made = 0;

function discoverOn(host) {
  const url = `http://${host}/section-${Math.floor(random() * 100)}/page-${made++}.html`;
  return {
    source,
    url,
    role: "page",
    depth: 1,
    redundantRun: 0,
    priority: 4,
    refusal: null,
    foundOn: null,
    date: null,
  };
}

// A page's links lie mostly on its own host.
while (made < Number(process.argv[3]))
  await store.crawl.commit(
    [],
    Array.from({ length: BATCH }, () => discoverOn(`h${Math.floor(made / 50) % HOSTS}.test`)),
  );

const stop = new AbortController();
const outcome = { kind: "failed", reason: "http-status", detail: "", status: 404, redirect: null, gone: false };
const unstored = new Set();
const committer = new VisitBatchCommitter(
  store.crawl,
  () => unstored.size,
  async (_, { hostQueues }) => {
    for (const hostQueue of hostQueues) frontier.add(hostQueue);
  },
);
let handedOut = 0;
let started = 0;

async function start(queued) {
  while (unstored.size >= MAX_UNSTORED) await unstored.values().next().value;
  if (++handedOut === WARM_UP) started = performance.now();
  if (handedOut === WARM_UP + TIMED) {
    console.log(JSON.stringify({ microseconds: ((performance.now() - started) * 1000) / TIMED }));
    process.exit();
  }
  const stored = committer
    .add([{ entry: queued, outcome, refusal: null }], [discoverOn(new URL(queued.url).host)])
    .then(() => void unstored.delete(stored));
  unstored.add(stored);
  return { fetched: stored, stored };
}

function onError(error) {
  throw error;
}

const frontier = new Frontier({ store, start, widthOf: () => 2, maxOpen: 2048, signal: stop.signal, onError });
for (const hostQueue of await store.crawl.hostQueues(source)) frontier.add(hostQueue);
await frontier.drained();
