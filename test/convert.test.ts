import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { ConverterRunner } from "../src/formats/converter.ts";
import { folderOf } from "./support/folder.ts";
import { commandIn, newEngine, scratch, until } from "./support/itsy.ts";
import { note, startSite } from "./support/site.ts";

/** Prints a file backwards after its other arguments, fails on "!", and notes each run beside itself. */
const SCRIPT = `
const fs = require("node:fs");
const text = fs.readFileSync(process.argv[2], "utf8");
fs.appendFileSync(__dirname + "/runs", ".");
if (text === "!") { console.error("bad drawing"); process.exit(4); }
console.log(...process.argv.slice(3), [...text].reverse().join(""));`;

function converter() {
  const folder = scratch({ "to text.cjs": SCRIPT, runs: "" });
  const command = `"${process.execPath}" '${join(folder, "to text.cjs")}' {}`;
  return { command, runs: () => readFileSync(join(folder, "runs"), "utf8").length };
}

test("a command reads a kind of file, whatever its name, and again when it changes", async () => {
  const { command, runs } = converter();
  const names = ["--help.dwg", `a b; $(c) "d" $& {}.DWG`];
  const folder = await folderOf({ [names[0]]: "nehctik", [names[1]]: "nehctik", "a.txt": "tea" });
  await folder.crawl();
  expect(await folder.crawl({ convert: { ".Dwg": command } })).toMatchObject({ updated: 2, nameOnly: 0 });
  for (const name of names)
    expect(await folder.engine.show(folder.at(name))).toMatchObject({ text: "kitchen", type: "dwg" });
  await folder.crawl({ convert: { dwg: command } });
  expect(runs()).toBe(2);
  expect(await folder.crawl({ convert: { dwg: `${command} plan` } })).toMatchObject({ updated: 2, unchanged: 1 });
  expect(await folder.finds('"plan kitchen"')).toEqual(names);
});

test("a command reads the members of an archive too", async () => {
  const { command } = converter();
  const folder = await folderOf({ "old.zip": zipSync({ "a.dwg": Buffer.from("nehctik") }) });
  await folder.crawl();
  await folder.crawl({ convert: { dwg: command } });
  expect(await folder.finds("kitchen")).toEqual(["old.zip!/a.dwg"]);
});

test("a failure names its cause, and a missing program costs no text", async () => {
  const folder = await folderOf({ "good.dwg": "nehctik", "bad.dwg": "!" });
  expect(await folder.crawl({ convert: { dwg: converter().command } })).toMatchObject({ pages: 2, failed: 1 });
  const why = (name) => folder.engine.why(folder.at(name));
  expect(await why("bad.dwg")).toMatchObject({
    nameOnly: true,
    detail: expect.stringContaining("status 4: bad drawing"),
  });
  await folder.crawl({ convert: { dwg: "./no-such-converter {}" } });
  expect(await why("good.dwg")).toMatchObject({ nameOnly: false, detail: expect.stringContaining("no such program") });
  expect(await folder.finds("kitchen")).toEqual(["good.dwg"]);
  for (const convert of [{ dwg: "a {} | b" }, { dwg: "a 'b" }, { dwg: "" }, { dwg: "{}" }, { "a/b": "c" }, "a {}"])
    await expect(folder.crawl({ convert })).rejects.toThrow("convert must");
});

test("a command is ended at its limits, with the processes that it has started", async () => {
  const run = (script, timeoutMs) =>
    new ConverterRunner().convert(
      { type: "dwg", command: `sh -c '${script}'`, folder },
      { name: "a.dwg", body: Buffer.from("tea") },
      new AbortController().signal,
      timeoutMs,
    );
  const folder = scratch();
  expect(String(await run("cat"))).toBe("tea");
  expect(await run("yes")).toMatchObject({ reason: "too-large", detail: "sh prints more than 64 MiB" });
  expect(await run("sleep 60 & echo $! > pid; wait", 1000)).toMatchObject({
    detail: expect.stringContaining("takes more"),
  });
  const state = `/proc/${readFileSync(join(folder, "pid"), "utf8").trim()}/stat`;
  await until(() => !existsSync(state) || / Z /.test(readFileSync(state, "utf8")));
});

test("files that a site links to are converted", async () => {
  const { command } = converter();
  const drawing = { headers: { "content-type": "image/vnd.dwg", etag: '"1"' }, body: "nehctik" };
  const named = {
    headers: { "content-type": "image/vnd.dwg", "content-disposition": "attachment; filename=b.dwg" },
    body: "nedrag",
  };
  const site = await startSite({
    "/": note("home", "/a.dwg", "/get", "/viewer.dwg"),
    "/a.dwg": drawing,
    "/get": named,
    "/viewer.dwg": { headers: { "content-type": "text/html" }, body: note("viewer") },
  });
  const engine = await newEngine();
  expect(await engine.crawl([site.url()], { convert: { dwg: command } })).toMatchObject({ pages: 4, failed: 0 });
  expect(await engine.crawl([site.url()], { convert: { dwg: `${command} plan` } })).toMatchObject({ updated: 2 });
  await engine.reindex();
  expect((await engine.show(site.url("/a.dwg"))).text).toBe("plan kitchen");
  expect((await engine.show(site.url("/get"))).text).toBe("plan garden");
});

test("a command comes from itsy.toml, runs beside it, and is never taken from a database", async () => {
  const papers = scratch({ "a.dwg": "nehctik" });
  const toml = `[[source]]\nseed = "${papers}"\nconvert = { dwg = "'${process.execPath}' convert.cjs {}" }`;
  const beside = scratch({ "convert.cjs": SCRIPT, "itsy.toml": toml });
  const itsy = commandIn();
  await itsy.run("crawl", "--config", join(beside, "itsy.toml"), "--db", "itsy.db");
  const db = new Database(join(itsy.folder, "itsy.db"));
  const stored = db.prepare("SELECT options FROM sources").pluck().get();
  expect(stored).not.toContain("convert.cjs");
  const planted = converter();
  const convert = { dwg: planted.command };
  db.prepare("UPDATE sources SET options = ?").run(JSON.stringify({ flags: { convert }, configured: { convert } }));
  db.close();
  writeFileSync(join(papers, "b.dwg"), "nedrag");
  expect(await itsy.json("crawl")).toMatchObject({ pages: 2, nameOnly: 1 });
  expect(planted.runs()).toBe(0);
  expect((await itsy.json("show", join(papers, "a.dwg"))).text).toBe("kitchen");
  expect((await itsy.json("why", join(papers, "b.dwg"))).detail).toContain("never stored");
});
