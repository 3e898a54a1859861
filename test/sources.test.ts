import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { open } from "../src/index.ts";
import { collect, found, newCommand, newEngine, pathsIn, scratch, withRecords } from "./support/itsy.ts";
import { linksTo, note, page, startSite, typed } from "./support/site.ts";

const namesIn = async (engine) => (await engine.status()).sources.map(({ name }) => name);

describe("a source's name", () => {
  test("and address pass to the next build of a site", async () => {
    const options = { name: "docs", baseUrl: "https://example.com/" };
    const engine = await newEngine();
    await engine.crawl([scratch({ "a.html": note("old"), "b.html": note("deleted") })], options);
    const next = scratch({ "a.html": note("new") });
    expect(await engine.crawl([next], options)).toMatchObject({ updated: 1, removed: 1 });
    expect([await found(engine, "new OR deleted"), (await engine.status()).sources]).toMatchObject([
      ["/a.html"],
      [{ name: "docs", seed: next }],
    ]);
  });

  test("is refused to another source, unless both are given it together", async () => {
    const [a, b, c] = ["a", "b", "c"].map((text) => scratch({ "a.txt": text }));
    const engine = await newEngine();
    await engine.crawl([a, b], { name: "notes" });
    await expect(engine.crawl([c], { name: "Notes" })).rejects.toThrow("already called");
    expect((await engine.crawl([a], { name: "notes" })).pages).toBe(2);
  });

  test("is numbered if two folders would have it", async () => {
    const folders = [scratch(), scratch()].map((parent) => join(parent, "docs"));
    for (const folder of folders) {
      mkdirSync(folder);
      writeFileSync(join(folder, "a.txt"), "tea");
    }
    const engine = await newEngine();
    for (const folder of [...folders, folders[0]]) await engine.crawl([folder]);
    expect(await namesIn(engine)).toEqual(["docs", "docs-2"]);
  });
});

describe("a token in a seed's query", () => {
  test("is sent for a feed, and is not in the source's name", async () => {
    const site = await startSite({ "/a": note("hello a"), "/b": note("hello b") });
    for (const name of ["a", "b"]) {
      const feed = `<rss><channel><item><link>${site.url(`/${name}`)}</link></item></channel></rss>`;
      site.routes[`/feed?token=quokka${name}`] = typed("application/rss+xml", feed);
    }
    const engine = await newEngine();
    await engine.crawl([site.url("/feed?token=quokkaa"), site.url("/feed?token=quokkab")]);
    const result = await engine.search("hello", { facets: true });
    expect([result.total, JSON.stringify(result).includes("quokka")]).toEqual([2, false]);
  });

  test("is in the URL of no hit, though the site repeats it in its links", async () => {
    const site = await startSite({
      "/?api_key=quokka": page("Home", `hello ${linksTo("/a?v=1&api_key=quokka", "/?api_key=quokka")}`),
      "/a?v=1&api_key=quokka": note("hello again"),
    });
    const engine = await newEngine();
    await engine.crawl([site.url("/?api_key=quokka")]);
    expect(await engine.crawl()).toMatchObject({ pages: 2, unchanged: 2, failed: 0 });
    const seen = [
      await engine.search("hello"),
      await collect(engine.urls({ all: true })),
      await collect(engine.links()),
    ];
    expect(JSON.stringify(seen)).not.toContain("quokka");
  });
});

