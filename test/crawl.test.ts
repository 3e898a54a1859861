import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { collect, crawlSite, found, newEngine, pathOf, pathsIn, ranked, until } from "./support/itsy.ts";
import {
  filler,
  hub,
  linksTo,
  manyPages,
  moved,
  note,
  page,
  robots,
  sitemap,
  startLinkedSite,
  startSite,
  typed,
} from "./support/site.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");

describe("scope", () => {
  const routes = {
    "/docs": note("docs", "/docs/a", "/blog"),
    "/docs/a": note("alpha", "/docs/a#x", "b.html"),
    "/docs/b.html": note("beta"),
    "/blog": note("blog"),
  };

  test.each([
    [{}, ["/docs", "/docs/a", "/docs/b.html"]],
    [{ scope: "host" }, ["/blog", "/docs", "/docs/a", "/docs/b.html"]],
    [{ exclude: ["*.html"] }, ["/docs", "/docs/a"]],
    [{ scope: "host", include: ["/blog*"] }, ["/blog", "/docs"]],
    [{ maxDepth: 1 }, ["/docs", "/docs/a"]],
  ])("%j takes in what it says, and fetches each URL once", async (options, paths) => {
    const site = await startSite(routes);
    const engine = await newEngine();
    await engine.crawl([site.url("/docs")], options);
    expect(await pathsIn(engine)).toEqual(paths);
    expect(
      site.requests
        .filter(({ status }) => status === 200)
        .map(({ path }) => path)
        .sort(),
    ).toEqual(paths);
  });

  test("it moves with the seed's first redirect, and never again", async () => {
    const site = await startSite({
      "/old/": moved("/v1/"),
      "/v1/": note("one", "a", "/other"),
      "/v1/a": note("alpha"),
      "/v2/": note("two"),
    });
    const engine = await newEngine();
    const notices = [];
    await engine.crawl([site.url("/old/")], { onNotice: (notice) => notices.push(notice) });
    expect(notices[0]).toContain(`the scope is ${site.url("/v1/")}`);
    site.routes["/old/"] = moved("/v2/");
    expect((await engine.crawl()).sources[0].error).toMatch(/outside its scope/);
    expect(await pathsIn(engine)).toEqual(["/v1/", "/v1/a"]);
  });

  test("--max-pages is exact, counts only pages, and wastes no request", async () => {
    const { site, summary } = await crawlSite(
      { "/gone": { status: 404 }, "/hop": moved("/p0"), ...manyPages(60) },
      { maxPages: 20 },
    );
    expect([summary.pages, summary.skipped.limit, site.requests.filter(({ status }) => status === 200).length]).toEqual(
      [20, 41, 20],
    );
  });

  test("--max-depth counts the shortest way, even when a longer one is found first", async () => {
    const routes = {
      "/": hub("/slow", "/a"),
      "/a": note("a", "/b"),
      "/b": note("b", "/c"),
      "/c": note("c", "/d"),
      "/d": note("d", "/e"),
      "/e": note("e"),
    };
    const site = await startSite({
      ...routes,
      "/slow": () => until(() => site.hits("/c") > 0).then(() => note("slow", "/c")),
    });
    const engine = await newEngine();
    await engine.crawl([site.url()], { maxDepth: 3 });
    expect([await pathsIn(engine), site.hits("/c")]).toEqual([["/", "/a", "/b", "/c", "/d", "/slow"], 1]);
  });
});

