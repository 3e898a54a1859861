import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf, notes } from "./support/folder.ts";
import { commandIn, scratch, until } from "./support/itsy.ts";

const soon = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });

async function watched(files, source = "") {
  const folder = await folderOf(files);
  const notices = [];
  // Closing the engine ends it.
  folder.engine.crawl([folder.at(source)], { watch: true, onNotice: (notice) => notices.push(notice) }).catch(() => {});
  await until(() => notices.length > 0);
  return { ...folder, notices };
}

test("writes, atomic saves and deletions are followed", async () => {
  const folder = await watched({ "a.txt": "black" });
  for (const word of ["green", "white"]) {
    folder.write(".a.txt.tmp", word);
    renameSync(folder.at(".a.txt.tmp"), folder.at("a.txt"));
    await soon(() => folder.finds(word)).toEqual(["a.txt"]);
  }
  folder.write("a.txt", "oolong");
  await soon(() => folder.finds("oolong")).toEqual(["a.txt"]);
  rmSync(folder.at("a.txt"));
  await soon(() => folder.finds("oolong")).toEqual([]);
});

test("new and renamed folders are watched in their turn", async () => {
  const folder = await watched(notes(15, "old/"));
  folder.write("new/deep/a.txt", "green");
  await soon(() => folder.finds("green")).toEqual(["new/deep/a.txt"]);
  renameSync(folder.at("old"), folder.at("new/deep/moved"));
  await soon(async () => (await folder.indexed()).filter((path) => path.startsWith("new/")).length).toBe(16);
  folder.write("new/deep/moved/n3.txt", "white");
  await soon(() => folder.finds("white")).toEqual(["new/deep/moved/n3.txt"]);
  expect(await folder.indexed()).toHaveLength(16);
});

test("an edited ignore file takes effect both ways", async () => {
  const folder = await watched({ "a/b.txt": "b", "c/d.txt": "d", ".gitignore": "c/" });
  folder.write(".gitignore", "a/");
  await soon(folder.indexed).toEqual(["c/d.txt"]);
  folder.write("c/e.txt", "e");
  await soon(folder.indexed).toEqual(["c/d.txt", "c/e.txt"]);
});

test("a folder that goes away keeps its pages, and is followed when it is back", async () => {
  const folder = await watched({ "a.txt": "black" });
  renameSync(folder.root, `${folder.root}.away`);
  await soon(() => folder.notices.at(-1)).toContain("its pages stay");
  expect(await folder.indexed()).toEqual(["a.txt"]);
  renameSync(`${folder.root}.away`, folder.root);
  folder.write("b.txt", "green");
  await soon(folder.indexed).toEqual(["a.txt", "b.txt"]);
});

test("one file is followed through an atomic save", async () => {
  const folder = await watched({ "a.txt": "black", "b.txt": "green" }, "a.txt");
  renameSync(folder.at("b.txt"), folder.at("a.txt"));
  await soon(() => folder.finds("green")).toEqual(["a.txt"]);
});

test("the command watches the folder of its own database, lets others crawl, and ends on Ctrl-C", async () => {
  const itsy = commandIn(scratch({ "a.txt": "black" }));
  const { child, done } = itsy.start(["crawl", ".", "--watch"]);
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  await until(() => said.includes("Watching"));
  await soon(async () => (await itsy.run("crawl", scratch({ "c.txt": "white" }))).status).toBe(0);
  writeFileSync(join(itsy.folder, "b.txt"), "green");
  await until(() => said.includes("1 added"));
  child.kill("SIGINT");
  expect(await done).toMatchObject({ status: 130, stdout: expect.stringContaining("1 page searchable") });
  expect((await itsy.json("status")).pages).toBe(3);
});
