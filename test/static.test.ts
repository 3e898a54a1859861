import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { builtSite, contentsOf, filesIn, hostFolder, openBundle } from "./support/bundle.ts";
import { newEngine, pathOf, scratch } from "./support/itsy.ts";
import { filler, page, randomOf } from "./support/site.ts";

const inLanguage = (language, html) => html.replace('lang="en"', `lang="${language}"`);

const TEAS = {
  "index.html": page("Teas", '<p>Welcome.</p><a href="teas/green/">Sencha</a>'),
  "teas/green/index.html": page("Green tea", `<p>${filler(1)}</p><h2 id="brew">Brewing</h2><p>Steep the leaves.</p>`),
  "teas/black.html": page("Black tea", "<p>Boil the kettle, and pour it on the leaves.</p>"),
};

async function published(files, options = {}) {
  const site = builtSite(files);
  await site.build(...(options.args ?? []));
  const host = await hostFolder(site.root, options);
  const index = await openBundle(site.bundle, host.url(`${options.prefix ?? ""}/itsy/`));
  const paths = async (query, more = {}) => (await index.search(query, more)).hits.map(({ url }) => pathOf(url));
  return { ...site, host, index, paths };
}

/** Pages of words drawn by Zipf's law, so that the commonest have many blocks, and files of positions. */
function generatedPages(count, wordsEach) {
  const random = randomOf(7);
  const vocabulary = ["kettle", "kettles", "brewing", "brewed", "tea_pot", "été", ...filler(3, 3000).split(" ")];
  const word = () => vocabulary[Math.floor(vocabulary.length ** random()) - 1];
  const words = (length) => Array.from({ length }, word).join(" ");
  const pages = Array.from({ length: count }, (_, i) => {
    // Every twentieth page is long enough to be cut into pieces.
    const sections = Array.from(
      { length: i % 20 === 0 ? 40 : 3 },
      (_, n) => `<h2 id="s${n}">${words(2)}</h2><p>${words(wordsEach / 3)}.</p>`,
    );
    const link = `<p><a href="/d${(i * 7) % 3}/p${(i * 7) % count}.html">${words(2)}</a></p>`;
    return [`d${i % 3}/p${i}.html`, page(words(3), sections.join("") + link)];
  });
  return { files: Object.fromEntries(pages), word, random };
}

test("a bundle answers every kind of query as the database does", async () => {
  const { files, word, random } = generatedPages(200, 300);
  const { root, index } = await published(files, { args: ["--base-url", "https://example.com/"] });
  const engine = await newEngine();
  await engine.crawl([root], { baseUrl: "https://example.com/", include: ["*.html"] });
  const typo = (at) => word().replace(new RegExp(`(?<=^.{${at}}).`), "x");
  const kinds = [
    () => [word()],
    () => [`${word()} ${word()} ${word()}`],
    () => [`${word()} ${word()}`, { match: "all", facets: true }],
    () => [`"${word()} ${word()}"`],
    () => [`"kettle ${word()}" OR ${word()} -${word()}`],
    () => [`intitle:${word()}`],
    () => [`${word().slice(0, 1 + Math.floor(random() * 3))}*`],
    () => [`${word()} ${word().slice(0, 5)}`, { prefix: true }],
    () => [`${typo(0)} ${word()}`],
    () => [typo(3)],
    () => [word(), { filter: "site:/d1 -inurl:p10", offset: 3, limit: 4 }],
    () => ["teaPot ete brews", { explain: true, limit: 2 }],
  ];
  // The database dates a page by its file, and may stop counting sooner.
  const comparable = ({ tookMs, dated, hits, ...rest }) => ({
    ...rest,
    hits: hits.map((hit) => ({ ...hit, date: null, score: expect.closeTo(hit.score, 6) })),
  });
  let hitCount = 0;
  for (let round = 0; round < 10; round++) {
    for (const [query, options] of kinds.map((kind) => kind())) {
      const { tookMs, dated, ...found } = await index.search(query, options);
      const wanted = comparable(await engine.search(query, options));
      for (const hit of wanted.hits)
        if (hit.explain) hit.explain = expect.objectContaining({ words: hit.explain.words });
      expect(found, query).toEqual(wanted);
      hitCount += found.hits.length;
    }
    const start = `${word()} ${word().slice(0, 2)}`;
    expect(await index.suggest(start), start).toEqual(await engine.suggest(start));
  }
  expect(hitCount).toBeGreaterThan(500);
});

