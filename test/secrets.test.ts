import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import Database from "#sqlite";
import { folderOf } from "./support/folder.ts";
import { commandIn, scratch, until } from "./support/itsy.ts";
import { startServer } from "./support/server.ts";

const KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nquokka\n-----END OPENSSH PRIVATE KEY-----\n";
const MANUAL = { "keys.md": "# Keys\nHow we rotate a password or a private key." };
const SECRETS = { id_rsa: KEY, deploy: KEY, "note.txt": KEY, "credentials.json": '{"a": "quokka"}' };

const served = async ({ ask }, folder, name) =>
  (await ask(`/file${pathToFileURL(join(folder, name)).pathname}`)).status;

test("keys and credentials are skipped with their reason, until --secrets takes them", async () => {
  const folder = await folderOf({ ...SECRETS, ...MANUAL });
  for (const _ of [1, 2]) expect(await folder.crawl()).toMatchObject({ pages: 1, removed: 0, skipped: { secret: 4 } });
  expect(await folder.engine.why(folder.at("deploy"))).toMatchObject({
    state: "skipped",
    reason: "secret",
    detail: expect.stringContaining("--secrets"),
  });
  await folder.crawl({ secrets: true });
  await folder.crawl();
  expect(await folder.finds("quokka")).toEqual(["credentials.json", "note.txt"]);
  expect(await folder.engine.reader.file(folder.url("id_rsa"))).not.toBe(null);
  expect(await folder.crawl({ secrets: false })).toMatchObject({ pages: 1, removed: 4 });

  folder.write("note.txt", "a plain note");
  await folder.crawl();
  expect(await folder.indexed()).toEqual(["keys.md", "note.txt"]);
});

test("those that an earlier release stored are not served or archived, and the next crawl drops them all", async () => {
  const many = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`k${i}.txt`, KEY]));
  const folder = scratch({ ...SECRETS, ...many, ...MANUAL });
  await until(() => Date.now() - statSync(join(folder, "keys.md")).ctimeMs > 50);
  const itsy = commandIn();
  await itsy.run("crawl", folder, "--secrets");
  // What is stored is now as release 0.1.0 stored it with no flag.
  new Database(itsy.db).exec("UPDATE sources SET options = json_remove(options, '$.flags.secrets')").close();

  const server = await startServer([], { itsy });
  for (const name of Object.keys(SECRETS)) expect(await served(server, folder, name)).toBe(404);
  expect(await served(server, folder, "keys.md")).toBe(200);
  await itsy.run("export", "warc", "all.warc");
  expect(readFileSync(join(itsy.folder, "all.warc"), "latin1")).not.toContain("quokka");

  expect(await itsy.json("crawl")).toMatchObject({ pages: 1, removed: 24, sources: [{ error: null }] });
  expect((await server.search("quokka")).total).toBe(0);
  expect((await itsy.run("check")).status).toBe(0);
});

test("a file that becomes a secret is no longer served, and a watch drops it", async () => {
  const folder = scratch({ "note.txt": "oolong", ...MANUAL });
  const itsy = commandIn();
  await itsy.run("crawl", folder);
  const server = await startServer([], { itsy });
  expect(await served(server, folder, "note.txt")).toBe(200);
  writeFileSync(join(folder, "note.txt"), KEY);
  expect(await served(server, folder, "note.txt")).toBe(404);

  itsy.start(["crawl", "--watch"]);
  await until(async () => (await server.search("oolong")).total === 0);
  writeFileSync(join(folder, "keys.md"), KEY);
  await until(async () => (await server.search("rotate")).total === 0);
  expect((await server.search("quokka")).total).toBe(0);
});
