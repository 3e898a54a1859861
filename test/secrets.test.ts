import { generateKeyPairSync } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import Database from "#sqlite";
import { docx, openDocument, paragraph } from "./support/documents.ts";
import { folderOf } from "./support/folder.ts";
import { commandIn, scratch, until } from "./support/itsy.ts";
import { pdf } from "./support/pdf.ts";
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

test("a packed document that is little but a key keeps only its name, and one that explains the key is indexed", async () => {
  const pem = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
  const key = ["For the quokka shop", ...pem.trim().split("\n")];
  const advice = "Keep the key of a wombat server where only its owner can read it, and make a new one every year.";
  const inWord = (lines) => docx(lines.map((line) => paragraph(line)).join(""));
  const secrets = {
    "a.docx": inWord(key),
    "b.pdf": pdf([key]),
    "c.odt": openDocument("text", key.map((line) => `<text:p>${line}</text:p>`).join("")),
    "d.docx": inWord([`quokka ghp_${"aB3".repeat(12)}`]),
  };
  const folder = await folderOf({ ...secrets, "manual.docx": inWord([advice, advice, ...key.slice(1)]) });
  await folder.crawl();
  expect([await folder.finds("quokka"), await folder.finds("wombat")]).toEqual([[], ["manual.docx"]]);
  for (const name of Object.keys(secrets)) {
    expect(await folder.engine.why(folder.at(name))).toMatchObject({ reason: "secret", nameOnly: true });
    expect(await folder.engine.reader.file(folder.url(name))).toBe(null);
  }
  await folder.crawl({ secrets: true });
  expect(await folder.finds("quokka")).toEqual(Object.keys(secrets));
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
