import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { commandIn, newEngine, scratch, until } from "./support/itsy.ts";
import { startServer } from "./support/server.ts";

const TEAS = ["sencha", "assam", "oolong", "matcha"];

/** In a search thread, the query "stall" runs until the file `stalled` is deleted, and "crash" ends the thread. */
const FAULTS = `
const { existsSync, writeFileSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const { stringify } = JSON;
if (!isMainThread && existsSync("unstartable") && require("node:worker_threads").workerData?.nextTicket)
  throw new Error("no room");
if (!isMainThread)
  JSON.stringify = (value, ...rest) => {
    if (value?.[0]?.url === "shop:crash") process.exit(1);
    if (value?.[0]?.url === "shop:stall") {
      writeFileSync("stalled", "");
      while (existsSync("stalled")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
    return stringify(value, ...rest);
  };`;

async function serveTeas(threads, files = {}) {
  const itsy = commandIn(scratch({ "faults.cjs": FAULTS, ...files }));
  const engine = await newEngine({}, itsy.db);
  await engine.put([...TEAS, "stall", "crash"].map((name) => ({ url: `shop:${name}`, title: name, text: "A tea." })));
  const server = await startServer(["--threads", threads], { itsy, env: { NODE_OPTIONS: "--require ./faults.cjs" } });
  const firstHits = (queries) => Promise.all(queries.map(async (q) => (await server.search(q)).hits?.[0].url));
  return { ...server, engine, firstHits, stalled: join(itsy.folder, "stalled") };
}

const MANY = Array.from({ length: 60 }, (_, i) => TEAS[i % TEAS.length]);
const urlsOf = (names) => names.map((name) => `shop:${name}`);

test("threads give what the library gives, each to the client that asked", async () => {
  const { engine, search, firstHits } = await serveTeas(3);
  expect(await firstHits(MANY)).toEqual(urlsOf(MANY));
  const expected = await engine.search("green tea", { facets: true });
  expect(await search("green tea", { facets: "1" })).toEqual({ ...expected, tookMs: expect.any(Number) });
});

test("a slow search holds up no other, not even those that were queued behind it", async () => {
  const { ask, firstHits, stalled } = await serveTeas(2);
  const [before, slow, after] = [firstHits(MANY), firstHits(["stall"]), firstHits(MANY)];
  await until(() => existsSync(stalled));
  expect([await before, await after]).toEqual([urlsOf(MANY), urlsOf(MANY)]);
  expect((await ask("/?q=oolong")).text).toContain("shop%3Aoolong");
  expect((await ask("/api/suggest?q=ool")).json()).toEqual({ suggestions: ["oolong"] });
  rmSync(stalled);
  expect(await slow).toEqual(["shop:stall"]);
});

test("a thread that crashes fails only its own search, and is replaced", async () => {
  const { ask, firstHits, child, done } = await serveTeas(1);
  for (let round = 0; round < 2; round++) {
    const [crashed, others] = await Promise.all([ask("/api/search?q=crash"), firstHits(MANY)]);
    expect([crashed.status, others]).toEqual([500, urlsOf(MANY)]);
  }
  child.kill();
  expect(await done).toMatchObject({ status: 0, stderr: expect.stringContaining("a search thread has stopped") });
});

test("while no thread can start, searches fail and do not hang", async () => {
  const { ask, itsy, firstHits } = await serveTeas(2, { unstartable: "" });
  expect((await ask("/api/search?q=assam")).status).toBe(500);
  rmSync(join(itsy.folder, "unstartable"));
  expect(await firstHits(["assam"])).toEqual(["shop:assam"]);
});

test("SIGTERM lets a thread finish its search, and leaves the file whole", async () => {
  const { ask, engine, itsy, firstHits, stalled, child, done } = await serveTeas(2);
  await engine.close();
  const slow = firstHits(["stall"]);
  await until(() => existsSync(stalled));
  child.kill();
  await until(() => ask("/healthz").then(() => false, Boolean));
  rmSync(stalled);
  expect([await slow, (await done).status]).toEqual([["shop:stall"], 0]);
  expect(existsSync(`${itsy.db}-wal`)).toBe(false);
});

test("every thread sees a change as soon as it is committed", async () => {
  const { engine, firstHits } = await serveTeas(3);
  await firstHits(MANY);
  await engine.put([{ url: "shop:puer", title: "puer", text: "A dark tea." }]);
  expect(new Set(await firstHits(MANY.map(() => "puer")))).toEqual(new Set(["shop:puer"]));
});

test("the count of pages follows what another process writes", async () => {
  const { engine, ask } = await serveTeas(1);
  expect((await ask("/metrics")).text).toContain("itsy_pages 6");
  await engine.put([{ url: "shop:puer", title: "puer", text: "A dark tea." }]);
  await until(async () => (await ask("/metrics")).text.includes("itsy_pages 7"));
});

test("a file that is deleted under the server is not made anew", async () => {
  const { itsy, firstHits } = await serveTeas(2);
  rmSync(itsy.db);
  expect(await firstHits(["assam"])).toEqual(["shop:assam"]);
  expect(existsSync(itsy.db)).toBe(false);
});

test("an index of an earlier release is built again once, whichever threads then search it", async () => {
  const itsy = commandIn();
  writeFileSync(itsy.db, gunzipSync(readFileSync(new URL("fixtures/format-1-index-2.db.gz", import.meta.url))));
  const { search, child, done } = await startServer(["--threads", 3], { itsy });
  const totals = await Promise.all(MANY.map(async () => (await search("tea")).total));
  expect(totals[0]).toBeGreaterThan(0);
  expect(new Set(totals).size).toBe(1);
  child.kill();
  expect((await done).stderr.match(/building the index/g)).toHaveLength(1);
});
