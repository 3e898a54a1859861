import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { collect, crawlSite, found, newEngine, pathsIn, scratch } from "./support/itsy.ts";
import { hub, manyPages, moved, note, page, robots, startSite, typed } from "./support/site.ts";

const textsIn = async (engine) => (await collect(engine.pages())).map(({ url, text }) => `${url} ${text}`);

describe("a refresh", () => {
  test("asks with either validator, and an unchanged site sends no body", async () => {
    const modified = "Tue, 03 Mar 2026 10:00:00 GMT";
    const { site, engine } = await crawlSite({
      "/": ({ headers }) =>
        headers["if-none-match"] === 'W/"7"' ? { status: 304 } : { headers: { etag: 'W/"7"' }, body: hub("/a") },
      "/a": ({ headers }) =>
        headers["if-modified-since"] === modified
          ? { status: 304 }
          : { headers: { "last-modified": modified }, body: note("a") },
    });
    site.requests.length = 0;
    expect(await engine.crawl()).toMatchObject({ pages: 2, unchanged: 2, updated: 0 });
    expect(site.requests.filter(({ status }) => status === 200)).toEqual([]);
  });

  test("removes what is gone or forbidden, and keeps what is only unlinked or out of reach", async () => {
    const lost = {
      "/gone": { status: 404 },
      "/hidden": page("x", "", '<meta name="robots" content="noindex">'),
      "/moved": moved("/new", 301),
    };
    const kept = {
      "/down": { status: 500 },
      "/refused": { status: 403 },
      "/bounced": moved("/signin?next=bounced"),
      "/locked": page("Sign in", '<input type="password">'),
      "/blank": "",
      "/cut": ({ socket }) => void socket.destroy(),
    };
    const paths = [...Object.keys(lost), ...Object.keys(kept), "/forbidden", "/unlinked"];
    const { site, engine } = await crawlSite(Object.fromEntries(paths.map((path) => [path, page(path, "original")])));
    Object.assign(site.routes, lost, kept, {
      "/": hub(),
      "/new": note("new"),
      "/robots.txt": robots("User-agent: *", "Disallow: /forbidden"),
    });
    expect(await engine.crawl([], { retries: 0 })).toMatchObject({ added: 1, removed: 4, updated: 1 });
    expect(await found(engine, "original")).toEqual([...Object.keys(kept), "/unlinked"].sort());
    expect(await engine.why(site.url("/down"))).toMatchObject({
      state: "indexed",
      detail: expect.stringContaining("500"),
    });
    expect(await engine.why(site.url("/gone"))).toMatchObject({ state: "failed", reason: "http-status" });
  });

  test("removes nothing while robots.txt is down", async () => {
    const { site, engine } = await crawlSite(manyPages(3));
    site.routes["/robots.txt"] = { status: 503 };
    expect(await engine.crawl([], { retries: 0 })).toMatchObject({
      pages: 4,
      removed: 0,
      sources: [{ error: expect.stringContaining("robots.txt") }],
    });
  });

  test.each([
    ["gone", () => ({ status: 410 }), 1],
    ["one notice", ({ url }) => page("Pardon", `Back soon. You asked for ${url}, request ${Math.random()}`), 31],
    ["a redirect to one page", () => moved("/parked"), 2],
  ])("that finds all pages %s changes nothing until it is forced", async (_, route, pagesWhenForced) => {
    const { site, engine } = await crawlSite(manyPages(30));
    const before = await textsIn(engine);
    for (const path of Object.keys(manyPages(30))) site.routes[path] = route;
    site.routes["/parked"] = note("parked");
    expect(await engine.crawl()).toMatchObject({
      added: 0,
      updated: 0,
      removed: 0,
      sources: [{ error: expect.stringContaining("--force") }],
    });
    expect([await textsIn(engine), (await engine.search("shared")).total, (await engine.check()).ok]).toEqual([
      before,
      30,
      true,
    ]);
    expect(await engine.crawl([], { force: true })).toMatchObject({
      pages: pagesWhenForced,
      sources: [{ error: null }],
    });
    expect((await engine.search("shared")).total).toBe(0);
  });

  test.each([
    [20, 10, 10],
    [20, 11, 0],
    [44, 15, 15],
  ])("of %i pages, when %i are gone, removes %i", async (count, gone, removed) => {
    const { site, engine } = await crawlSite(manyPages(count));
    for (let i = 0; i < gone; i++) delete site.routes[`/p${i}`];
    expect((await engine.crawl()).removed).toBe(removed);
  });

  test("that rewrites every page differently goes through", async () => {
    const { site, engine } = await crawlSite(manyPages(30));
    Object.assign(site.routes, manyPages(30, 500));
    expect(await engine.crawl()).toMatchObject({ updated: 30, sources: [{ error: null }] });
  });
});