describe("a source in itsy.toml", () => {
  async function configured() {
    const [open, closed] = [scratch({ "a.txt": "menu" }), scratch({ "b.txt": "salary" })];
    const config = join(scratch(), "itsy.toml");
    const list = (...seeds) => writeFileSync(config, seeds.map((seed) => `[[source]]\nseed = '${seed}'\n`).join(""));
    list(open, closed);
    const engine = await newEngine({ config });
    await engine.crawl();
    const crawl = async (...sources) => {
      const notices = [];
      const { pages } = await engine.crawl(sources, { onNotice: (notice) => notices.push(notice) });
      return [pages, notices.join()];
    };
    return { open, closed, list, engine, crawl };
  }

  test("is hidden when it leaves the file, and comes back with its pages", async () => {
    const { open, closed, list, engine, crawl } = await configured();
    list(open);
    expect(await crawl()).toEqual([1, expect.stringContaining("no longer in the configuration")]);
    expect([await found(engine, "salary"), (await engine.why(join(closed, "b.txt"))).reason]).toEqual([[], "unlisted"]);
    expect((await engine.status()).sources.map(({ state }) => state)).toEqual(["finished", "unlisted"]);
    list(open, closed);
    expect(await engine.crawl()).toMatchObject({ pages: 2, added: 0 });
    expect([(await engine.search("salary")).total, (await engine.check()).problems]).toEqual([1, []]);
  });

  test("that has left it can be named again, or removed", async () => {
    const { open, closed, list, engine, crawl } = await configured();
    list();
    expect([await crawl(closed), await crawl()]).toEqual([
      [1, ""],
      [1, expect.stringContaining("no longer")],
    ]);
    expect(await engine.remove(open)).toMatchObject({ removed: 1 });
  });

  test("stays removed until it is named, or listed anew", async () => {
    const { open, closed, list, engine, crawl } = await configured();
    await engine.remove(closed);
    expect([await crawl(), await crawl(closed)]).toEqual([
      [1, expect.stringContaining("was removed")],
      [2, ""],
    ]);
    await engine.remove(closed);
    list(open);
    await crawl();
    list(open, closed);
    expect(await crawl()).toEqual([2, ""]);
  });

  test("is hidden by the next search, and not by another file", async () => {
    const itsy = await newCommand();
    const list = (name, ...seeds) =>
      writeFileSync(join(itsy.folder, name), seeds.map((seed) => `[[source]]\nseed = '${seed}'\n`).join(""));
    const [a, b, c] = [1, 2, 3].map(() => scratch({ "a.txt": "tea" }));
    list("itsy.toml", a, b);
    list("other.toml", c);
    await itsy.run("crawl");
    expect((await itsy.json("crawl", "--config", "other.toml")).pages).toBe(3);
    list("itsy.toml", a);
    const { stdout, stderr } = await itsy.run("search", "tea", "--json");
    expect([JSON.parse(stdout).total, stderr]).toEqual([2, expect.stringContaining("hidden")]);
  });
});

test("a source whose password is not given again shows as failed, and keeps its pages", async () => {
  const site = await startSite({ "/": ({ headers }) => (headers.authorization ? note("private") : { status: 401 }) });
  const engine = await newEngine();
  const seed = site.url().replace("//", "//ann:pw@");
  await engine.crawl([seed]);
  await engine.crawl();
  expect((await engine.status()).sources).toMatchObject([
    { state: "failed", pages: 1, error: expect.stringContaining("password") },
  ]);
  await engine.crawl([seed]);
  expect((await engine.status()).sources).toMatchObject([{ state: "finished", error: null }]);
});

describe("the library", () => {
  test("reads a record's HTML, and refuses text that it would not search", async () => {
    const engine = await newEngine();
    await engine.put([{ url: "shop:1", html: "<h1>Sencha</h1><script>hidden()</script><p>A <b>green</b> tea</p>" }]);
    expect(await engine.show("shop:1")).toMatchObject({ title: "Sencha", text: expect.stringMatching(/A green tea$/) });
    await expect(engine.put([{ url: "shop:2", title: "Assam", body: "A black tea" }])).rejects.toThrow('"body"');
    expect(await pathsIn(engine)).toEqual(["shop:1"]);
  });

  test("makes no file of :memory:", async () => {
    await expect(open(":memory:")).rejects.toMatchObject({ code: "usage" });
    expect(existsSync(":memory:")).toBe(false);
  });

  test("says why a filter can match nothing", async () => {
    const engine = await withRecords({ "/a": { text: "tea", meta: { price: "25", size: ">5" } } });
    await expect(engine.search("tea source:recrods")).rejects.toThrow('did you mean "records"');
    await expect(engine.search("tea source:blog")).rejects.toThrow(/no source "blog"$/);
    await expect(engine.search("tea", { filter: "meta.price:>20" })).rejects.toThrow("cannot compare");
    expect([await found(engine, "meta.size:>5"), await found(engine, "milk source:records")]).toEqual([["/a"], []]);
  });
});