describe("sources", () => {
  const routes = {
    "/": hub("/docs/", "/blog"),
    "/blog": note("blog"),
    "/docs/": note("docs", "a"),
    "/docs/a": note("alpha"),
  };

  test("a shared page is fetched once, with the narrowest source's options, and stays while one holds it", async () => {
    const site = await startSite(routes);
    const engine = await newEngine();
    await engine.crawl([site.url("/docs/")], { userAgent: "narrow", name: "docs" });
    await engine.crawl([site.url()], { userAgent: "wide", name: "all" });
    site.requests.length = 0;
    await engine.crawl();
    const agents = site.requests
      .filter(({ status }) => status === 200)
      .map(({ path, headers }) => `${path} ${headers["user-agent"]}`);
    expect(agents.sort()).toEqual(["/ wide", "/blog wide", "/docs/ narrow", "/docs/a narrow"]);
    expect((await engine.search("alpha")).hits[0].sources).toEqual(["all", "docs"]);
    expect(await found(engine, "source:docs")).toEqual(["/docs/", "/docs/a"]);
    expect(await engine.remove("docs")).toEqual({ name: "docs", removed: 0 });
    await engine.remove(site.url());
    expect([
      await collect(engine.urls({ all: true })),
      await found(engine, "alpha"),
      (await engine.check()).ok,
    ]).toEqual([[], [], true]);
  });

  test("flags are remembered, replaced and reset, and hold for one run without a source", async () => {
    const site = await startSite(routes);
    const engine = await newEngine();
    const pathsAfter = (...args) => engine.crawl(...args).then(() => pathsIn(engine));
    await engine.crawl([site.url()], { exclude: ["/blog"] });
    expect(await pathsAfter()).toEqual(["/", "/docs/", "/docs/a"]);
    expect(await pathsAfter([site.url()], { exclude: ["/docs/**"] })).toEqual(["/", "/blog"]);
    expect(await engine.crawl([], { maxDepth: 0 })).toMatchObject({ unchanged: 1, removed: 0 });
    expect(await engine.crawl()).toMatchObject({ unchanged: 2, pages: 2 });
    expect(await pathsAfter([site.url()], { reset: true })).toHaveLength(4);
  });

  test("narrowing drops pages at once, however many, and even if the site is down", async () => {
    const { site, engine } = await crawlSite(manyPages(40));
    site.stop();
    expect(await engine.crawl([site.url()], { maxPages: 5, retries: 0 })).toMatchObject({ pages: 5, removed: 36 });
    expect((await engine.search("shared")).total).toBe(4);
  });

  test("pages are searchable while the crawl runs, and a stopped crawl resumes where it was", async () => {
    const site = await startLinkedSite({ "/first": note("early"), "/stuck": () => undefined });
    const engine = await newEngine();
    const stop = new AbortController();
    const crawl = engine.crawl([site.url()], { signal: stop.signal });
    await until(async () => (await found(engine, "early")).length > 0);
    expect((await engine.why(site.url("/stuck"))).state).toBe("queued");
    stop.abort();
    await expect(crawl).rejects.toMatchObject({ name: "AbortError" });
    site.routes["/stuck"] = note("late");
    expect([(await engine.crawl()).pages, site.hits("/first")]).toEqual([3, 1]);
  });
});

describe("what a browser would find", () => {
  test("frames, image maps, base, refreshes and sloppy markup", async () => {
    const targets = ["/frame", "/inline", "/area", "/sub/based", "/refreshed", "/bare", "/spaced", "/q?a=1&copy=2"];
    const { engine } = await crawlSite({
      "/": '<FRAMESET><FRAME SRC=/frame></FRAMESET><iframe src="inline"></iframe><map><area href="/area"></map><A HREF=bare>x<a href=" /spa\nced ">y<a href="/q?a=1&copy=2"><a href=/b><a href=/r>',
      "/b": page("Based", linksTo("based"), '<base href="/sub/">'),
      "/r": page("", "", '<meta http-equiv="Refresh" content="0; URL=refreshed">'),
      ...Object.fromEntries(targets.map((path, i) => [path, note(filler(i, 3))])),
    });
    expect(await pathsIn(engine)).toEqual(["/", "/b", ...targets].sort());
  });

  test("a cookie that is set on the way opens the page", async () => {
    const { engine } = await crawlSite({
      "/": hub("/inside"),
      "/inside": ({ headers }) => (headers.cookie === "ok=1" ? note("welcome") : moved("/door")),
      "/door": { status: 302, headers: { location: "/inside", "set-cookie": "ok=1; Path=/" } },
    });
    expect(await found(engine, "welcome")).toEqual(["/inside"]);
  });

  test("sitemaps are found unannounced, in any form, and their pages are held to the scope", async () => {
    const site = await startSite({
      "/docs/": note("docs"),
      "/docs/a": note("alpha"),
      "/docs/b": note("beta"),
      "/out": note("outside"),
    });
    site.routes["/sitemap.xml"] = typed(
      "text/html",
      `<sitemapindex><sitemap><loc>${site.url("/list.gz")}</loc></sitemap></sitemapindex>`,
    );
    site.routes["/list.gz"] = typed(
      "application/octet-stream",
      gzipSync(`${site.url("/docs/a")}\n${site.url("/out")}\n`),
    );
    site.routes["/docs/sitemap.xml"] = sitemap(site.url("/docs/b"));
    const engine = await newEngine();
    expect((await engine.crawl([site.url("/docs/")])).failed).toBe(0);
    expect(await pathsIn(engine)).toEqual(["/docs/", "/docs/a", "/docs/b"]);
  });

  test("a site that answers every path with a page gets no page at /sitemap.xml", async () => {
    const { engine } = await crawlSite({ "/sitemap.xml": note("anything") });
    expect(await pathsIn(engine)).toEqual(["/"]);
  });

  test("a feed brings in its posts with their dates, keeps old ones, and is asked whatever --max-age says", async () => {
    const feed = (...posts) =>
      typed(
        "application/rss+xml",
        `<rss><channel>${posts.map((n) => `<item><link>/${n}</link><pubDate>${n} Mar 2026</pubDate></item>`).join("")}</channel></rss>`,
      );
    const site = await startSite({
      "/feeds/all": feed(1),
      "/1": note("post", "/about"),
      "/2": page("Second", "post"),
      "/about": note("about"),
    });
    const engine = await newEngine();
    await engine.crawl([site.url("/feeds/all")], { maxAge: "7d" });
    site.routes["/feeds/all"] = feed(2);
    await engine.crawl();
    const { hits } = await engine.search("post", { sort: "date" });
    expect(hits.map(({ url, date }) => `${pathOf(url)} ${date.slice(0, 10)}`)).toEqual([
      "/2 2026-03-02",
      "/1 2026-03-01",
    ]);
    expect([site.hits("/1"), site.hits("/about")]).toEqual([1, 0]);
  });

  test("the seed's announced feed is read", async () => {
    const { engine } = await crawlSite({
      "/": page("Blog", "Hello", '<link rel="alternate" type="application/atom+xml" href="/atom">'),
      "/atom": typed("application/atom+xml", '<feed><entry><link href="/post"/></entry></feed>'),
      "/post": note("unlinked"),
    });
    expect(await pathsIn(engine)).toEqual(["/", "/post"]);
  });

  test("a canonical tag folds a copy into its original, and a wrong one loses nothing", async () => {
    const canonical = (href) => `<link rel="canonical" href="${href}">`;
    const { engine } = await crawlSite({
      "/a-print": page("Print view", `heron ${filler(1, 200)}`, canonical("/story")),
      "/story": page("Story", `heron ${filler(1, 200)}`),
      "/wrong": page("Other", `heron ${filler(2, 200)}`, canonical("/story")),
    });
    expect(await found(engine, "heron")).toEqual(["/story", "/wrong"]);
    expect(await ranked(engine, "heron print")).toEqual(["/story", "/wrong"]);
  });
});

