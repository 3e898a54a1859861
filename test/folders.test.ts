import { execFileSync } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { folderOf, notes } from "./support/folder.ts";
import { collect, commandIn, scratch } from "./support/itsy.ts";
import { note, page, startSite } from "./support/site.ts";

describe("what is taken", () => {
  test("the nearest ignore file decides, however it was saved", async () => {
    const folder = await folderOf({
      ".gitignore": "\ufeff*.log\r\n\r\nbuild/\r\n/top.txt\r\n!.env\r\n",
      ".itsyignore": Buffer.from("\ufeff!keep.log\r\n!.notes/\r\nÉté/\r\n", "utf16le"),
      "sub/.gitignore": "!build/\n*.md\n",
      ...Object.fromEntries(
        "a.log keep.log top.txt a.md build/a.txt .env .notes/a.txt Été/a.txt node_modules/a/a.js a.txt~ sub/top.txt sub/a.md sub/build/a.txt sub/build/a.log"
          .split(" ")
          .map((path) => [path, "tea"]),
      ),
    });
    await folder.crawl();
    expect(await folder.indexed()).toEqual([".notes/a.txt", "a.md", "keep.log", "sub/build/a.txt", "sub/top.txt"]);
    expect(await folder.engine.why(folder.at("build/a.txt"))).toMatchObject({
      state: "skipped",
      reason: "ignored",
      detail: expect.stringContaining(".gitignore"),
    });
    await folder.crawl({ noIgnore: true });
    expect(await folder.indexed()).toHaveLength(10);
  });

  test("letting in every folder lets in no hidden one", async () => {
    const files = ["a/b.md", "a/b.txt", ".git/c.md", "node_modules/d.md", ".e.md"].map((path) => [path, "tea"]);
    const folder = await folderOf({ ".itsyignore": "*\n!*/\n!*.md", ...Object.fromEntries(files) });
    await folder.crawl();
    expect(await folder.indexed()).toEqual(["a/b.md"]);
  });

  test("links, pipes and its own database are passed over", async () => {
    const itsy = commandIn(scratch({ "a.txt": "tea", "itsy.searches.db": "", "itsy.searches.db-wal": "" }));
    symlinkSync(itsy.folder, join(itsy.folder, "loop"));
    symlinkSync(join(scratch({ "secret.txt": "tea" }), "secret.txt"), join(itsy.folder, "out.txt"));
    execFileSync("mkfifo", [join(itsy.folder, "pipe.txt")]);
    expect(await itsy.json("crawl", ".")).toMatchObject({ pages: 1, skipped: { symlink: 2, "unsupported-type": 1 } });
    expect(await itsy.json("why", "loop/a.txt")).toMatchObject({ reason: "symlink" });
  });

  test("every name leads back to its file", async () => {
    const names = ["a #1?.txt", "100%.txt", "%41.txt", "two\nlines.txt", "back\\slash ", "x/[é]~a.txt", "-rf"];
    const folder = await folderOf(Object.fromEntries(names.map((name) => [name, name])));
    const latin1 = Buffer.concat([Buffer.from(`${folder.root}/caf`), Buffer.from([0xe9]), Buffer.from(".txt")]);
    writeFileSync(latin1, "latin");
    expect(await folder.crawl()).toMatchObject({ pages: names.length + 1, failed: 0 });
    const read = async (url) => readFileSync((await folder.engine.reader.file(url)).path, "utf8");
    for (const name of names) expect(await read(folder.url(name))).toBe(name);
    expect(await read((await folder.engine.search("latin")).hits[0].url)).toBe("latin");
  });

  test("a file of another type is found by its name, whatever its size", async () => {
    const folder = await folderOf({ "Trips/Lisbon tram.JPG": Buffer.alloc(5000), "long.txt": "tea ".repeat(1000) });
    expect(await folder.crawl({ maxBytes: 1000 })).toMatchObject({ pages: 2, failed: 1 });
    expect(await folder.finds("lisbon filetype:jpg")).toEqual(["Trips/Lisbon tram.JPG"]);
    expect(await folder.engine.why(folder.at("long.txt"))).toMatchObject({ nameOnly: true, reason: "too-large" });
    expect((await folder.engine.status()).failures).toMatchObject([{ url: folder.url("long.txt") }]);
    expect(await folder.crawl({ maxBytes: 10_000 })).toMatchObject({ updated: 1, failed: 0 });
  });

  test("globs and limits narrow a folder at once, and widen it again", async () => {
    const folder = await folderOf({ "a.md": "a", "b.txt": "b", "sub/c.md": "c", ...notes(20, "drafts/old/") });
    await folder.crawl();
    const withOnly = async (options) => {
      expect((await folder.crawl({ reset: true, ...options })).sources[0].error).toBe(null);
      return folder.indexed();
    };
    expect(await withOnly({ exclude: ["/drafts/**"] })).toEqual(["a.md", "b.txt", "sub/c.md"]);
    expect(await withOnly({ include: ["*.md"] })).toEqual(["a.md", "sub/c.md"]);
    expect(await withOnly({ maxDepth: 1 })).toEqual(["a.md", "b.txt"]);
    expect(await withOnly({ maxPages: 4 })).toEqual(["a.md", "b.txt", "drafts/old/n0.txt", "sub/c.md"]);
    expect(await withOnly({})).toHaveLength(23);
  });

  test("one file is a source too", async () => {
    const folder = await folderOf({ "a.md": "# Tea", "b.md": "# Tea" });
    await folder.engine.crawl([folder.at("a.md")]);
    expect([await folder.indexed(), (await folder.engine.show(folder.at("a.md"))).title]).toEqual([["a.md"], "Tea"]);
    expect(await folder.engine.remove(folder.at("a.md"))).toEqual({ name: "a.md", removed: 1 });
  });
});

