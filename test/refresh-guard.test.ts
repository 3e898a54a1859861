import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { collect, crawlSite, found, newEngine, pathsIn, scratch, until } from "./support/itsy.ts";
import { filler, hub, linksTo, manyPages, moved, note, page, startSite } from "./support/site.ts";

const textsIn = async (engine) => (await collect(engine.pages())).map(({ url, text }) => `${url} ${text}`);
const SIGN_IN = page("Sign in", '<form><input type="password"></form>');

function answerAll(site, route) {
  for (const path of Object.keys(site.routes)) site.routes[path] = route;
}

describe.each([0, 1, 7])("a site of a home page and %i more", (count) => {
  test.each([
    ["a database error", "<h1>Error establishing a database connection</h1>"],
    ["an empty shell", page("App", '<div id="root"></div><script src="/app.js"></script>')],
    ["a blank page", page("")],
    ["404", { status: 404 }],
    ["a challenge", { status: 202, body: page("", `<p>${filler(1)}</p>`) }],
    ...(count === 0 ? [] : [["a notice in any words", page("Hoppla", "Da ist etwas schiefgelaufen.")]]),
    ...(count === 0 ? [] : [["a redirect", ({ url }) => (url === "/parked" ? note("parked") : moved("/parked"))]]),
  ])("that answers %s loses nothing, and fails", async (_, route) => {
    const home = page("Home", `<p>${filler(99)}</p>${linksTo(...Object.keys(manyPages(count)))}`);
    const { site, engine } = await crawlSite({ ...manyPages(count), "/": home });
    const before = await textsIn(engine);
    site.routes["*"] = route;
    answerAll(site, route);
    expect((await engine.crawl()).sources[0].error).not.toBeNull();
    expect([await textsIn(engine), (await engine.check()).problems]).toEqual([before, []]);
  });
});

describe("a small site's real changes go through", () => {
  test("when most pages are deleted and the rest edited", async () => {
    const { site, engine } = await crawlSite(manyPages(6));
    answerAll(site, { status: 404 });
    Object.assign(site.routes, { "/": hub("/p0"), "/p0": note("edited") });
    expect(await engine.crawl()).toMatchObject({ removed: 5, updated: 2, sources: [{ error: null }] });
    expect(await found(engine, "edited")).toEqual(["/p0"]);
  });

  test("when every page moves", async () => {
    const { site, engine } = await crawlSite(manyPages(14));
    for (const [path, route] of Object.entries(site.routes))
      Object.assign(site.routes, { [path]: moved(`/en${path}`, 301), [`/en${path}`]: route });
    expect(await engine.crawl()).toMatchObject({ removed: 15, added: 15, sources: [{ error: null }] });
  });

  test("when its only page asks not to be indexed", async () => {
    const { site, engine } = await crawlSite({});
    site.routes["/"] = page("Start", "Hello.", '<meta name="robots" content="noindex">');
    expect(await engine.crawl()).toMatchObject({ pages: 0, removed: 1 });
  });
});

test.each([
  [28, expect.stringContaining("28 of its 91 pages")],
  [4, null],
])("%i of 91 pages that turn into one page keep their text", async (count, error) => {
  const { site, engine } = await crawlSite(manyPages(90));
  for (const path of Object.keys(manyPages(count))) site.routes[path] = page("Hoppla", "Das ging schief.");
  site.routes["/p89"] = page("Edited", "shared edit");
  expect(await engine.crawl()).toMatchObject({ failed: count, updated: error ? 0 : 1, sources: [{ error }] });
  expect([(await engine.search("shared")).total, await found(engine, "schief")]).toEqual([90, []]);
  expect((await engine.why(site.url("/p0"))).detail).toContain("--force");
  await engine.crawl([], { force: true });
  expect((await engine.search("schief")).total).toBe(count);
});

describe("a login that has expired", () => {
  test.each([
    ["redirects to a form", ({ url }) => moved(`/login?next=${url}`)],
    ["redirects to a form with a plain address", ({ url }) => moved(`/enter?from=${url}`)],
    ["shows a form", SIGN_IN],
  ])("and %s is not mended by force, nor is that advised", async (_, route) => {
    const { site, engine } = await crawlSite(manyPages(20));
    const before = await textsIn(engine);
    for (const path of Object.keys(manyPages(20))) site.routes[path] = route;
    site.routes["*"] = SIGN_IN;
    for (const force of [false, true]) {
      const { error } = (await engine.crawl([], { force })).sources[0];
      expect([error.includes("renew"), error.includes("--force"), await textsIn(engine)]).toEqual([
        true,
        false,
        before,
      ]);
    }
  });

  test("for one page is not indexed, and force removes that page", async () => {
    const { site, engine } = await crawlSite(manyPages(2));
    Object.assign(site.routes, { "/p0": moved("/login?next=p0"), "*": SIGN_IN });
    expect(await engine.crawl()).toMatchObject({ added: 0, failed: 1, sources: [{ error: null }] });
    expect(await pathsIn(engine)).toEqual(["/", "/p0", "/p1"]);
    expect(await engine.crawl([], { force: true })).toMatchObject({ added: 0, removed: 1 });
    expect(await pathsIn(engine)).toEqual(["/", "/p1"]);
  });
});

