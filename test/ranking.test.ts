import { describe, expect, test } from "vitest";
import { crawlSite, pathOf, ranked, withRecords } from "./support/itsy.ts";
import { filler, page } from "./support/site.ts";

const about = (title, body, seed = 1) => page(title, `<p>${filler(seed)}</p>${body}<p>${filler(seed + 100)}</p>`);
const fans = (count, body) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`/fan${i}`, about(`Fan ${i}`, body(i), 10 + i)]));

// The page that should win has the later URL, so that a tie would put it second.
test.each([
  [
    "words side by side beat words apart",
    "green tea",
    about("A", `<p>green ${filler(5, 20)} tea</p>`),
    about("Z", `<p>green tea ${filler(5, 20)}</p>`, 2),
  ],
  ["the form as typed beats its stem", "universe", about("A", "<p>universal</p>"), about("Z", "<p>universe</p>", 2)],
  [
    "a title that is the query beats one that has it",
    "create index",
    about("Create index hints", "<p>create index</p>"),
    about("CREATE INDEX", "", 2),
  ],
  [
    "a title with every word beats one that lacks a common word",
    "create table as",
    about("CREATE TABLE", "<p>as</p>"),
    about("CREATE TABLE AS", "", 2),
  ],
  [
    "a heading beats repeats in the text",
    "brewing",
    about("A", "<p>brewing, brewing and brewing</p>"),
    about("Z", "<h2>Brewing</h2>", 2),
  ],
  [
    "a definition beats mentions",
    "work_mem",
    about("A", "<p>work_mem, work_mem and work_mem</p>"),
    about("Z", '<dl><dt id="w">work_mem (integer)</dt></dl>', 2),
  ],
  [
    "an id gives a method's full name",
    "Basket.add",
    about("A", "<p>Call Basket.add twice.</p>"),
    about("Z", '<dl><dt id="shop.Basket.add">add(item)</dt></dl>', 2),
  ],
  [
    "an explanation beats a source listing",
    "steep",
    page("A", `<pre>${"steep(leaf)\n".repeat(5)}${filler(3, 200)}</pre>`),
    about("Z", "<p>Call steep first, then steep again.</p>", 2),
  ],
  [
    "an article beats a list of links",
    "oolong",
    page(
      "A",
      Array.from({ length: 60 }, (_, i) => `<p><a href="/z?${i % 2}">${i % 20 ? filler(i, 2) : "oolong"}</a></p>`).join(
        "",
      ),
    ),
    about("Z", "<p>oolong is oolong</p>", 2),
  ],
  [
    "an article beats a page that was not found",
    "oolong",
    page("Page not found", "<p>Sorry, oolong is not here.</p>"),
    about("Z", "<p>oolong</p>", 2),
  ],
  [
    "an article beats a login page",
    "oolong",
    page("Sign in", '<p>Sign in to read oolong</p><input type="password">'),
    about("Z", "<p>oolong</p>", 2),
  ],
  [
    "an article beats a consent page",
    "oolong",
    page("Before you continue", "<p>Accept cookies to continue to oolong</p>"),
    about("Z", "<p>oolong</p>", 2),
  ],
  [
    "an article beats a stuffed page",
    "oolong",
    page("Oolong", `<p>${"buy oolong cheap oolong ".repeat(100)}</p>`),
    about("Z", "<p>oolong</p>", 2),
  ],
])("%s", async (_, query, loser, winner) => {
  const { engine } = await crawlSite({ "/a": loser, "/z": winner });
  expect(await ranked(engine, query)).toEqual(["/z", "/a"]);
});

describe("links", () => {
  test("a page is found by what others call it", async () => {
    const { engine } = await crawlSite({
      "/z": about("Form 7", ""),
      ...fans(3, (i) => `<p>${filler(i, 9)} <a href="/z">holiday request</a></p>`),
    });
    expect((await ranked(engine, "holiday request"))[0]).toBe("/z");
  });

  test("of two like answers the better linked comes first", async () => {
    const routes = { "/a": about("A", "<p>oolong</p>"), "/z": about("Z", "<p>oolong</p>", 2) };
    const { engine } = await crawlSite({
      ...routes,
      ...fans(3, (i) => `<p>${filler(i, 9)} <a href="/z">this</a></p>`),
    });
    expect(await ranked(engine, "oolong")).toEqual(["/z", "/a"]);
  });

  test("a farm does not lift a page above the one on the subject", async () => {
    const routes = { "/a": about("Offers", "<p>oolong</p>"), "/z": about("Brewing oolong", "<p>oolong</p>", 2) };
    const { engine } = await crawlSite({
      ...routes,
      ...fans(80, (i) => `<p>${filler(i, 9)} <a href="/a">oolong</a></p>`),
    });
    expect((await ranked(engine, "oolong"))[0]).toBe("/z");
  });
});

test("copies fold into a hit that lists them, after the filters", async () => {
  const copy = (version) => ({ title: "Brewing", text: `oolong ${filler(1, 300)} version ${version}` });
  const engine = await withRecords({
    "/v1/brew": copy(1),
    "/v2/brew": copy(2),
    "/v2/other": { ...copy(2), title: "Storing" },
  });
  const { hits, total } = await engine.search("oolong");
  expect([total, hits.map(({ url, copies }) => [url, ...copies].map(pathOf))]).toEqual([
    3,
    [["/v2/brew", "/v1/brew"], ["/v2/other"]],
  ]);
  expect(await ranked(engine, "oolong site:example.com/v1/")).toEqual(["/v1/brew"]);
});

test("one host does not fill the page", async () => {
  const big = Array.from({ length: 150 }, (_, i) => [`https://big.example/${i}`, `oolong oolong ${filler(i)}`]);
  const engine = await withRecords({
    ...Object.fromEntries(big),
    "https://small.example/tea": `oolong ${filler(999)}`,
  });
  expect(await ranked(engine, "oolong", { limit: 5 })).toContain("/tea");
});

test("an explanation's parts and factors make up the score", async () => {
  const { engine } = await crawlSite({ "/a": page("Green tea", "<h2>Green leaves</h2><p>Tea that is green</p>") });
  const [{ score, explain }] = (await engine.search("green tea", { explain: true })).hits;
  const sum = Object.values(explain.parts).reduce((a, b) => a + b);
  expect(Object.values(explain.factors).reduce((a, b) => a * b, sum)).toBeCloseTo(score);
  expect(Object.keys(explain.parts)).toEqual(expect.arrayContaining(["bm25f", "proximity", "title"]));
  expect(explain.words[0]).toMatchObject({ word: "green", fields: { title: 1, heading: 1, body: 1 } });
});