describe("a refresh", () => {
  test("reads only what changed, even if it kept its size and time", async () => {
    const folder = await folderOf({ "same.txt": "a", "edited.txt": "black", "touched.txt": "c", "gone.txt": "d" });
    utimesSync(folder.at("edited.txt"), 1000, 1000);
    await sleep(50);
    await folder.crawl();
    const { fetchedAt } = await folder.engine.show(folder.at("same.txt"));
    folder.write("edited.txt", "green");
    utimesSync(folder.at("edited.txt"), 1000, 1000);
    utimesSync(folder.at("touched.txt"), 86_400, 86_400);
    rmSync(folder.at("gone.txt"));
    expect(await folder.crawl()).toMatchObject({ added: 0, updated: 1, unchanged: 2, removed: 1 });
    expect((await folder.engine.show(folder.at("same.txt"))).fetchedAt).toBe(fetchedAt);
    expect([await folder.finds("green"), await folder.finds("after:1970-01-02 before:1971")]).toEqual([
      ["edited.txt"],
      ["touched.txt"],
    ]);
  });

  test("removes nothing while the folder is missing, or is a bare mount point", async () => {
    const folder = await folderOf({ "a.txt": "tea" });
    await folder.crawl();
    rmSync(folder.root, { recursive: true });
    expect(await folder.crawl()).toMatchObject({ pages: 1, sources: [{ error: expect.stringContaining("no such") }] });
    folder.write(".DS_Store", "");
    expect(await folder.crawl()).toMatchObject({ pages: 1, sources: [{ error: expect.stringContaining("empty") }] });
    expect(await folder.crawl({ force: true })).toMatchObject({ pages: 0, removed: 1 });
  });

  test("is taken back if much has gone, but not if it has moved or is ignored", async () => {
    const folder = await folderOf({ "a.txt": "black", ...notes(20, "old/") });
    await folder.crawl();
    renameSync(folder.at("old"), folder.at("new"));
    expect(await folder.crawl()).toMatchObject({ added: 20, removed: 20, sources: [{ error: null }] });
    folder.write(".itsyignore", "new/");
    expect(await folder.crawl()).toMatchObject({ pages: 1, removed: 20 });
    rmSync(folder.at(".itsyignore"));
    await folder.crawl();
    rmSync(folder.at("new"), { recursive: true });
    folder.write("a.txt", "green");
    await sleep(50);
    expect(await folder.crawl()).toMatchObject({ pages: 21, sources: [{ error: expect.stringContaining("--force") }] });
    expect(await folder.crawl({ force: true })).toMatchObject({ pages: 1, updated: 1 });
    expect(await folder.finds("green")).toEqual(["a.txt"]);
  });

  test.skipIf(process.getuid?.() === 0)("keeps what it may no longer read", async () => {
    const folder = await folderOf({ "a.txt": "tea", "locked/b.txt": "tea too", "c.txt": "c" });
    await folder.crawl();
    for (const path of ["a.txt", "locked"]) chmodSync(folder.at(path), 0);
    const summary = await folder.crawl().finally(() => chmodSync(folder.at("locked"), 0o700));
    expect(summary).toMatchObject({ pages: 3, failed: 2, sources: [{ error: null }] });
    expect((await folder.engine.why(folder.at("a.txt"))).detail).toContain("permission denied");
  });

  test("keeps out a folder whose ignore file cannot be read", async () => {
    const folder = await folderOf({ "a.txt": "tea", "sub/secret.txt": "tea" });
    mkdirSync(folder.at("sub/.gitignore"));
    expect([(await folder.crawl()).failed, await folder.indexed()]).toEqual([1, ["a.txt"]]);
  });
});

