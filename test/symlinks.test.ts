import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { folderOf, notes } from "./support/folder.ts";
import { scratch, until } from "./support/itsy.ts";

const FOLLOW = { followSymlinks: true };

function relink(target, link) {
  rmSync(link, { force: true });
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(target, link);
}

test("each file is taken once, by its own path if it has one, and loops end", async () => {
  const folder = await folderOf({ "z/own.txt": "tea" });
  const outside = scratch({ "b.txt": "sonnet" });
  writeFileSync(join(outside, "old.zip"), zipSync({ "c.txt": Buffer.from("haiku") }));
  const links = {
    "a-own": folder.at("z"),
    "b-file.txt": join(outside, "b.txt"),
    poems: outside,
    "poems-again": outside,
    "single.txt": join(scratch({ "d.txt": "ode" }), "d.txt"),
    nowhere: "missing",
    itself: "itself",
    up: "..",
  };
  for (const [name, target] of Object.entries(links)) relink(target, folder.at(name));
  symlinkSync(folder.root, join(outside, "back"));
  expect(await folder.crawl(FOLLOW)).toMatchObject({ failed: 0, skipped: { symlink: 7 } });
  const taken = ["poems/b.txt", "poems/old.zip", "poems/old.zip!/c.txt", "single.txt", "z/own.txt"];
  expect(await folder.indexed()).toEqual(taken);
  expect((await folder.engine.why(folder.at("nowhere"))).detail).toContain("leads nowhere");
  expect(await folder.crawl()).toMatchObject({ unchanged: 5, added: 0, updated: 0, removed: 0 });
  await folder.crawl({ followSymlinks: false });
  expect(await folder.indexed()).toEqual(["z/own.txt"]);
});

test("a link lets in no secret, by either name, and nothing that the folder leaves out", async () => {
  const folder = await folderOf({
    "a.txt": "tea",
    ".itsyignore": "diary.txt",
    "diary.txt": "tea",
    ".git/b.txt": "tea",
  });
  const outside = scratch({ id_rsa: "tea", "plain.txt": "tea" });
  const links = {
    "key.txt": join(outside, "id_rsa"),
    "site.env": join(outside, "plain.txt"),
    "d.txt": "diary.txt",
    git: ".git",
  };
  for (const [name, target] of Object.entries(links)) relink(target, folder.at(name));
  expect(await folder.crawl(FOLLOW)).toMatchObject({ pages: 1, skipped: { secret: 2, symlink: 2 } });
  await folder.crawl({ secrets: true });
  expect(await folder.engine.reader.file(folder.url("key.txt"))).not.toBe(null);
});

test("only the file that was indexed is handed out", async () => {
  const folder = await folderOf();
  const outside = scratch({ "a.txt": "oolong", "b.txt": "sencha" });
  relink(join(outside, "a.txt"), folder.at("tea.txt"));
  await folder.crawl(FOLLOW);
  const served = async () => (await folder.engine.reader.file(folder.url("tea.txt")))?.path;
  expect(await served()).toMatch(/a\.txt$/);
  relink(join(outside, "b.txt"), folder.at("tea.txt"));
  expect(await served()).toBe(undefined);
  await folder.crawl();
  expect([await served(), await folder.finds("sencha")]).toEqual([expect.stringMatching(/b\.txt$/), ["tea.txt"]]);
  writeFileSync(join(outside, "b.txt"), "-----BEGIN RSA PRIVATE KEY-----\n");
  expect(await served()).toBe(undefined);
});

test("a visitor needs permission for the link's folders, and for its target", async () => {
  const folder = await folderOf();
  const outside = scratch({ "a.txt": "tea" });
  relink(join(outside, "a.txt"), folder.at("own/a.txt"));
  for (const path of [dirname(folder.root), outside]) chmodSync(path, 0o755);
  await folder.crawl(FOLLOW);
  const found = async () => (await folder.engine.search("tea", { as: ["user:stranger"] })).total;
  expect(await found()).toBe(1);
  for (const path of [join(outside, "a.txt"), outside, folder.at("own")]) {
    chmodSync(path, 0o700);
    expect(await found()).toBe(0);
    chmodSync(path, 0o755);
    expect(await found()).toBe(1);
  }
});

test("the pages of a linked drive stay while it is away", async () => {
  const [folder, outside] = [await folderOf({ "a.txt": "tea" }), scratch(notes(15))];
  relink(outside, folder.at("drive"));
  await folder.crawl(FOLLOW);
  rmSync(outside, { recursive: true });
  expect(await folder.crawl()).toMatchObject({ pages: 16, sources: [{ error: expect.stringContaining("--force") }] });
});

test("a watch follows what links lead to", async () => {
  const folder = await folderOf();
  const [poems, single] = [scratch({ "a.txt": "sonnet" }), join(scratch({ "b.txt": "ode" }), "b.txt")];
  relink(poems, folder.at("poems"));
  relink(single, folder.at("b.txt"));
  const stop = new AbortController();
  const options = { ...FOLLOW, watch: true, signal: stop.signal };
  let isWatching = false;
  const onNotice = (notice) => (isWatching ||= notice.startsWith("Watching"));
  const watching = folder.crawl({ ...options, onNotice }).catch(() => {});
  await until(() => isWatching);
  for (const [path, word] of [
    [join(poems, "new.txt"), "haiku"],
    [single, "limerick"],
  ]) {
    writeFileSync(path, word);
    await until(async () => (await folder.finds(word)).length === 1);
  }
  rmSync(join(poems, "a.txt"));
  await until(async () => (await folder.finds("sonnet")).length === 0);
  expect(await folder.indexed()).toHaveLength(2);
  stop.abort();
  await watching;
});
