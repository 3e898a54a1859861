import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderOf, notes } from "./support/folder.ts";
import { commandIn } from "./support/itsy.ts";
import { startServer } from "./support/server.ts";

const BINARY = Buffer.from("\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0");

describe("a file whose text cannot be had", () => {
  test("is found by its name, and each report says so", async () => {
    const causes = {
      "TaxReturn2013_final.pdf": ["%PDF-1.4 and then nothing", "unreadable", "damaged"],
      "Lease.txt": [BINARY, "unreadable", "binary"],
      "Diary.md": ["tea ".repeat(1000), "too-large", "--max-bytes"],
      "Kitchen.dwg": [BINARY, "unsupported-type", "type of file"],
      "Blank.txt": ["", "empty", "no text"],
    };
    const files = Object.entries(causes).map(([name, [content]]) => [name, content]);
    const folder = await folderOf({ ...Object.fromEntries(files), "note.txt": "tea" });
    for (const _ of ["first", "again"])
      expect(await folder.crawl({ maxBytes: 1000 })).toMatchObject({ pages: 6, nameOnly: 5, failed: 3 });
    for (const [name, [, reason, detail]] of Object.entries(causes)) {
      const why = await folder.engine.why(folder.at(name));
      expect(why).toMatchObject({ state: "indexed", nameOnly: true, reason, detail: expect.stringContaining(detail) });
      expect((await folder.engine.search(name.split(".")[0])).hits[0]).toMatchObject({ title: name, nameOnly: true });
    }
    expect(await folder.engine.why(folder.at("note.txt"))).toMatchObject({ nameOnly: false });
    expect((await folder.engine.search("note")).hits[0]).not.toHaveProperty("nameOnly");
    expect(await folder.engine.status()).toMatchObject({ nameOnly: 5, failed: { unreadable: 2, "too-large": 1 } });
  });

  test("loses its old text, and gets the new one when it is mended", async () => {
    const folder = await folderOf({ "Lease.txt": "oolong" });
    await folder.crawl();
    folder.write("Lease.txt", BINARY);
    expect(await folder.crawl()).toMatchObject({ updated: 1, nameOnly: 1, failed: 1 });
    expect([await folder.finds("oolong"), await folder.finds("lease")]).toEqual([[], ["Lease.txt"]]);
    folder.write("Lease.txt", "sencha");
    expect(await folder.crawl()).toMatchObject({ updated: 1, nameOnly: 0, failed: 0 });
    expect(await folder.finds("sencha")).toEqual(["Lease.txt"]);
  });

  test("keeps its text if only this run's limit is lower", async () => {
    const folder = await folderOf({ "a.txt": "oolong ".repeat(100) });
    await folder.crawl();
    expect(await folder.engine.crawl([], { maxBytes: 100 })).toMatchObject({ failed: 1, nameOnly: 0 });
    expect(await folder.finds("oolong")).toEqual(["a.txt"]);
  });

  test("holds back a refresh if most files have become so", async () => {
    const folder = await folderOf(notes(12));
    await folder.crawl();
    for (const name of Object.keys(notes(12))) folder.write(name, BINARY);
    expect((await folder.crawl()).sources[0].error).toContain("12 of its 12 pages can no longer be read");
    expect(await folder.finds("note")).toHaveLength(12);
    expect(await folder.crawl({ force: true })).toMatchObject({ pages: 12, nameOnly: 12 });
  });

  test.skipIf(process.getuid?.() === 0)("is found by its name while it is forbidden", async () => {
    const folder = await folderOf({ "Lease.txt": "oolong" });
    chmodSync(folder.at("Lease.txt"), 0);
    expect(await folder.crawl()).toMatchObject({ pages: 1, nameOnly: 1, failed: 1 });
    chmodSync(folder.at("Lease.txt"), 0o600);
    await folder.crawl();
    expect(await folder.finds("oolong")).toEqual(["Lease.txt"]);
  });

  test("stays out if it is a secret", async () => {
    const key = `-----BEGIN RSA PRIVATE KEY-----\n${"A".repeat(2000)}`;
    const folder = await folderOf({ "Passwords.xlsx": BINARY, "server.txt": key, "a.txt": "tea" });
    expect(await folder.crawl({ maxBytes: 1000 })).toMatchObject({ pages: 1, skipped: { secret: 2 } });
  });
});

test("a file is found by the parts of its name and of its folders' names", async () => {
  const deep = `${"Очень длинное название папки/".repeat(4)}Отчёт2013год.md`;
  const queries = {
    "TaxReturn2013_final.pdf": '"tax return 2013"',
    "IMG2014holidayRome.dat": "img 2014 holiday",
    "Trip2019alps/HTMLReport.md": 'alps 2019 "html report"',
    [deep]: "отчёт 2013 год",
  };
  const folder = await folderOf(Object.fromEntries(Object.keys(queries).map((name) => [name, "# Own title"])));
  await folder.crawl();
  for (const [name, query] of Object.entries(queries)) expect(await folder.finds(query)).toEqual([name]);
});

test("a name in Latin-1 is shown legibly, is found by its words, and opens", async () => {
  const itsy = commandIn();
  const inFolder = (name) => Buffer.concat([Buffer.from(join(itsy.folder, "Fotos é/")), Buffer.from(name, "latin1")]);
  mkdirSync(inFolder("Büro"), { recursive: true });
  writeFileSync(inFolder("%E9.txt"), "escaped");
  writeFileSync(inFolder("Büro/Größe café.txt"), "latin");
  writeFileSync(inFolder("é.txt"), "byte");
  writeFileSync(inFolder("Küche.dwg"), BINARY);
  await itsy.run("crawl", ".");
  expect((await itsy.json("search", "büro größe café")).hits[0]).toMatchObject({
    title: "Größe café.txt",
    missing: [],
  });
  for (const typed of ["Fotos é/Büro/Größe café.txt", "Fotos é/B\ufffdro/Gr\ufffd\ufffde caf\ufffd.txt"])
    expect((await itsy.json("show", typed)).text).toBe("latin");
  const server = await startServer([], { itsy });
  for (const word of ["latin", "byte", "escaped"]) {
    const [, link] = /class="open" href="\.?\/?([^"]+)"/.exec((await server.ask(`/?q=${word}`)).text);
    expect(await server.ask(`/${link}`)).toMatchObject({ status: 200, text: word });
  }
  expect((await server.ask("/?q=k%C3%BCche")).text).toMatch(/Fotos é\/Küche\.dwg.*Only its name is searchable/s);
});
