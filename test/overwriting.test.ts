// Which files an export may replace.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import Database from "#sqlite";
import { commandIn } from "./support/itsy.ts";
import { note, startSite } from "./support/site.ts";

const refused = { status: 2, stderr: expect.stringContaining("--force") };

async function crawled() {
  const site = await startSite({ "/": note("home", "/a"), "/a": note("sencha") });
  const itsy = commandIn();
  await itsy.run("crawl", site.url());
  const at = (...path) => join(itsy.folder, ...path);
  return { site, itsy, at, host: at("copy", `127.0.0.1_${site.port}`) };
}

test.each([
  ["sqlite", "out.db", "warc"],
  ["warc", "out.warc", "sqlite"],
  ["warc", "out.warc.gz", "sqlite"],
])("export %s %s replaces its own kind, and others only with --force", async (kind, name, otherKind) => {
  const { itsy, at } = await crawled();
  writeFileSync(at(name), "");
  for (const _ of [1, 2]) expect((await itsy.run("export", kind, name)).status).toBe(0);

  writeFileSync(at("thesis.docx"), "three years");
  writeFileSync(
    at("wget.warc"),
    "WARC/1.0\r\nWARC-Type: warcinfo\r\nContent-Length: 16\r\n\r\nsoftware: Wget\r\n\r\n\r\n",
  );
  new Database(at("shop.db")).exec("CREATE TABLE Url (Id)").close();
  await itsy.run("export", otherKind, "other");
  for (const foreign of ["thesis.docx", "wget.warc", "shop.db", "other"]) {
    const before = readFileSync(at(foreign));
    expect(await itsy.run("export", kind, foreign)).toMatchObject(refused);
    expect(readFileSync(at(foreign)).equals(before)).toBe(true);
  }
  expect((await itsy.run("export", kind, "thesis.docx", "--force")).status).toBe(0);
  expect(readFileSync(at("thesis.docx"), "latin1")).toMatch(/^(?:WARC|SQLite)/);
  expect((await itsy.run("export", kind, "itsy.db", "--force")).status).toBe(2);
});

test("exported tables to which someone has added their own are left alone", async () => {
  const { itsy, at } = await crawled();
  await itsy.run("export", "sqlite", "tables.db");
  new Database(at("tables.db")).exec("CREATE TABLE SqliteNotes (Text)").close();
  expect(await itsy.run("export", "sqlite", "tables.db")).toMatchObject(refused);
});

describe("a mirror", () => {
  test("writes nothing over a file that no mirror wrote, unless forced", async () => {
    const { site, itsy, host } = await crawled();
    mkdirSync(host, { recursive: true });
    writeFileSync(join(host, "a.html"), "my draft");
    expect(await itsy.run("export", "mirror", "copy")).toMatchObject(refused);
    expect(await itsy.run("crawl", site.url(), "--mirror", "copy")).toMatchObject(refused);
    expect([readdirSync(host), readFileSync(join(host, "a.html"), "utf8")]).toEqual([["a.html"], "my draft"]);
    await itsy.run("export", "mirror", "copy", "--force");
    expect(readFileSync(join(host, "a.html"), "utf8")).toContain("sencha");
  });

  test("replaces its own files, and none that was put among them", async () => {
    const { site, itsy, host } = await crawled();
    await itsy.run("export", "mirror", "copy");
    Object.assign(site.routes, { "/": note("start", "/a", "/b"), "/a": note("matcha") });
    await itsy.run("crawl", "--mirror", "copy");
    expect(readFileSync(join(host, "a.html"), "utf8")).toContain("matcha");
    writeFileSync(join(host, "b.html"), "my draft");
    site.routes["/b"] = note("assam");
    expect(await itsy.run("crawl", "--mirror", "copy")).toMatchObject(refused);
  });

  test("is known by its pages if it has no list of its files", async () => {
    const { site, itsy, host } = await crawled();
    await itsy.run("export", "mirror", "copy");
    rmSync(join(host, ".itsy-mirror"));
    site.routes["/a"] = note("matcha");
    await itsy.run("crawl", "--mirror", "copy");
    expect(readFileSync(join(host, "a.html"), "utf8")).toContain("matcha");
  });
});
