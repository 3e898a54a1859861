// Each fixture is a database as an earlier release wrote it, of this site and one record:
//   /         "Teas", which links to /sencha as "steamed leaves" and to /assam
//   /sencha   "Sencha": "A green tea from Japan."
//   /assam    "Assam": "A black tea from India."
//   shop:1    "Teapot": "A pot for green tea."

import { describe, expect, test } from "vitest";
import Database from "#sqlite";
import { fixture } from "./support/fixtures.ts";
import { collect, commandIn, found, newEngine, pathsIn, scratch } from "./support/itsy.ts";
import { note, startSite } from "./support/site.ts";

describe("a file with an older index", () => {
  const copy = () => commandIn(scratch({ "itsy.db": fixture("format-1-index-1.db") }));

  async function expectWhole(engine) {
    expect(await found(engine, '"green tea"')).toEqual(["/sencha", "shop:1"]);
    expect(await found(engine, "steamed")).toEqual(["/", "/sencha"]);
    expect(await engine.check()).toEqual({ ok: true, problems: [] });
  }

  test("is searched whole, and says once that its index is being built", async () => {
    const itsy = copy();
    expect(await itsy.run("search", "india")).toMatchObject({
      stdout: expect.stringContaining("/assam"),
      stderr: expect.stringContaining("4 pages"),
    });
    expect((await itsy.run("search", "india")).stderr).toBe("");
    await expectWhole(await newEngine({}, itsy.db));
  });

  test("keeps its anchor text if a write comes first", async () => {
    const engine = await newEngine({}, copy().db);
    await engine.put([{ url: "shop:2", title: "Cup", text: "A cup." }]);
    await expectWhole(engine);
    expect(await found(engine, "cup")).toEqual(["shop:2"]);
  });

  test("is searched whole after a rebuild that failed half way", async () => {
    const itsy = copy();
    const change = (sql) => new Database(itsy.db).exec(sql).close();
    change("UPDATE pages SET rank = 0");
    change("CREATE TRIGGER fault BEFORE UPDATE OF rank ON pages BEGIN SELECT RAISE(ABORT, 'no room'); END");
    expect((await itsy.run("search", "tea")).status).toBe(1);
    change("DROP TRIGGER fault");
    await expectWhole(await newEngine({}, itsy.db));
  });
});