test("a search downloads a small part of a large site, and an edit changes few of its files", async () => {
  const { files } = generatedPages(900, 300);
  const { bundle, build, write, host, index } = await published(files);
  const before = filesIn(bundle);
  const sizeOf = (paths) => paths.reduce((sum, path) => sum + before.get(path).length, 0);
  const downloaded = async (query, options) => {
    host.requests.length = 0;
    expect((await index.search(query, { limit: 5, ...options })).hits).toHaveLength(5);
    return sizeOf(host.requests.map(({ path }) => path.replace("/itsy/", "")));
  };
  const whole = sizeOf([...before.keys()]);
  expect(await downloaded("brewed kettles")).toBeLessThan(whole / 10);
  expect(await downloaded("brewed kettles")).toBe(0);
  expect(await downloaded("m", { prefix: true })).toBeLessThan(whole / 10);
  expect((await index.search("m", { prefix: true })).totalIsExact).toBe(false);
  const without = (prefix) => index.search("kettle ", { filter: "-m*", prefix });
  expect((await without(true)).total).toBe((await without(false)).total);

  const changed = () => [...filesIn(bundle)].filter(([path, bytes]) => !before.get(path)?.equals(bytes)).length;
  await build();
  expect(changed()).toBe(0);
  write({ "d1/p1.html": files["d1/p1.html"].replace("</body>", "<p>A new sentence on samovars.</p></body>") });
  await build();
  expect(changed()).toBeLessThan(before.size / 20);
  expect(Math.abs(filesIn(bundle).size - before.size)).toBeLessThan(3);
});

test("links are relative to the bundle, so a site works under any path", async () => {
  const { host, index, itsy } = await published(TEAS, { prefix: "/my-site/v2" });
  const [hit] = (await index.search("steep")).hits;
  expect(hit).toMatchObject({ url: host.url("/my-site/v2/teas/green/"), date: null });
  expect(hit.section).toEqual({ title: "Brewing", url: host.url("/my-site/v2/teas/green/#brew") });
  expect(readdirSync(itsy.folder)).toEqual([]);
});

test("--out and --base-url say where the bundle and the pages are", async () => {
  const { root, build } = builtSite(TEAS);
  const host = await hostFolder(root, { prefix: "/docs" });
  const urlOf = async (...args) => {
    await build("--out", join(root, "assets/search"), "--exclude", "/teas/green/**", ...args);
    const index = await openBundle(join(root, "assets/search"), host.url("/docs/assets/search"));
    return (await index.search("leaves")).hits.map(({ url }) => url);
  };
  expect(await urlOf()).toEqual([host.url("/docs/teas/black.html")]);
  expect(await urlOf("--base-url", "/other")).toEqual([host.url("/other/teas/black.html")]);
  expect(await urlOf("--base-url", "https://example.com/a/")).toEqual(["https://example.com/a/teas/black.html"]);
  expect(existsSync(join(root, "itsy"))).toBe(false);
});

test("the sitemap tells which links lead to the site's own pages", async () => {
  const files = { ...TEAS, "index.html": page("Teas", '<p>Try <a href="/shop/teas/green/">sencha</a> first.</p>') };
  expect(await (await published(files)).paths("sencha")).toEqual(["/"]);
  const listed = ["teas/green/", "checkout/by/card/"].map(
    (path) => `<url><loc>https://example.com/shop/${path}</loc></url>`,
  );
  const sitemap = `<urlset>${listed.join("")}</urlset>`;
  const { paths } = await published({ ...files, "sitemap.xml": sitemap });
  expect((await paths("sencha")).sort()).toEqual(["/", "/teas/green/"]);
  for (const word of ["shop", "checkout", "example", "localhost"]) expect(await paths(`"${word}"`), word).toEqual([]);
});