test("a backup comes back under an engine that stays open", async () => {
  const folder = scratch();
  const [writer, reader] = [await newEngine({}, join(folder, "itsy.db")), await newEngine({}, join(folder, "itsy.db"))];
  await writer.put([{ url: "note:1", text: "before" }]);
  await writer.backup(join(folder, "copy.db"));
  await writer.put([
    { url: "note:1", text: "after" },
    { url: "note:2", text: "more" },
  ]);
  expect(await found(reader, "after")).toEqual(["note:1"]);
  await writer.restore(join(folder, "copy.db"));
  expect([await found(reader, "before"), await found(reader, "after")]).toEqual([["note:1"], []]);
  await writer.put([{ url: "note:2", text: "again" }]);
  expect([await found(reader, "again"), (await reader.check()).problems]).toEqual([["note:2"], []]);
});

describe("a seed that is not itself for a day", () => {
  const notice = page("Down for maintenance");
  const feedOf = (url) =>
    typed("application/rss+xml", `<rss><channel><item><link>${url}</link></item></channel></rss>`);

  test.each([
    ["a notice", notice],
    ["an error page", note("Oops")],
  ])("is read as a feed, though it first showed %s", async (_, first) => {
    const site = await startSite({ "/feed/": first, "/post": note("post") });
    const engine = await newEngine();
    await engine.crawl([site.url("/feed/")]);
    site.routes["/feed/"] = feedOf(site.url("/post"));
    await engine.crawl();
    expect(await pathsIn(engine)).toEqual(["/post"]);
  });

  test("fails, and keeps its posts, while a parked page stands in for its feed", async () => {
    const site = await startSite({ "/post": note("post") });
    const engine = await newEngine();
    const errors = [];
    for (const route of [feedOf(site.url("/post")), note("For sale"), feedOf(site.url("/post"))]) {
      site.routes["/feed"] = route;
      errors.push((await engine.crawl([site.url("/feed")])).sources[0].error);
      expect(await pathsIn(engine)).toEqual(["/post"]);
    }
    expect(errors).toEqual([null, expect.stringContaining("was a feed"), null]);
  });

  test.each([
    ["shows", notice],
    ["redirects to", moved("/status/down")],
  ])("does not settle its scope when it %s a notice", async (_, first) => {
    const site = await startSite({ "/v1/docs": first, "/status/down": notice, "*": note("other") });
    const engine = await newEngine();
    await engine.crawl([site.url("/v1/docs")]);
    site.routes["/v1/docs"] = hub("/v1/docs/a", "/v1/blog");
    await engine.crawl();
    expect(await pathsIn(engine)).toEqual(["/v1/docs", "/v1/docs/a"]);
  });
});

test("a server that knows its ETag only without the encoding sends no body again", async () => {
  const { site, engine } = await crawlSite({
    "/": ({ headers }) =>
      headers["if-none-match"]?.split(", ").includes('"7"')
        ? { status: 304 }
        : { headers: { etag: '"7-gzip"' }, body: note("a") },
  });
  await engine.crawl();
  expect(site.requests.filter(({ path }) => path === "/").map(({ status }) => status)).toEqual([200, 304]);
});

test.each([
  ["one page to a login form", ["/docs/a"], "/docs/enter", page("Sign in", '<input type="password">'), 1],
  ["all to a login form outside", ["/docs/", "/docs/a"], "/enter", page("Sign in", '<input type="password">'), 0],
  ["all to a notice outside", ["/docs/", "/docs/a"], "/soon", page("Down for maintenance"), 2],
])("a small site that redirects %s loses nothing", async (_, paths, target, interstitial, removedByForce) => {
  const site = await startSite({ "/docs/": note("kept", "a"), "/docs/a": note("kept too"), [target]: interstitial });
  const engine = await newEngine();
  await engine.crawl([site.url("/docs/")]);
  for (const path of paths) site.routes[path] = moved(target);
  expect(await engine.crawl()).toMatchObject({ removed: 0, failed: paths.length });
  expect(await found(engine, "kept")).toEqual(["/docs/", "/docs/a"]);
  expect((await engine.crawl([], { force: true })).removed).toBe(removedByForce);
});
