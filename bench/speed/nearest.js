// The nearest hundred of a million passages, against an exact scan by sqlite-vec.
import { statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "#sqlite";
import { unpackVector } from "../../dist/index/vectors/format.js";
import { open } from "../../dist/index.js";
import { updateChunks } from "../../dist/indexing/chunking.js";
import { Embedder } from "../../dist/indexing/embedder.js";
import { openEncoder } from "../../dist/models/open.js";
import { normalised } from "../../dist/models/types.js";
import { sqliteVec } from "../peers/install.js";
import { mean, randomOf, repeat, report } from "./measure.js";

const [PAGES, SECTIONS] = [20_000, 50];
const signal = new AbortController().signal;

/** A million real texts would take an hour to embed, so each vector is a real one with parts of two others. */
function mixerOf(realDb) {
  const db = new Sqlite(realDb, { readonly: true });
  const space = JSON.parse(db.prepare("SELECT space FROM embedding").pluck().get());
  const unpack = (bytes) => normalised(Float32Array.from(unpackVector(bytes, new Int8Array(space.dimensions))));
  const real = db.prepare("SELECT vector FROM vectors").pluck().all().map(unpack);
  db.close();
  const vectorOf = (number) => {
    const random = randomOf(Math.imul(number, 7919));
    const [a, b, c] = [0, 1, 2].map(() => real[Math.floor(random() * real.length)]);
    return normalised(a.map((value, i) => value + 0.6 * b[i] + 0.4 * c[i]));
  };
  return { space, vectorOf };
}

/** Gives the bytes that the vectors add to the file. */
async function fill(path, { space, vectorOf }) {
  const sectionsOf = (page) =>
    Array.from({ length: SECTIONS }, (_, i) => `<h2>Part</h2><p>Number ${page * SECTIONS + i}.</p>`);
  let engine = await open(path);
  await engine.put(
    Array.from({ length: PAGES }, (_, i) => ({ url: `doc:${i}`, language: "en", html: sectionsOf(i).join("") })),
  );
  await engine.close();
  const before = statSync(path).size;
  engine = await open(path);
  const { store } = await engine.database.openExisting();
  await store.vectors.configure({ model: space.model, rerankModel: null });
  await store.vectors.setSpace(space);
  await updateChunks(store);
  const encoder = {
    concurrency: 1,
    embed: async (texts) => texts.map((text) => vectorOf(Number(/(\d+)\.$/.exec(text)[1]))),
  };
  await new Embedder(store.vectors, encoder, space).run(
    signal,
    () => {},
    async () => {},
  );
  await engine.close();
  return statSync(path).size - before;
}

function openPeer(path, { space, vectorOf }) {
  const db = new Sqlite(path);
  db.loadExtension(sqliteVec());
  db.pragma("mmap_size = 2000000000");
  db.exec(`CREATE VIRTUAL TABLE vectors USING vec0(vector float[${space.dimensions}])`);
  const insert = db.prepare("INSERT INTO vectors (rowid, vector) VALUES (?, ?)");
  db.transaction(() => {
    for (let i = 0; i < PAGES * SECTIONS; i++) insert.run(BigInt(i), vectorOf(i));
  })();
  return db;
}

export async function benchNearest(folder, realDb, texts, runs) {
  const mixer = mixerOf(realDb);
  const { space } = mixer;
  const encoder = await openEncoder(space, "queries", { notify: console.log, signal });
  const queries = await encoder.embed(
    texts.filter((_, i) => i % 4 === 0),
    "query",
  );
  encoder.close();
  const path = join(folder, "million.db");
  const bytes = await fill(path, mixer);
  const [engine, peer] = [await open(path), openPeer(join(folder, "peer.db"), mixer)];
  const { segments } = (await engine.database.openExisting()).store;
  const ours = (vector) =>
    segments
      .nearest({ vector, space })
      .flatMap(({ url, chunks }) => chunks.map((chunk) => ({ ...chunk, page: Number(url.slice("doc:".length)) })))
      .sort((a, b) => b.similarity - a.similarity)
      .slice(0, 100)
      .map(({ page, ordinal }) => page * SECTIONS + ordinal);
  const scan = peer.prepare("SELECT rowid FROM vectors WHERE vector MATCH ? AND k = 100").pluck();
  const theirs = (vector) => scan.all(vector);
  const recall = mean(queries.map((vector) => 2 - new Set([...ours(vector), ...theirs(vector)]).size / 100));
  const time = (find) => {
    const started = performance.now();
    for (const vector of queries) find(vector);
    return (performance.now() - started) / queries.length;
  };
  const times = await repeat(runs, () => [time(ours), time(theirs)]);
  const column = (i) => times.map((pair) => pair[i]);
  report("The top 100 of a million", "ms", column(0), { peer: "sqlite-vec", theirs: column(1), atMost: 0.1 });
  report("Its recall", "", [recall], { atLeast: 0.95 });
  report("Stored for each passage", "bytes", [bytes / PAGES / SECTIONS], { atMost: 500 });
  peer.close();
  await engine.close();
}