describe("a refresh under way", () => {
  /** Starts a crawl, and resolves once it has stored the last path but one and waits for the last. */
  async function stalled(engine, site, [stored, last], options = {}) {
    const stop = new AbortController();
    const route = site.routes[last];
    site.routes[last] = () => undefined;
    const crawl = engine.crawl([site.url()], { ...options, signal: stop.signal }).catch((error) => error.name);
    await until(async () => !["queued", "unknown"].includes((await engine.why(site.url(stored))).state));
    return async () => {
      stop.abort();
      expect(await crawl).toBe("AbortError");
      site.routes[last] = route;
    };
  }

  test("is not seen, nor after it is stopped, and the next crawl starts afresh if it was going wrong", async () => {
    const { site, engine } = await crawlSite(manyPages(40));
    const [before, healthy] = [await textsIn(engine), { ...site.routes }];
    answerAll(site, page("Hoppla", `Das ging schief. ${linksTo("/help")}`));
    site.routes["/help"] = page("Help", `Was tun, wenn es schief geht. ${linksTo("/help/more")}`);
    site.routes["/help/more"] = note("more");
    const stop = await stalled(engine, site, ["/help/more", "/p39"]);
    const expectUnseen = async () =>
      expect([await textsIn(engine), (await engine.search("shared")).total, await found(engine, "schief")]).toEqual([
        before,
        40,
        [],
      ]);
    await expectUnseen();
    await stop();
    await engine.reindex();
    await expectUnseen();
    Object.assign(site.routes, healthy, { "/p3": page("Edited", "shared edit") });
    expect(await engine.crawl()).toMatchObject({ pages: 41, updated: 1, sources: [{ error: null }] });
    expect([await found(engine, "edit"), (await engine.check()).problems]).toEqual([["/p3"], []]);
  });

  test("shows the pages of a widened source once the old ones are safe", async () => {
    const { site, engine } = await crawlSite(manyPages(20), { maxPages: 5 });
    const stop = await stalled(engine, site, ["/p10", "/p19"], { maxPages: 100 });
    await until(async () => (await engine.search("shared")).total === 19);
    await stop();
    expect(await engine.crawl()).toMatchObject({ pages: 21, added: 1 });
  });
});

test.each([{ maxPages: 5 }, { maxDepth: 0 }, { exclude: ["/p1*"] }, { include: ["/p2*"] }, { maxBytes: 10 }])(
  "the flag %o for one run removes no page of a site or a folder",
  async (flags) => {
    const folder = scratch(Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`p${i}.txt`, filler(i)])));
    const { site, engine } = await crawlSite(manyPages(40));
    await engine.crawl([folder]);
    expect(await engine.crawl([], flags)).toMatchObject({ pages: 61, removed: 0 });
    expect(await engine.crawl()).toMatchObject({ pages: 61, removed: 0, failed: 0 });
    expect(await engine.crawl([site.url()], { maxPages: 5 })).toMatchObject({ pages: 25, removed: 36 });
  },
);

describe("a small source on disk", () => {
  test.each(["lost+found", "System Volume Information"])("that holds only %s loses nothing", async (name) => {
    const folder = scratch({ "a.txt": "one", "b.txt": "two" });
    const engine = await newEngine();
    await engine.crawl([folder]);
    for (const file of readdirSync(folder)) rmSync(join(folder, file));
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, "#12"), "orphan");
    expect(await engine.crawl()).toMatchObject({ pages: 2, sources: [{ error: expect.stringContaining("empty") }] });
  });

  test("that is cut to nothing loses nothing, and one with other records takes them", async () => {
    const file = join(scratch({ "a.jsonl": '{"url":"a:1","text":"one"}\n{"url":"a:2","text":"two"}' }), "a.jsonl");
    const engine = await newEngine();
    await engine.crawl([file]);
    writeFileSync(file, "\n");
    expect(await engine.crawl()).toMatchObject({ pages: 2, sources: [{ error: expect.stringContaining("--force") }] });
    writeFileSync(file, '{"url":"a:3","text":"three"}');
    expect(await engine.crawl()).toMatchObject({ pages: 1, removed: 2, sources: [{ error: null }] });
    expect(await found(engine, "three")).toEqual(["a:3"]);
  });
});

test("the directives of a 304 take effect, and end when the page no longer has them", async () => {
  let directives = {};
  const draft = ({ headers }) => ({
    status: headers["if-none-match"] ? 304 : 200,
    headers: { etag: '"1"', ...directives },
    body: note("draft"),
  });
  const site = await startSite({ "/": hub("/draft"), "/draft": draft });
  const engine = await newEngine();
  const hits = [];
  for (directives of [{}, { "x-robots-tag": "noindex" }, { "x-robots-tag": "noindex" }, {}]) {
    await engine.crawl([site.url()]);
    hits.push((await engine.search("draft")).total);
  }
  expect(hits).toEqual([1, 0, 0, 1]);
});
