// Databases on read-only storage and on network drives.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { fixture } from "./support/fixtures.ts";
import { commandIn, MAIN, newEngine, scratch, until } from "./support/itsy.ts";
import { startServer } from "./support/server.ts";
import { manyPages, startLinkedSite } from "./support/site.ts";

/** Modes do not hold for root. */
const IS_ROOT = process.getuid?.() === 0;
const READER = IS_ROOT ? { uid: 65534, gid: 65534 } : {};
const CAN_RUN = process.platform !== "win32" && spawnSync(process.execPath, [MAIN, "--version"], READER).status === 0;

const filesIn = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "base64")]);

/** Makes all in `folder` read-only, and runs the command there as someone whom that stops. */
function readerOf(folder, { folderMode = 0o555 } = {}) {
  for (const name of readdirSync(folder)) chmodSync(join(folder, name), 0o444);
  chmodSync(folder, folderMode);
  onTestFinished(() => chmodSync(folder, 0o700));
  const own = scratch();
  chmodSync(own, 0o777);
  const start = (args, { env = {}, input = "" } = {}) => {
    const options = { ...READER, cwd: folder, env: { ...process.env, TMPDIR: own, ...env } };
    const child = spawn(process.execPath, [MAIN, ...args.map(String)], options);
    onTestFinished(() => void child.kill("SIGKILL"));
    let stdout = "";
    child.stdout.on("data", (chunk) => (stdout += chunk));
    child.stdin.end(input);
    const ended = Promise.all([once(child, "close"), text(child.stderr)]);
    return { child, done: ended.then(([[status], stderr]) => ({ status, stdout, stderr })) };
  };
  const run = (...args) => start(args).done;
  return { own, start, run, json: async (...args) => JSON.parse((await run(...args, "--json")).stdout) };
}

async function withTea() {
  const owner = commandIn(scratch({ "tea.jsonl": '{"url": "tea:1", "text": "green sencha"}' }));
  await owner.run("crawl", "tea.jsonl");
  return owner;
}

