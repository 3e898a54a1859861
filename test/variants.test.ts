import { expect, test } from "vitest";
import { engines } from "./support/cluster.ts";
import { crawlSite, newEngine, pathOf, ranked, scratch, withRecords } from "./support/itsy.ts";
import { serveSite } from "./support/server.ts";
import { filler, page, startLinkedSite } from "./support/site.ts";

const TEXTS = {
  en: "sets how long the leaves stay in the water",
  de: "legt fest, wie lange die Blätter im Wasser bleiben",
  fr: "fixe la durée pendant laquelle les feuilles restent dans la théière",
};
const translated = (language, head = "") =>
  `<html lang="${language}"><title>SteepTime</title>${head}<p>SteepTime ${TEXTS[language]}.</p>`;
const TRANSLATED = {
  ...Object.fromEntries(Object.keys(TEXTS).map((language) => [`/${language}/steep`, translated(language)])),
  // A gap in a translation, which the site fills with the original.
  "/da/steep": translated("en"),
  "/en/pour": page("Pouring", `<p>${filler(1)}</p>`),
};
const versioned = (version, more = "") => ({ title: `Brewing (${version})`, text: `oolong ${filler(1, 200)} ${more}` });
const versions = (...names) => Object.fromEntries(names.map((name) => [`/docs/${name}/brew`, versioned(name)]));
const configured = (text) => ({ config: `${scratch({ "itsy.toml": text })}/itsy.toml` });

test("translations at parallel paths are one hit, in the reader's, the query's or the site's language", async () => {
  const { engine } = await crawlSite(TRANSLATED);
  const [hit, ...others] = (await engine.search("steeptime")).hits;
  expect([pathOf(hit.url), hit.copies.map(pathOf), others]).toEqual([
    "/en/steep",
    ["/da/steep", "/de/steep", "/fr/steep"],
    [],
  ]);
  expect(hit.variants.map(({ language }) => language)).toEqual(["de", "fr"]);
  expect(await ranked(engine, "steeptime", { preferLanguage: "it, fr-CH,de" })).toEqual(["/fr/steep"]);
  expect(await ranked(engine, "steeptime", { preferLanguage: ["da"] })).toEqual(["/en/steep"]);
  expect(await ranked(engine, "steeptime Blätter")).toEqual(["/de/steep"]);
  expect(await ranked(engine, "steeptime lang:fr", { preferLanguage: "de" })).toEqual(["/fr/steep"]);
  await expect(engine.search("steeptime", { preferLanguage: "German!" })).rejects.toThrow("tags such as de");
});

test("hreflang joins translations whose paths differ, unless it only names home pages", async () => {
  const link = (language, href) => `<link rel="alternate" hreflang="${language}" href="${href}">`;
  const { engine } = await crawlSite({
    "/steeping": translated("en", link("de", "/ziehzeit")),
    "/ziehzeit": translated("de", link("en", "/steeping")),
    "/infusion": translated("fr", link("en", "/") + link("de", "/de/")),
  });
  expect((await ranked(engine, "steeptime", { preferLanguage: "de" })).sort()).toEqual(["/infusion", "/ziehzeit"]);
});

test.skipIf(engines)("the server follows Accept-Language, and links to the other translations", async () => {
  const { url, site } = await serveSite(TRANSLATED);
  const headers = { "accept-language": "de;q=0.5, fr-CH, *;q=0.1" };
  const firstAt = async (path) => pathOf((await (await fetch(url + path, { headers })).json()).hits[0].url);
  expect(await firstAt("/api/search?q=steeptime")).toBe("/fr/steep");
  expect(await firstAt("/api/search?q=steeptime&prefer-language=en")).toBe("/en/steep");
  const response = await fetch(`${url}/?q=steeptime`, { headers });
  expect(response.headers.get("vary")).toContain("Accept-Language");
  expect(await response.text()).toMatch(new RegExp(`href="${site.url("/de/steep")}"[^>]*><bdi>Deutsch`));
});

test.each([
  [["9.6", "10", "14"], "14"],
  [["1.9", "1.10", "dev", "2.0rc1"], "1.10"],
  [["3.9", "3", "canary"], "3"],
  [["v1", "stable", "v2", "latest"], "stable"],
])("of the versions %j, %s stands for the page", async (names, newest) => {
  expect(await ranked(await withRecords(versions(...names)), "oolong")).toEqual([`/docs/${newest}/brew`]);
});

