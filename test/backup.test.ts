import { copyFileSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import Database from "#sqlite";
import { SqliteStore } from "../src/storage/sqlite/store.ts";
import { fixture } from "./support/fixtures.ts";
import { commandIn, found, newEngine, scratch, until } from "./support/itsy.ts";
import { startServer } from "./support/server.ts";
import { manyPages, page, startLinkedSite } from "./support/site.ts";

const lines = (...texts) => texts.map((text, i) => JSON.stringify({ url: `note:${i}`, text })).join("\n");
const leftAlone = { status: 1, stderr: expect.stringContaining("left alone") };

async function withNotes(...texts) {
  const itsy = commandIn(scratch({ "notes.jsonl": lines(...texts) }));
  await itsy.run("crawl", "notes.jsonl");
  const total = async (query, db = itsy.db) => (await itsy.json("search", query, "--no-correct", "--db", db)).total;
  return { ...itsy, total, at: (name) => join(itsy.folder, name) };
}

/** Writes a backup as release 0.1.0 did. */
function oldBackup(path, name = "format-1-index-2.db") {
  const db = new Database(join(scratch({ "old.db": fixture(name) }), "old.db"));
  db.prepare("VACUUM INTO ?").run(path);
  db.close();
}

describe("a backup", () => {
  test("replaces an earlier one, also after that was checked, searched and restored", async () => {
    const itsy = await withNotes("sencha");
    await itsy.run("backup", "night.db");
    await itsy.run("check", "--db", "night.db");
    expect(await itsy.total("sencha", "night.db")).toBe(1);
    await itsy.run("restore", "night.db");
    writeFileSync(itsy.at("notes.jsonl"), lines("sencha", "assam"));
    await itsy.run("crawl");
    expect((await itsy.run("backup", "night.db")).status).toBe(0);
    expect(await itsy.total("assam", "night.db")).toBe(1);
    expect(readdirSync(itsy.folder).sort()).toEqual(["itsy.db", "night.db", "notes.jsonl"]);
  });

  test("replaces one of release 0.1.0, also after either release has opened it", async () => {
    const itsy = await withNotes("matcha");
    const names = ["fresh.db", "opened-then.db", "opened-now.db"];
    for (const name of names) oldBackup(itsy.at(name));
    new Database(itsy.at("opened-then.db")).exec("PRAGMA journal_mode = WAL").close();
    await itsy.run("check", "--db", "opened-now.db");
    for (const name of names) {
      expect((await itsy.run("backup", name)).stderr).toBe("");
      expect(await itsy.total("matcha", name)).toBe(1);
    }
  });

  test("replaces no live database, whatever it started as", async () => {
    const [itsy, other] = [await withNotes("matcha"), await withNotes("assam")];
    writeFileSync(itsy.at("old.db"), fixture("format-1-index-2.db"));
    await other.run("backup", itsy.at("used.db"));
    await other.run("restore", itsy.at("used.db"), "--db", itsy.at("restored.db"));
    await itsy.run("block", "/private/**", "--db", "used.db");
    oldBackup(itsy.at("used-then.db"));
    new Database(itsy.at("used-then.db")).exec("PRAGMA journal_mode = WAL; DELETE FROM blocked_patterns").close();
    for (const path of [other.db, ...["old.db", "used.db", "restored.db", "used-then.db"].map(itsy.at)]) {
      const before = readFileSync(path);
      expect(await itsy.run("backup", path), path).toMatchObject(leftAlone);
      expect(readFileSync(path).equals(before)).toBe(true);
    }
  });

  test("replaces none that is being served", async () => {
    const itsy = await withNotes("matcha");
    await itsy.run("backup", "served.db");
    const { child, done } = await startServer(["--db", "served.db"], { itsy });
    expect(await itsy.run("backup", "served.db")).toMatchObject(leftAlone);
    child.kill("SIGKILL");
    await done;
    expect((await itsy.run("backup", "served.db")).status).toBe(0);
  });

  test("holds no trace of removed pages, records or sources", async () => {
    const kept = await startLinkedSite({
      ...manyPages(30),
      "/stays": page("Stays", "<p>The wombat zigzags.</p>"),
      "/quokka": page("Quokka", '<p>The quokka was zigzagging.</p><a href="/stays">numbat</a><a href="/dingo">x</a>'),
    });
    const dropped = await startLinkedSite({ "/bilby": page("Bilby", "<p>bilby</p>") });
    const engine = await newEngine({}, join(scratch(), "itsy.db"));
    await engine.crawl([kept.url()]);
    await engine.crawl([dropped.url()], { name: "potoroo" });
    await engine.put([
      { url: "note:echidna", text: "platypus", meta: { owner: "cassowary" } },
      { url: "note:2", text: "tea" },
    ]);
    kept.routes["/"] = kept.routes["/"].replace('href="/quokka"', 'href="/stays"');
    delete kept.routes["/quokka"];
    await engine.remove("potoroo");
    await engine.crawl([kept.url()]);
    await engine.delete(["note:echidna"]);

    const path = join(scratch(), "backup.db");
    await engine.backup(path);
    const traces = /quokka|zigzagging|numbat|dingo|bilby|potoroo|echidna|platypus|cassowary/i;
    expect(readFileSync(path, "latin1").match(traces)).toBe(null);
    // A dictionary leaves out what a word shares with the one before, so its bytes alone would not tell.
    const store = new SqliteStore(path);
    const terms = store.segments.read(() => termsOf(store.segments.list()));
    await store.close();
    expect([terms.includes("zigzags"), terms.filter((term) => traces.test(term))]).toEqual([true, []]);

    const copy = await newEngine({}, path);
    for (const query of ["zigzag", "shared", '"the wombat"', "tea"])
      expect(await found(copy, query)).toEqual(await found(engine, query));
    expect(await copy.check()).toEqual({ ok: true, problems: [] });
  });
});

function termsOf(segments) {
  const terms = [];
  for (const { dictionary } of segments.flatMap(({ content, linkLayer }) => [content, linkLayer ?? []].flat())) {
    for (const cursor = dictionary.table.cursor(); cursor.next(); )
      terms.push(cursor.key, ...dictionary.rowAt(cursor, cursor.key).stems.flatMap(({ forms }) => forms));
  }
  return terms;
}

test("a removed source leaves no bytes in the live file", async () => {
  const itsy = await withNotes("tea");
  const records = Array.from({ length: 300 }, (_, i) => JSON.stringify({ url: `quokka:${i}`, text: "numbat" }));
  writeFileSync(itsy.at("more.jsonl"), records.join("\n"));
  await itsy.run("crawl", "more.jsonl", "--name", "bilby");
  await itsy.run("remove", "bilby");
  expect(readFileSync(itsy.db, "latin1").match(/numbat|bilby/)).toBe(null);
});

describe("a restore", () => {
  test.each(["format-1-index-1.db", "format-1-index-2.db"])("leaves a backup of %s as it was", async (name) => {
    const itsy = await withNotes("matcha");
    const backups = scratch({ "copied.db": fixture(name) });
    oldBackup(join(backups, "old.db"), name);
    await itsy.run("block", "/assam");
    for (const path of [join(backups, "old.db"), join(backups, "copied.db")]) {
      const before = readFileSync(path);
      expect((await itsy.run("restore", path)).status).toBe(0);
      expect(readFileSync(path).equals(before)).toBe(true);
      expect([await itsy.total("japan"), await itsy.total("india"), await itsy.total("matcha")]).toEqual([1, 0, 0]);
    }
    expect(readdirSync(backups).sort()).toEqual(["copied.db", "old.db"]);
  });

  test("keeps later blocks, and a running server never shows their pages", async () => {
    const itsy = await withNotes("tea salary", "tea leaves");
    await itsy.run("backup", "backup.db");
    await itsy.run("block", "note:0");
    const { search } = await startServer(["--rate-limit", 0], { itsy });
    const totals = new Set();
    let restored = null;
    void itsy.run("restore", "backup.db").then((result) => (restored = result));
    await until(async () => totals.add((await search("tea")).total) && restored);
    expect([restored.status, ...totals, (await search("tea")).total]).toEqual([0, 1, 1]);
    expect((await itsy.run("check")).status).toBe(0);
    await itsy.run("unblock", "note:0");
    expect((await search("salary")).total).toBe(1);
  });

  test("keeps the copies of a blocked page hidden too", async () => {
    const itsy = await withNotes("tea salary", "tea salary", "tea leaves");
    await itsy.run("backup", "backup.db");
    await itsy.run("block", "note:0");
    await itsy.run("restore", "backup.db");
    expect([await itsy.total("salary"), await itsy.total("leaves")]).toEqual([0, 1]);
  });

  test("keeps the blocks of a file that was cut short", async () => {
    const itsy = await withNotes("salary", ...Object.values(manyPages(200)));
    await itsy.run("backup", "backup.db");
    await itsy.run("block", "note:0");
    truncateSync(itsy.db, readFileSync(itsy.db).length - 4 * 8192);
    expect((await itsy.run("status")).stderr).toContain("damaged");
    expect((await itsy.run("restore", "backup.db")).status).toBe(0);
    expect([await itsy.total("salary"), await itsy.total("shared")]).toEqual([0, 200]);
  });

  test("waits for a write that is under way", async () => {
    const [itsy, other] = [await withNotes("matcha"), await withNotes("assam")];
    copyFileSync(other.db, itsy.at("backup.db"));
    const engine = await newEngine({}, itsy.db);
    const writer = new Database(itsy.db).exec("BEGIN IMMEDIATE");
    setTimeout(() => writer.exec("COMMIT").close(), 500);
    await engine.restore(itsy.at("backup.db"));
    expect(await found(engine, "assam")).toEqual(["note:0"]);
  });
});

test("a restore keeps the rules of access that were added since the backup", async () => {
  const site = await startLinkedSite({ "/a": page("A", "tea"), "/b/": page("B", "tea"), "/c": page("C", "tea") });
  const itsy = commandIn();
  const engine = await newEngine({}, itsy.db);
  await engine.crawl([site.url(), site.url("/b/")]);
  await engine.put([{ url: "memo:1", text: "tea" }]);
  await engine.backup(join(itsy.folder, "old.db"));
  await engine.put([{ url: "memo:1", text: "tea", readers: ["group:hr"] }]);
  writeFileSync(join(itsy.folder, "itsy.toml"), '[[restrict]]\nmatch = "/a"\nreaders = "group:hr"');
  await itsy.run("crawl", site.url("/b/"), "--readers", "group:hr");
  await engine.restore(join(itsy.folder, "old.db"));
  expect(await found(engine, "tea", { as: ["user:bo"] })).toEqual(["/c"]);
  expect(await found(engine, "tea", { as: ["group:hr"] })).toHaveLength(4);
});

test("an index that was built elsewhere reaches a running server, which keeps its pins and synonyms", async () => {
  const [live, built] = [await withNotes("old tea", "help desk"), await withNotes("new tea", "help desk", "green tea")];
  const { search, admin } = await startServer(["--rate-limit", 0], { itsy: live });
  await admin("curations", { method: "POST", json: { kind: "synonym", words: ["chai", "tea"] } });
  await built.run("backup", "site.db");
  expect((await live.run("restore", built.at("site.db"))).status).toBe(0);
  expect([(await search("chai")).total, (await search("green")).total]).toEqual([2, 1]);
});

test("a file shrinks when a refresh has removed most of its pages", async () => {
  const texts = Object.values(manyPages(3000));
  const itsy = await withNotes(...texts);
  const before = readFileSync(itsy.db).length;
  writeFileSync(itsy.at("notes.jsonl"), lines(...texts.slice(0, 100)));
  await itsy.run("crawl", "--force");
  expect(readFileSync(itsy.db).length).toBeLessThan(before / 3);
  expect([await itsy.total("shared"), (await itsy.run("check")).status]).toEqual([100, 0]);
});
