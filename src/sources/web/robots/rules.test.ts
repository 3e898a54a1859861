import { expect, test } from "vitest";
import { MAX_ROBOTS_BYTES, RobotsRules } from "./rules.ts";

const rulesOf = (text) => new RobotsRules(Buffer.from(text), "itsy");
const allowed = (text, ...paths) => paths.filter((path) => rulesOf(text).forbiddenBy(path) === null);

test("our own groups add up, and replace the general one", () => {
  const text =
    "User-agent: *\nDisallow: /a\n\nUser-agent: other\nUser-agent: ITSY/1.0\nDisallow: /b\nUser-agent: itsybitsy\nDisallow: /c\nuser-agent: itsy\ndisallow: /d";
  expect(allowed(text, "/a", "/b", "/c", "/d")).toEqual(["/a", "/c"]);
  expect(allowed("User-agent: *\nDisallow: /\nUser-agent: itsy\nDisallow:", "/a")).toEqual(["/a"]);
  expect(allowed("Disallow: /", "/a")).toEqual(["/a"]);
});

test("the longest match decides, and allow wins a tie", () => {
  const text = "User-agent: *\nDisallow: /shop\nAllow: /shop/tea\nDisallow: /shop/tea/old\nDisallow: /x\nAllow: /x";
  expect(allowed(text, "/shop/mugs", "/shop/tea/green", "/shop/tea/old", "/x", "/Shop")).toEqual([
    "/shop/tea/green",
    "/x",
    "/Shop",
  ]);
});

test("wildcards, ends and escapes", () => {
  const text =
    "User-agent: *\nDisallow: /*.pdf$\nDisallow: /*?sort=\nDisallow: /café\nDisallow: /%7Eme\nDisallow: /star%2A";
  const paths = ["/a/b.pdf", "/a.pdf?x", "/l?sort=1", "/caf%C3%A9", "/~me", "/star*", "/stars"];
  expect(allowed(text, ...paths)).toEqual(["/a.pdf?x", "/stars"]);
});

test("a BOM, any line ending and comments change nothing", () => {
  expect(allowed("\ufeffUser-agent : * # all\r\n\r\n\tDisallow:\t/a # no\rAllow: /a/b", "/a", "/a/b")).toEqual([
    "/a/b",
  ]);
});

test("Crawl-delay and sitemaps are read", () => {
  const rules = rulesOf(
    "Sitemap: https://a.example/s.xml\nUser-agent: other\nCrawl-delay: 9\nDisallow:\nUser-agent: *\nCrawl-delay: 1.5",
  );
  expect([rules.crawlDelayMs, rules.sitemaps]).toEqual([1500, ["https://a.example/s.xml"]]);
});

test("another crawler's group that has only a Crawl-delay does not slow ours", () => {
  expect(rulesOf("User-agent: other\nCrawl-delay: 60\n\nUser-agent: *\nDisallow: /a").crawlDelayMs).toBe(0);
});

test("rules past the size limit are ignored, and so is the one that it cuts", () => {
  const head = "User-agent: *\nDisallow: /early\n";
  const text = `${head}${"#".repeat(MAX_ROBOTS_BYTES - head.length - "\nDisallow: /".length)}\nDisallow: /cut\nDisallow: /late`;
  expect(allowed(text, "/early", "/cut", "/late")).toEqual(["/cut", "/late"]);
});

test("a pattern full of wildcards does not backtrack", () => {
  expect(allowed(`User-agent: *\nDisallow: /${"*a".repeat(500)}b`, `/${"a".repeat(5000)}`)).toHaveLength(1);
});