test("an older version stands for the page if it is named, boosted, or alone has the words", async () => {
  const records = { ...versions("2.0", "3.0"), "/docs/1.0/brew": versioned("1.0", "samovar") };
  const engine = await withRecords(records);
  expect((await engine.search("oolong")).hits[0].variants.map(({ version }) => version)).toEqual(["2.0", "1.0"]);
  expect(await ranked(engine, "oolong", { sort: "date" })).toEqual(["/docs/3.0/brew"]);
  expect(await ranked(engine, "oolong 2.0")).toEqual(["/docs/2.0/brew"]);
  expect(await ranked(engine, "oolong samovar")).toEqual(["/docs/1.0/brew"]);
  const boosted = await withRecords(records, configured('[search]\nboost = { "/docs/2.0/**" = 1.1 }'));
  expect(await ranked(boosted, "oolong")).toEqual(["/docs/2.0/brew"]);
});

test("the newest version is found however low it scores", async () => {
  const others = Array.from({ length: 120 }, (_, i) => [`/p${i}`, `oolong oolong ${filler(10 + i, 200)}`]);
  const engine = await withRecords({
    ...Object.fromEntries(others),
    "/docs/1.0/brew": versioned("1.0", "oolong ".repeat(9)),
    "/docs/2.0/brew": versioned("2.0"),
  });
  expect((await ranked(engine, "oolong", { limit: 1 }))[0]).toBe("/docs/2.0/brew");
});

test("departments, ids and each version's release notes stay apart", async () => {
  const own = (title, seed) => ({ title, text: `oolong ${filler(seed)}`, language: "en" });
  const engine = await withRecords({
    "/it/policy": own("Policy", 1),
    "/hr/policy": own("Policy", 2),
    "/orders/14/items": own("Items", 3),
    "/orders/15/items": own("Items", 4),
    "/de/policy": { ...own("Richtlinie", 7), language: "de" },
    "/shop/bolt-2.5/": own("Bolt 2.5", 8),
    "/shop/bolt-3.5/": own("Bolt 3.5", 9),
    "/releases/1.1/": own("Release 1.1", 5),
    "/releases/1.2/": own("Release 1.2", 6),
  });
  expect(await ranked(engine, "oolong")).toHaveLength(8);
});

test("a boost reaches pages that the words alone put far down", async () => {
  const posts = Array.from({ length: 120 }, (_, i) => [`/blog/${i}`, `oolong oolong ${filler(i)}`]);
  const records = { ...Object.fromEntries(posts), "/guide": `oolong ${filler(999)}` };
  for (const boost of ['"/blog/**" = 0.3', '"/guide" = 3']) {
    const engine = await withRecords(records, configured(`[search]\nboost = { ${boost} }`));
    expect(await ranked(engine, "oolong", { limit: 1 })).toEqual(["/guide"]);
  }
  await expect(newEngine(configured('[search]\nboost = { "/a" = 0 }'))).rejects.toThrow("a factor above 0");
});

test("among several sites, a name finds its home page, and a fuller match keeps its place", async () => {
  const chapters = (name, count) =>
    Array.from({ length: count }, (_, i) => [
      `/p${i}`,
      page(`${name} tutorial ${i}`, `<p>${name} ${name} ${filler(name.length * 1000 + i)}</p>`),
    ]);
  const siteOf = (name, count, host) => {
    const routes = Object.fromEntries(chapters(name, count));
    const links = Object.keys(routes).map((path) => `<p><a href="${path}">Read on</a></p>`);
    return startLinkedSite({ ...routes, "/": page(`The ${name} 2.1 manual`, links.join("")) }, { host });
  };
  const [kettle, samovar] = [await siteOf("Kettle", 110, "127.0.0.1"), await siteOf("Samovar", 3, "127.0.0.2")];
  const engine = await newEngine();
  await engine.crawl([kettle.url(), samovar.url()]);
  const urlsFor = async (query) => (await engine.search(query)).hits.map(({ url }) => url);
  expect((await urlsFor("kettle"))[0]).toBe(kettle.url());
  expect((await urlsFor("Samovar docs"))[0]).toBe(samovar.url());
  expect((await urlsFor("kettle tutorial")).filter((url) => !url.startsWith(kettle.url()))).toEqual([]);
});