test("filters, facets and images go by the address at which the site is served", async () => {
  const pots = page("Pots", '<p>For leaves.</p><img src="/shop/pot.png" alt="A red pot with two cups" width="400">');
  const { host, index, paths } = await published({ ...TEAS, "pots.html": pots }, { prefix: "/shop" });
  for (const site of ["/teas/green", "/shop/teas/green", host.url("/shop/teas/green/")])
    expect(await paths(`leaves site:${site}`), site).toEqual(["/shop/teas/green/"]);
  expect(await paths("leaves", { filter: "site:example.com" })).toEqual([]);
  const [[site, count]] = Object.entries((await index.search("leaves", { facets: true })).facets.site);
  expect([site, count]).toEqual([`127.0.0.1:${host.port}`, 3]);
  expect(await paths("leaves", { filter: `site:${site}` })).toHaveLength(3);
  expect(await paths("cups", { images: true })).toEqual(["/shop/pot.png"]);
});

test("it takes every page that is deployed, and only pages unless others are named", async () => {
  const key = `-----BEGIN RSA PRIVATE KEY-----\n${"MIIEowIBAAKCAQEAx4fm7dngEmOULNmAs1IGZ9Ap".repeat(8)}`;
  const { build } = builtSite({
    ".gitignore": "*",
    "docs/tls.html": page("Keys", `<pre>${key}</pre>`),
    "docs/OLD.HTML": page("Old", "<p>Old.</p>"),
    "docs/tls.md": "# Keys",
    "index.html": TEAS["index.html"],
  });
  expect(await build()).toMatchObject({ pages: 3 });
  expect(await build("--include", "/docs/**")).toMatchObject({ pages: 2 });
  expect(await build("--include", "*.md")).toMatchObject({ pages: 1 });
});

test("versions and translations are one hit, and each language has its stems", async () => {
  const kettle = (version) => page(`Kettle ${version}`, `<p>Descale the kettle often. ${filler(1)}</p>`);
  const { index, paths } = await published({
    "en/1.0/kettle.html": kettle("1.0"),
    "en/2.0/kettle.html": kettle("2.0"),
    "de/2.0/kettle.html": inLanguage("de", page("Kettle", "<p>Die Wasserkocher stehen in den Häusern.</p>")),
    "ru/2.0/cups.html": inLanguage("ru", page("Чашки", "<p>Чай пьют из чашек и стаканов.</p>")),
    "ja/2.0/pots.html": inLanguage("ja", page("急須", "<p>急須でお茶を入れます。</p>")),
  });
  const { hits } = await index.search("kettle", { preferLanguage: "en" });
  expect(hits.map(({ url }) => pathOf(url))).toEqual(["/en/2.0/kettle.html"]);
  expect(hits[0].variants.map(({ url }) => pathOf(url))).toEqual(["/de/2.0/kettle.html", "/en/1.0/kettle.html"]);
  expect(await paths("kettle", { preferLanguage: "de" })).toEqual(["/de/2.0/kettle.html"]);
  expect(await paths("kettle", { filter: "site:/en/1.0" })).toEqual(["/en/1.0/kettle.html"]);
  for (const query of ["Haus", "Kocher"]) expect(await paths(query), query).toEqual(["/de/2.0/kettle.html"]);
  expect(await paths("стаканы")).toEqual(["/ru/2.0/cups.html"]);
  expect(await paths("お茶")).toEqual(["/ja/2.0/pots.html"]);
});

test("the configuration's synonyms, pins and boosts hold, less those that would name a hidden page", async () => {
  const config = join(scratch(), "itsy.toml");
  writeFileSync(
    config,
    `[search]
     synonyms = [["samovar", "kettle"]]
     pins = { matcha = "teas/green/", plans = "/zebrafish.html" }
     boost = { "/teas/black*" = 50, "/quokka/**" = 2 }
     [serve]
     color = "aa0044"`,
  );
  const { paths, bundle } = await published(TEAS, { args: ["--config", config] });
  expect(await paths("samovar")).toEqual(["/teas/black.html"]);
  expect(await paths("matcha")).toEqual(["/teas/green/"]);
  expect(await paths("green leaves")).toEqual(["/teas/black.html", "/teas/green/"]);
  expect(contentsOf(bundle)).toContain("--brand:#aa0044");
  expect(contentsOf(bundle)).not.toMatch(/zebrafish|quokka/);
});

