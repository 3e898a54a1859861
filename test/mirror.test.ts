import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandIn, scratch } from "./support/itsy.ts";
import { linksTo, moved, note, page, robots, startSite, typed } from "./support/site.ts";

const image = (body) => typed("image/png", body);
const css = (body) => typed("text/css", body);

function copyOf(itsy, site) {
  const root = join(itsy.folder, "copy", new URL(site.url()).host.replace(":", "_"));
  const isFile = (name) => /\.\w+$/.test(name);
  return {
    root,
    files: () => (existsSync(root) ? readdirSync(root, { recursive: true }).filter(isFile).sort() : []),
    read: (path) => readFileSync(join(root, path), "utf8"),
  };
}

test("assets are kept from any folder and through style sheets, and count as no pages", async () => {
  const site = await startSite({
    "/docs/": page(
      "Docs",
      `<img src="/old.png">${linksTo("a", "/blog/", "b")}`,
      '<link rel=stylesheet href="/s.css?v=1">',
    ),
    "/docs/a": page("A", '<img src="pic"><p style="background:url(/bg.png)">a</p>'),
    "/docs/b": moved("/docs/a"),
    "/docs/pic": image("pic"),
    "/s.css?v=1": css("@import 'more/t.css';"),
    "/more/t.css": css("@font-face{src:url(../f.woff2#x)}"),
    "/f.woff2": typed("font/woff2", "font"),
    "/old.png": moved("/bg.png"),
    "/bg.png": image("bg"),
  });
  const itsy = commandIn();
  expect(await itsy.json("crawl", site.url("/docs/"), "--assets", "--max-pages", 3)).toMatchObject({
    pages: 2,
    failed: 0,
  });
  expect(await itsy.json("export", "mirror", "copy")).toMatchObject({ files: 7, missing: [], unfetched: 0 });
  const copy = copyOf(itsy, site);
  expect(copy.read("docs/index.html")).toContain(
    `<img src="../bg.png">${linksTo("a.html", site.url("/blog/"), "a.html")}`,
  );
  expect(copy.read("docs/a.html")).toContain('src="pic.png"');
  expect([copy.read("s@v=1.css"), copy.read("more/t.css")]).toEqual([
    '@import url("more/t.css");',
    '@font-face{src:url("../f.woff2#x")}',
  ]);
  expect(site.hits("/bg.png")).toBe(1);
});

test("--mirror keeps downloads and noindex pages, and lists what it could not get", async () => {
  const files = { "/a.zip": typed("application/zip", "zip"), "/get?id=1": typed("application/x-thing", "thing") };
  const site = await startSite({
    "/": page(
      "Home",
      `<img src="lost.png"><img src="private/a.png">${linksTo(...Object.keys(files), "hid", "scan.pdf", "gone")}`,
    ),
    "/robots.txt": robots("User-agent: *", "Disallow: /private/"),
    "/hid": page("Hidden", '<img src="a.png">', '<meta name="robots" content="noindex,nofollow">'),
    "/a.png": image("a"),
    "/scan.pdf": typed("application/pdf", "%PDF-1.4 and no more"),
    ...files,
  });
  const itsy = commandIn();
  await itsy.run("crawl", (await startSite({ "/": note("other") })).url());
  const { pages, mirror } = await itsy.json("crawl", site.url(), "--mirror", "copy");
  const copy = copyOf(itsy, site);
  expect([pages, readdirSync(join(itsy.folder, "copy")).length]).toEqual([3, 1]);
  expect([copy.files(), copy.read("get@id=1")]).toEqual([
    ["a.png", "a.zip", "hid.html", "index.html", "scan.pdf"],
    "thing",
  ]);
  expect(mirror.missing.map(({ url, reason }) => [url, reason])).toEqual([
    [site.url("/lost.png"), "http-status"],
    [site.url("/private/a.png"), "robots"],
    [site.url("/gone"), "http-status"],
  ]);
});