// This one also has a redirect, a broken link, the blocked page /private/prices, the folder /tmp/teas with two files,
// and a log of three searches that is kept for a hundred years.
describe("a file of release 0.1.0", () => {
  const SITE = "http://127.0.0.1:48123";
  const FILES = ["file:///tmp/teas/brewing.md", "file:///tmp/teas/kettle.txt"];
  const copy = () =>
    commandIn(
      scratch({
        "itsy.db": fixture("format-1-index-2.db"),
        "itsy.searches.db": fixture("format-1-index-2.searches.db"),
      }),
    );

  test("has its pages, files, records and links", async () => {
    const itsy = copy();
    const engine = await newEngine({}, itsy.db);
    expect(await pathsIn(engine)).toEqual(["/", "/assam", "/sencha", ...FILES, "shop:1"]);
    expect(await found(engine, '"green tea"')).toEqual(["/sencha", "shop:1"]);
    expect(await found(engine, "steamed")).toEqual(["/", "/sencha"]);
    expect(await found(engine, "oolong source:notes")).toEqual([FILES[0]]);
    expect(await engine.show("shop:1")).toMatchObject({ title: "Teapot", meta: { colour: "red" } });
    expect((await itsy.run("show", `${SITE}/assam`, "--raw")).stdout).toContain("<p>A black tea from India.</p>");
    expect(await engine.why(`${SITE}/old`)).toMatchObject({ reason: "redirect" });
    expect(await collect(engine.brokenLinks())).toMatchObject([
      { from: `${SITE}/`, to: `${SITE}/gone`, status: "404" },
    ]);
    expect(await engine.check()).toEqual({ ok: true, problems: [] });
  });

  test("has its sources, with the flags that they remember", async () => {
    const { sources } = await copy().json("status");
    expect(sources[0]).toMatchObject({ lastSuccessAt: sources[0].crawledAt, failure: null });
    expect(sources).toMatchObject([
      { name: "site", seed: `${SITE}/`, state: "finished", pages: 3, given: { exclude: ["/drafts/**"] } },
      { name: "notes", seed: "/tmp/teas", state: "finished", pages: 2 },
      { name: "records", pages: 1 },
    ]);
  });

  test("no longer shows the token that was in a source's name", async () => {
    const itsy = copy();
    const name = "example.com/feed?token=s3cret";
    new Database(itsy.db)
      .exec(`UPDATE sources SET name = '${name}', options = json_set(options, '$.defaultName', '${name}') WHERE id = 1`)
      .close();
    expect((await itsy.json("search", "india")).hits).toMatchObject([{ sources: ["example.com/feed"] }]);
  });

  test("has its blocks, and the pages that they hide", async () => {
    const engine = await newEngine({}, copy().db);
    expect((await engine.status()).blocked).toEqual(["/private/**"]);
    expect(await found(engine, "wholesale")).toEqual([]);
    await engine.unblock(["/private/**"]);
    expect(await found(engine, "wholesale")).toEqual(["/private/prices"]);
  });

  test("has its pages read again by the first refresh, though they have not changed", async () => {
    const itsy = copy();
    const site = await startSite({
      "/": (request) => (request.headers["if-none-match"] ? { status: 304 } : note("new")),
    });
    const db = new Database(itsy.db);
    db.prepare("UPDATE urls SET url = replace(url, @old, @new)").run({ old: SITE, new: site.url("") });
    db.prepare("UPDATE sources SET seed = @new, root = @new WHERE id = 1").run({ new: site.url() });
    db.exec(`UPDATE versions SET headers = json_set(headers, '$.etag', '"1"')`).close();
    await itsy.run("crawl", site.url(), "--force");
    expect((await itsy.json("search", "new")).total).toBe(1);
  });

  test("has its log of searches", async () => {
    expect(await copy().json("report")).toMatchObject({
      searches: 3,
      topQueries: [{ query: "green tea", searches: 2 }, { query: "coffee" }],
      noHits: [{ query: "coffee" }],
    });
  });

  test("takes new records, and is indexed anew without loss", async () => {
    const engine = await newEngine({}, copy().db);
    await engine.put([{ url: "shop:2", title: "Cup", text: "A cup for green tea." }]);
    expect(await engine.reindex()).toEqual({ pages: 7 });
    expect(await found(engine, '"green tea"')).toEqual(["/sencha", "shop:1", "shop:2"]);
    expect(await engine.check()).toEqual({ ok: true, problems: [] });
  });
});

// The crawl of this one was killed when it had read the start page, with /sencha and /assam queued.
test("a crawl that was killed in a file of format 2 resumes, and gives no id a second time", async () => {
  const itsy = commandIn(scratch({ "itsy.db": fixture("format-2-killed.db") }));
  const site = await startSite({
    "/": note("teas"),
    "/sencha": note("sencha", "/matcha"),
    "/assam": note("assam", "/sencha"),
    "/matcha": note("matcha"),
  });
  const db = new Database(itsy.db);
  db.prepare("UPDATE urls SET url = replace(url, 'http://127.0.0.1:18790', ?)").run(site.url(""));
  db.prepare("UPDATE sources SET seed = @new, root = @new").run({ new: site.url() });
  // The index still has the old address.
  db.exec("UPDATE settings SET value = 0 WHERE name = 'index_version'");
  db.exec("UPDATE sqlite_sequence SET seq = 100 WHERE name = 'urls'").close();
  expect(await itsy.json("why", site.url("/assam"))).toMatchObject({ state: "queued" });
  expect(await itsy.json("crawl", site.url())).toMatchObject({ pages: 4, added: 3 });
  expect(await (await newEngine({}, itsy.db)).check()).toEqual({ ok: true, problems: [] });
  const migrated = new Database(itsy.db);
  expect(migrated.prepare("SELECT id FROM urls WHERE url = ?").get(site.url("/matcha"))).toEqual({ id: 101 });
  migrated.close();
});