describe("robots", () => {
  test("its redirects are followed, it is asked once, and a 4xx allows all", async () => {
    const { site, engine } = await crawlSite({
      "/": hub("/a", "/b"),
      "/robots.txt": moved("/r"),
      "/r": robots("User-agent: *", "Disallow: /a"),
      "/a": note("a"),
      "/b": note("b"),
    });
    expect([await pathsIn(engine), site.hits("/r"), site.hits("/a")]).toEqual([["/", "/b"], 1, 0]);
    expect((await engine.why(site.url("/a"))).detail).toContain("Disallow: /a");
    site.routes["/r"] = { status: 403 };
    expect((await engine.crawl()).pages).toBe(3);
  });

  test("a redirect does not get round it", async () => {
    const { site } = await crawlSite({
      "/": hub("/hop"),
      "/robots.txt": robots("User-agent: *", "Disallow: /secret"),
      "/hop": moved("/secret"),
      "/secret": note("x"),
    });
    expect(site.hits("/secret")).toBe(0);
  });

  test("tags and headers are obeyed, unless the site is one's own", async () => {
    const { site, engine, summary } = await crawlSite({
      "/": hub("/header", "/closed"),
      "/header": { headers: { "x-robots-tag": "noindex" }, body: note("hidden", "/child") },
      "/child": note("child"),
      "/closed": page("Closed", linksTo("/beyond"), '<meta name="robots" content="nofollow">'),
      "/beyond": note("beyond"),
    });
    expect([await pathsIn(engine), summary.skipped]).toEqual([["/", "/child", "/closed"], { noindex: 1, nofollow: 1 }]);
    expect((await engine.crawl([site.url()], { ignoreRobots: true })).pages).toBe(5);
  });
});