test("another host's assets are under its robots.txt and the address rules", async () => {
  const cdn = await startSite(
    { "/robots.txt": robots("User-agent: *", "Disallow: /b"), "/a.png": image("a"), "/b.png": image("b") },
    { host: "127.0.0.2" },
  );
  const site = await startSite({
    "/": page("Home", `<img src="${cdn.url("/a.png")}"><img src="${cdn.url("/b.png")}">`),
  });
  const itsy = commandIn();
  const { mirror } = await itsy.json("crawl", site.url(), "--mirror", "copy");
  expect([cdn.requests, mirror.missing[0].reason]).toEqual([[], "private-address"]);
  await itsy.run("crawl", site.url(), "--mirror", "copy", "--allow-private");
  expect([copyOf(itsy, cdn).files(), cdn.hits("/b.png")]).toEqual([["a.png"], 0]);
  expect(copyOf(itsy, site).read("index.html")).toContain(
    `"../127.0.0.2_${cdn.port}/a.png"><img src="${cdn.url("/b.png")}"`,
  );
});

test("a refresh asks for assets by their tags, and drops those that nothing uses", async () => {
  const tagged = (request) =>
    request.headers["if-none-match"] ? { status: 304 } : typed("text/css", "a{b:url(a.png)}", { etag: '"1"' });
  const site = await startSite({
    "/": page("Home", "<link rel=stylesheet href=s.css>"),
    "/s.css": tagged,
    "/a.png": image("a"),
  });
  const itsy = commandIn();
  const mirrored = async () => {
    await itsy.run("crawl", site.url(), "--assets");
    return (await itsy.json("export", "mirror", scratch())).files;
  };
  expect([await mirrored(), await mirrored()]).toEqual([3, 3]);
  expect(site.requests.filter(({ path }) => path === "/s.css").map(({ status }) => status)).toEqual([200, 304]);
  site.routes["/"] = note("plain");
  expect(await mirrored()).toBe(1);
  expect((await itsy.run("export", "urls", "--all")).stdout).toBe(`${site.url()}\n`);
});

test("a refresh that is taken back keeps the assets", async () => {
  const paths = Array.from({ length: 12 }, (_, i) => `/p${i}`);
  const site = await startSite({
    "/": note("home", ...paths),
    ...Object.fromEntries(paths.map((path) => [path, page(path, "<link rel=stylesheet href=s.css>")])),
    "/s.css": css("a{b:url(a.png)}"),
    "/a.png": image("a"),
  });
  const itsy = commandIn();
  await itsy.run("crawl", site.url(), "--assets");
  for (const path of paths) delete site.routes[path];
  expect((await itsy.run("crawl")).stderr).toContain("--force");
  expect((await itsy.json("export", "mirror", "copy")).files).toBe(15);
});

test("a blocked file stays out, and a link in the folder is not followed", async () => {
  const site = await startSite({ "/": page("Home", '<img src="a.png"><img src="img/b.png">'), "*": image("x") });
  const itsy = commandIn();
  await itsy.run("crawl", site.url(), "--assets");
  await itsy.run("block", "/a.png");
  const [copy, outside] = [copyOf(itsy, site), scratch()];
  mkdirSync(copy.root, { recursive: true });
  symlinkSync(outside, join(copy.root, "img"));
  expect(await itsy.run("export", "mirror", "copy")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("is a link"),
  });
  expect(readdirSync(outside)).toEqual([]);
  expect(await itsy.json("export", "mirror", "other")).toMatchObject({ files: 2, missing: [] });
});

test("a mirror of a crawl without assets says so", async () => {
  const site = await startSite({ "/": page("Home", '<img src="a.png">') });
  const itsy = commandIn();
  await itsy.run("crawl", site.url());
  expect((await itsy.run("export", "mirror", "copy")).stdout).toContain("lacks 1 asset; crawl with --assets");
  expect(site.hits("/a.png")).toBe(0);
});