describe("links", () => {
  test("lead to files as a server would lead them, and their text counts", async () => {
    const folder = await folderOf({
      "README.md": "[steeping](<the guide/>), [prices](/shop/prices.html#top) and [about](about)",
      "the guide/README.md": "# Water",
      "shop/prices.html": page("List", "<p>Cheap.</p>", '<meta name="robots" content="noindex">'),
      "about.md": "# Us",
    });
    await folder.crawl();
    expect(await folder.links()).toEqual([
      "README.md > about.md",
      "README.md > shop/prices.html",
      "README.md > the guide/README.md",
    ]);
    expect(await folder.finds("steeping")).toContain("the guide/README.md");
  });

  test("a built site goes by its public address", async () => {
    const folder = await folderOf({
      "index.html": note("home", "guide/index.html", "/docs/caf%C3%A9", "https://example.com/docs/guide"),
      "guide/index.html": note("guide"),
      "café.html": note("menu"),
      "draft.html": page("Draft", "", '<meta name="robots" content="noindex">'),
      "site.css": "body {}",
      "itsy/data/821075377a.bin": "\0",
    });
    await folder.crawl();
    await folder.crawl({ baseUrl: "https://example.com/docs" });
    const pages = ["", "caf%C3%A9.html", "guide/"].map((path) => `https://example.com/docs/${path}`);
    expect(await collect(folder.engine.urls())).toEqual(pages);
    for (const path of ["guide/index.html", "café.html"])
      expect((await folder.engine.why(folder.at(path))).linkedFrom).toEqual([pages[0]]);
  });
});

test("only a searchable file that a folder holds has a path", async () => {
  const folder = await folderOf({ "a.md": "a", "b.txt": "b", "sub/c.txt": "c", "private/d.txt": "d", ".env": "KEY" });
  const outside = scratch({ "b.txt": "secret", "c.txt": "secret" });
  await folder.crawl();
  await folder.engine.put([{ url: folder.url(".env"), text: "a record" }]);
  expect(await folder.engine.block([folder.at("private")])).toBe(1);
  for (const [path, target] of [
    ["b.txt", join(outside, "b.txt")],
    ["sub", outside],
  ]) {
    rmSync(folder.at(path), { recursive: true });
    symlinkSync(target, folder.at(path));
  }
  expect((await folder.engine.reader.file(folder.url("a.md"))).mediaType).toBe("text/markdown");
  for (const path of ["b.txt", "sub/c.txt", "private/d.txt", ".env", "none.txt"])
    expect(await folder.engine.reader.file(folder.url(path))).toBe(null);
});

describe("the command", () => {
  test("takes paths, and tells --no-ignore from --ignore", async () => {
    const html = page("A", '<p>tea</p><p class="ad">casino</p>');
    const itsy = commandIn(scratch({ "a b.html": html, ".gitignore": "*.html" }));
    await itsy.run("crawl", ".", "--ignore", ".ad", "--no-ignore");
    expect((await itsy.json("show", "a b.html")).text).toBe("tea");
    expect((await itsy.run("show", "./a b.html", "--raw")).stdout).toBe(html);
    expect((await itsy.run("status")).stdout).toContain("--ignore .ad --no-ignore");
  });

  test("takes the path of a file that has gone since the crawl, or never was", async () => {
    const folder = await folderOf({ "a.txt": "a", "docs/b.txt": "b", "old/c.txt": "c", "docs/d.txt": "d" });
    const itsy = commandIn(folder.at("."));
    await itsy.run("crawl", ".");
    for (const path of ["a.txt", "docs/b.txt", "old"]) rmSync(folder.at(path), { recursive: true });
    await itsy.run("block", "a.txt", "docs/b.txt", "old/c.txt");
    expect((await itsy.run("export", "urls")).stdout).toBe(`${folder.url("docs/d.txt")}\n`);
    expect((await itsy.json("why", "docs/none.txt")).url).toMatch(/^file:/);
    expect((await itsy.json("why", "example.com/none")).url).toBe("https://example.com/none");
  });

  test("reads folders from itsy.toml, and a missing one fails alone", async () => {
    const toml = '[[source]]\nseed = "."\nbase-url = "https://example.com/"\nno-ignore = true\ninclude = ["*.md"]\n';
    const itsy = commandIn(scratch({ "a.md": "tea", "itsy.toml": `${toml}[[source]]\nseed = "unplugged"` }));
    expect((await itsy.run("crawl")).status).toBe(3);
    expect((await itsy.run("export", "urls")).stdout).toBe("https://example.com/a.md\n");
  });

  test("asks which is meant when a folder is named like a domain", async () => {
    const itsy = commandIn();
    mkdirSync(join(itsy.folder, "example.com"));
    expect(await itsy.run("crawl", "example.com")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("./example.com"),
    });
  });

  test("lets a bad OPML outline fail alone, and takes none for a folder", async () => {
    const site = await startSite({ "/": note("a") });
    const outlines = ["http://", ".", site.url()].map((url) => `<outline xmlUrl="${url}"/>`).join("");
    const itsy = commandIn(scratch({ "a.opml": `<opml><body>${outlines}</body></opml>` }));
    const { status, stderr } = await itsy.run("crawl", "--seeds", "a.opml");
    expect([status, stderr]).toEqual([3, expect.stringMatching(/outline 1 of.*\n.*outline 2 of/)]);
    expect((await itsy.run("export", "urls")).stdout).toBe(`${site.url()}\n`);
  });
});