describe.runIf(CAN_RUN)("on read-only storage", () => {
  test.each(["555", "777"])("in a folder of mode %s, a database is read in place and left as it was", async (mode) => {
    const { folder } = await withTea();
    const reader = readerOf(folder, { folderMode: Number.parseInt(mode, 8) });
    const before = filesIn(folder);
    const withoutTemporaryFiles = { env: { TMPDIR: join(folder, "missing") } };
    for (const args of [
      ["search", "sencha"],
      ["show", "tea:1"],
      ["export", "pages"],
      ["ask", "sencha"],
    ])
      expect(await reader.start(args, withoutTemporaryFiles).done).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("sencha"),
      });
    for (const args of [
      ["check"],
      ["status"],
      ["backup", join(reader.own, "b.db")],
      ["export", "sqlite", join(reader.own, "t.db")],
    ])
      expect(await reader.run(...args)).toMatchObject({ status: 0, stderr: "" });
    expect(filesIn(folder)).toEqual(before);
  });

  test("every write is refused in so many words", async () => {
    const owner = await withTea();
    await owner.run("backup", "backup.db");
    const reader = readerOf(owner.folder);
    for (const args of [["crawl"], ["block", "tea:1"], ["remove", "tea.jsonl"], ["reindex"], ["restore", "backup.db"]])
      expect(await reader.run(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining("is read-only") });
  });

  test("a backup is restored", async () => {
    const owner = await withTea();
    await owner.run("backup", "backup.db");
    const reader = readerOf(owner.folder);
    for (const name of ["backup.db", "itsy.db"]) {
      const db = join(reader.own, name);
      expect((await reader.run("restore", name, "--db", db)).status).toBe(0);
      expect((await reader.json("search", "sencha", "--db", db)).total).toBe(1);
    }
  });

  test.each(["format-1-index-1.db", "format-1-index-2.db"])("%s is searched, and takes no write", async (name) => {
    const folder = scratch({ "itsy.db": fixture(name) });
    const reader = readerOf(folder);
    expect((await reader.json("search", "steamed")).total).toBe(2);
    expect((await reader.run("block", "/assam")).stderr).toContain("is read-only");
    expect(readFileSync(join(folder, "itsy.db")).equals(fixture(name))).toBe(true);
    expect(readdirSync(reader.own)).toEqual([]);
  });

  test("commits that are only in a copied -wal file are found", async () => {
    const [live, folder] = [scratch(), scratch()];
    await (await newEngine({}, join(live, "itsy.db"))).put([{ url: "tea:1", text: "sencha" }]);
    for (const name of ["itsy.db", "itsy.db-wal"]) copyFileSync(join(live, name), join(folder, name));
    expect((await readerOf(folder).json("search", "sencha")).total).toBe(1);
  });

  test("a server searches though it cannot log, and the old log is reported", async () => {
    const names = { "itsy.db": "format-1-index-2.db", "itsy.searches.db": "format-1-index-2.searches.db" };
    const reader = readerOf(
      scratch(Object.fromEntries(Object.entries(names).map(([to, from]) => [to, fixture(from)]))),
    );
    const { search, child, done } = await startServer([], { itsy: reader });
    expect((await search("india")).total).toBe(1);
    child.kill();
    expect(await done).toMatchObject({ status: 0, stderr: expect.stringContaining("not being recorded") });
    expect((await reader.json("report")).searches).toBe(3);
  });

  test.runIf(IS_ROOT)("a server follows what the file's owner writes", async () => {
    const owner = await withTea();
    const { search } = await startServer(["--rate-limit", 0], { itsy: readerOf(owner.folder) });
    expect((await search("sencha")).total).toBe(1);
    await owner.run("block", "tea:1");
    expect((await search("sencha")).total).toBe(0);

    let crawled = null;
    void owner.run("crawl", (await startLinkedSite(manyPages(200))).url()).then((result) => (crawled = result));
    await until(async () => {
      expect((await search("shared")).total).toBeLessThanOrEqual(200);
      return crawled;
    });
    expect([crawled.status, (await search("shared")).total]).toEqual([0, 200]);
  });
});

describe.runIf(process.platform === "linux")("on a network drive", () => {
  const isWal = (path) => readFileSync(path)[19] === 2;

  /** A command to which every folder seems to be on NFS. */
  function onNfs(itsy) {
    const preload = join(scratch(), "nfs.cjs");
    writeFileSync(preload, 'require("node:fs").statfsSync = () => ({ type: 0x6969 });');
    const env = { NODE_OPTIONS: `--require ${preload}` };
    const start = (args, options = {}) => itsy.start(args, { env: { ...options.env, ...env } });
    return { start, run: (...args) => start(args).done };
  }

  test("a database leaves WAL mode and says so, and returns to it on a local disk", async () => {
    const itsy = await withTea();
    expect(await onNfs(itsy).run("search", "sencha")).toMatchObject({
      stdout: expect.stringContaining("tea:1"),
      stderr: expect.stringContaining("network drive"),
    });
    expect(isWal(itsy.db)).toBe(false);
    expect((await itsy.run("search", "sencha")).stderr).toBe("");
    expect(isWal(itsy.db)).toBe(true);
  });

  test("a server crawls, searches and is restored at once, and its file is taken for no backup", async () => {
    const itsy = commandIn();
    const remote = onNfs(itsy);
    const site = await startLinkedSite(manyPages(200));
    const { search, settled, child, done } = await startServer([site.url(), "--rate-limit", 0], { itsy: remote });
    await until(async () => (await search("shared")).total === 200);
    await settled();
    await remote.run("backup", "backup.db");
    await remote.run("remove", site.url());
    expect((await remote.run("restore", "backup.db")).status).toBe(0);
    expect((await search("shared")).total).toBe(200);
    child.kill();
    await done;
    expect(["itsy.db", "itsy.searches.db"].map((name) => isWal(join(itsy.folder, name)))).toEqual([false, false]);
    expect((await (await withTea()).run("backup", itsy.db)).stderr).toContain("left alone");
  });
});