describe("traps", () => {
  const numberIn = (url) => Number(/\d+/.exec(url)?.[0] ?? 0);

  test.each([
    [
      "a calendar",
      ({ url }) => page("Events", `No events on day ${numberIn(url)}. ${linksTo(`/t?day=${numberIn(url) + 1}`)}`),
      60,
    ],
    [
      "session ids in the path",
      ({ url }) =>
        page("Shop", `Welcome. ${linksTo(`/t/${filler(url.length + Math.random() * 1e6, 2).replace(" ", "")}/home`)}`),
      120,
    ],
    [
      "filters in every order",
      ({ url }) =>
        page(
          "Shop",
          `${filler(1)} ${linksTo(...[..."abcdefgh"].filter((f) => !url.includes(`${f}=1`)).map((f) => `${url}${url.includes("?") ? "&" : "?"}${f}=1`))}`,
        ),
      130,
    ],
  ])("%s ends", async (_, trap, most) => {
    const { site, engine, summary } = await crawlSite({ "/": hub("/t", "/real"), "/real": note("genuine"), "*": trap });
    expect(site.requests.length).toBeLessThan(most);
    expect([summary.skipped.trap > 0, await found(engine, "genuine")]).toEqual([true, ["/real"]]);
    // Each stored page leads a refresh to a new session id, until the trap is seen again.
    for (let refreshes = 0; refreshes < 5; refreshes++)
      expect((await engine.crawl()).pages).toBeLessThan(summary.pages + 35);
  });

  test.each([
    ["by the names of its months", (year, month) => `/cal/${year}/${MONTHS[month]}`, 0],
    ["with a page for each day", (year, month) => `/cal?year=${year}&month=${month + 1}`, 28],
  ])("an endless calendar %s ends within 200 requests", async (_, pathTo, days) => {
    const routes = { "/": hub(pathTo(2020, 0)), "*": page("Day", "No events today.") };
    const at = (n) => pathTo(Math.floor(n / 12), n % 12);
    for (let n = 1950 * 12; n < 2090 * 12; n++) {
      const links = [at(n - 1), at(n + 1), ...Array.from({ length: days }, (_, day) => `${at(n)}&day=${day}`)];
      routes[at(n)] = page(MONTHS[n % 12], `No events in ${MONTHS[n % 12]}. ${linksTo(...links)}`);
    }
    const { site } = await crawlSite(routes);
    expect(site.requests.length).toBeLessThan(200);
  });

  test("a refresh that reads a trap's copies, and not their original, digs no deeper", async () => {
    let sessions = 0;
    const shop = () => page("Shop", `Welcome. ${linksTo(`/t/${filler(++sessions, 2).replace(" ", "")}/home`)}`);
    const { engine } = await crawlSite({ "/": hub("/t"), "/t": shop(), "*": shop });
    expect((await engine.crawl()).added).toBeLessThan(35);
  });

  test("a long chain of real pages on one pattern is no trap", async () => {
    const post = ({ url }) =>
      page("Post", `${filler(numberIn(url), 2)} ${numberIn(url) < 600 ? linksTo(`/t?id=${numberIn(url) + 1}`) : ""}`);
    expect((await crawlSite({ "/": hub("/t?id=1"), "*": post })).summary).toMatchObject({ pages: 601, skipped: {} });
  });

  test("nor are bare lists that lead to real pages, or a second copy of a manual", async () => {
    const list = (n) => page("List", linksTo(`/item/${n}`, n < 60 ? `/list/${n + 1}` : "/"));
    const chapter = (name) =>
      page("Chapter", `${filler(numberIn(name))} ${linksTo(`ch${Math.min(60, numberIn(name) + 1)}`)}`);
    const route = ({ url }) =>
      url.startsWith("/list")
        ? list(numberIn(url))
        : url.startsWith("/item")
          ? note(filler(1000 + numberIn(url), 4))
          : chapter(url.slice(4));
    expect((await crawlSite({ "/": hub("/list/1", "/v1/ch1", "/v2/ch1"), "*": route })).summary.pages).toBe(241);
  });
});

test("a crawl that is stopped among the links of a very long page loses none of them", async () => {
  const outside = Array.from({ length: 25_000 }, (_, i) => `/out/${i}`);
  const site = await startSite({
    "/in/": hub("long"),
    "/in/long": hub("first", ...outside, "last"),
    "*": note("leaf"),
  });
  const engine = await newEngine();
  const stop = new AbortController();
  site.routes["/in/first"] = () => {
    stop.abort();
    return note("first");
  };
  await expect(engine.crawl([site.url("/in/")], { signal: stop.signal })).rejects.toThrow();
  expect(await engine.crawl()).toMatchObject({ pages: 4, skipped: { "out-of-scope": 25_000 } });
});

test.each([
  ["first in the path", (n) => note("shop", `/${filler(n, 1)}1a/a.html`, `/${filler(n, 1)}2b/b.html`)],
  ["in the text too", (n) => note(`request ${filler(n, 1)}${n % 5 === 0 ? "" : n}`, `/t/${n}a`, `/t/${n}b`)],
])("a trap ends though it has a fresh token %s", async (_, pageNumber) => {
  const site = await startSite({ "*": () => pageNumber(site.requests.length) });
  const { pages, skipped } = await (await newEngine()).crawl([site.url()], { maxPages: 1000 });
  expect([pages < 1000, skipped.trap > 0]).toEqual([true, true]);
});
