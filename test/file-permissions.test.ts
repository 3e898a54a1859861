import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { folderOf, notes } from "./support/folder.ts";

const [USER, GROUP] = ["-un", "-gn"].map((flag) => execFileSync("id", [flag], { encoding: "utf8" }).trim());
const VISITORS = { owner: [`user:${USER}`], member: ["user:ann", `group:${GROUP}`], other: ["user:bo", "group:sales"] };

async function share(files) {
  const folder = await folderOf(files);
  for (const path of [dirname(folder.root), folder.root]) chmodSync(path, 0o755);
  for (const path of Object.keys(files)) chmodSync(folder.at(path), 0o644);
  await folder.crawl();
  const readersOf = async (word) => {
    const names = [];
    for (const [name, as] of Object.entries(VISITORS))
      if ((await folder.engine.search(word, { as, correct: false })).hits.length > 0) names.push(name);
    return names.join(" ");
  };
  return { ...folder, readersOf };
}

test("a file is for those who may read it and enter each folder above it, from the next search on", async () => {
  const { at, root, readersOf } = await share({ "hr/2026/plan.txt": "redundancies" });
  const paths = { file: at("hr/2026/plan.txt"), inner: at("hr/2026"), outer: at("hr"), above: dirname(root) };
  for (const [modes, readers] of [
    [{}, "owner member other"],
    [{ file: 0o640 }, "owner member"],
    [{ file: 0o600 }, "owner"],
    [{ file: 0o604 }, "owner other"],
    [{ outer: 0o750 }, "owner member"],
    [{ outer: 0o744 }, "owner"],
    [{ outer: 0o750, file: 0o604 }, "owner"],
    [{ inner: 0o711 }, "owner member other"],
    [{ above: 0o700 }, "owner"],
  ]) {
    for (const [name, path] of Object.entries(paths)) chmodSync(path, modes[name] ?? (name === "file" ? 0o644 : 0o755));
    expect(await readersOf("redundancies"), JSON.stringify(modes)).toBe(readers);
  }
});

test("a visitor with no groups is not taken to be outside a group that is kept out", async () => {
  const { at, engine, url } = await share({ "plan.txt": "redundancies" });
  chmodSync(at("plan.txt"), 0o604);
  expect((await engine.search("redundancies", { as: ["user:bo"] })).total).toBe(0);
  expect((await engine.search("redundancies", { as: ["user:bo"], filePermissions: false })).total).toBe(1);
  chmodSync(at("plan.txt"), 0o640);
  const readers = [`user:${USER}`, `group:${GROUP}`].map((name) => name.toLowerCase());
  expect((await engine.why(url("plan.txt"), { as: ["user:bo"] })).rules).toMatchObject([
    { kind: "file", readers, note: "its mode is 640", admits: false },
  ]);
});

test("a file that has gone, or has become a link, is shut", async () => {
  const { at, readersOf } = await share({ "a.txt": "apples", "b.txt": "bananas", "c.txt": "cherries" });
  for (const name of ["a.txt", "b.txt"]) rmSync(at(name));
  symlinkSync(at("c.txt"), at("b.txt"));
  expect([await readersOf("apples"), await readersOf("bananas"), await readersOf("cherries")]).toEqual([
    "",
    "",
    "owner member other",
  ]);
});

test("among too many files to look at for each search, a hit and a copy are still checked", async () => {
  const { at, url, engine, readersOf } = await share({ ...notes(400), "a.txt": "apples", "b.txt": "bananas" });
  expect(await readersOf("apples")).toBe("owner member other");
  chmodSync(at("a.txt"), 0o600);
  expect(await engine.search("apples", { as: VISITORS.other })).toMatchObject({ total: 0, hits: [] });
  chmodSync(at("b.txt"), 0o600);
  await expect(engine.show(url("b.txt"), { as: VISITORS.other })).rejects.toThrow("is not in the index");
});