test("a page that becomes noindex leaves no byte behind, and nor does its source or this machine's path", async () => {
  const draft = (head) => page("Zebrafish", '<p>quokka</p><a href="/teas/black.html">wombat</a>', head);
  const site = builtSite({ ...TEAS, "draft.html": draft(), "_sources/draft.txt": "quokka" });
  await site.build();
  for (const word of ["Zebrafish", "quokka", "wombat"]) expect(contentsOf(site.bundle)).toContain(word);
  site.write({ "draft.html": draft('<meta name="robots" content="noindex">') });
  expect(await site.build()).toMatchObject({ pages: 3 });
  expect(contentsOf(site.bundle)).not.toMatch(/brafish|uokka|ombat|draft/i);
  expect(contentsOf(site.bundle)).not.toContain(site.root);
});

test.each([
  ["answers 404", { status: 404 }],
  ["answers with its home page", TEAS["index.html"]],
])("an open page follows a new deploy, on a host that %s for an old file", async (_, missing) => {
  const { paths, write, build, bundle } = await published(TEAS, { missing });
  write({ "teas/white.html": page("White tea", "<p>Young leaves.</p>") });
  rmSync(bundle, { recursive: true });
  await build();
  expect(await Promise.all([paths("young"), paths("white")])).toEqual([["/teas/white.html"], ["/teas/white.html"]]);
});

test("a page that stays open finds a new deploy, though it misses no file", async () => {
  const { paths, write, build } = await published(TEAS);
  expect(await paths("kettle")).toEqual(["/teas/black.html"]);
  write({ "teas/black.html": page("Black tea", "<p>Withdrawn.</p>") });
  await build();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 6 * 60_000);
  expect(await paths("kettle").finally(() => clock.mockRestore())).toEqual([]);
});

test("failures name their cause, and the next search tries again", async () => {
  const { host, index, paths, bundle } = await published(TEAS);
  const serve = host.routes["*"];
  host.routes["*"] = { status: 503 };
  await expect(index.search("kettle")).rejects.toThrow(/cannot get .*\.bin \(it answers 503\)/);
  host.routes["*"] = serve;
  expect(await paths("kettle")).toEqual(["/teas/black.html"]);
  await expect(index.search("tea", { limit: -1 })).rejects.toMatchObject({ code: "usage" });
  await expect(index.search("source:pubic tea")).rejects.toThrow('did you mean "public"');
  await expect(openBundle(bundle, host.url("/elsewhere/"))).rejects.toThrow("answers 404; deploy the whole folder");
  await expect(openBundle(bundle, undefined)).rejects.toThrow("a bundle is read over HTTP");
});

test("the command explains an empty site and a damaged file, and leaves the site's own files alone", async () => {
  const { root, itsy, write, build } = builtSite({ "style.css": "p {}" });
  const run = (...args) => itsy.run("static", ...args);
  expect(await run(join(root, "gone"))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is not a folder"),
  });
  expect(await run(root)).toMatchObject({ status: 1, stderr: expect.stringContaining("has no page to index") });

  write({ ...TEAS, "itsy/search.js": "mine()", "itsy/data/2024010112.bin": "mine" });
  expect(await run(root)).toMatchObject({ status: 2, stderr: expect.stringContaining("replace it with --force") });
  expect(readFileSync(join(root, "itsy/search.js"), "utf8")).toBe("mine()");
  rmSync(join(root, "itsy/search.js"));
  write({ "itsy/index.bin": "mine" });
  expect((await run(root)).stderr).toContain("index.bin is no part of an earlier bundle");
  expect((await run(root, "--out", "")).stderr).toContain("the name of the bundle's folder is empty");
  await build("--force");
  expect(await build("--include", "/**")).toMatchObject({ pages: 3 });
  expect(readFileSync(join(root, "itsy/data/2024010112.bin"), "utf8")).toBe("mine");

  write({ "menu.pdf": "%PDF-1.7 and no more" });
  const { status, stdout, stderr } = await run(root);
  expect([status, stderr]).toEqual([3, expect.stringContaining("Left out /menu.pdf")]);
  expect(stdout).toContain('<script src="/itsy/widget.js" defer></script>');
});
