import { expect, test } from "vitest";
import { parseDate } from "../document/dates.ts";
import { readDirectives } from "./directives.ts";
import { parseListing } from "./listing.ts";

const read = (text) => parseListing(Buffer.from(text), "https://a.example/feed/");
const urlsOf = async (text) => (await read(text)).items.map(({ url }) => url);

test("a sitemap gives its pages, and not their images or translations", async () => {
  const xml = `\ufeff\n<?xml version="1.0"?><!-- <html> --><s:urlset xmlns:s="x">
    <s:url><image:image><image:loc>https://a.example/i.png</image:loc></image:image><s:loc> https://a.example/?a=1&amp;b=2 </s:loc></s:url>
    <s:url><xhtml:link rel="alternate" hreflang="de" href="https://a.example/de"/><s:loc><![CDATA[https://a.example/b]]></s:loc></s:url>
    <s:url><s:loc>file:///etc/passwd</s:loc></s:url>`;
  expect(await urlsOf(xml)).toEqual(["https://a.example/?a=1&b=2", "https://a.example/b"]);
});

test("an index and a list of URLs are sitemaps, and other text is not", async () => {
  expect(await read("<sitemapindex><sitemap><loc>/one.xml</loc></sitemap></sitemapindex>")).toMatchObject({
    kind: "index",
    items: [{ url: "https://a.example/one.xml" }],
  });
  expect(await urlsOf("\ufeffhttps://a.example/1\r\n\r\n https://a.example/2 \r\n")).toEqual([
    "https://a.example/1",
    "https://a.example/2",
  ]);
  expect([await read("https://a.example/ is our site"), await read("<html><url><loc>/a</loc></url>")]).toEqual([
    null,
    null,
  ]);
});

test("RSS and Atom give their items with the dates of publication", async () => {
  const rss = `<rss><channel><link>/</link><image><url>/logo.png</url></image>
    <item><link>/a</link><pubDate>Tue, 03 Mar 2026 10:00:00 +0100</pubDate></item><item><guid>https://a.example/b</guid></item></channel></rss>`;
  expect((await read(rss)).items).toEqual([
    { url: "https://a.example/a", date: Date.UTC(2026, 2, 3, 9) },
    { url: "https://a.example/b", date: null },
  ]);
  const atom = `<feed xml:base="/blog/"><link href="/"/><entry><link rel="edit" href="edit"/><link href="c"/>
    <updated>2026-05-05T00:00:00Z</updated><published>2026-01-02T00:00:00Z</published></entry></feed>`;
  expect((await read(atom)).items).toEqual([{ url: "https://a.example/blog/c", date: Date.UTC(2026, 0, 2) }]);
});

test("an Atom entry gives its post in each language, and not its comments or attachments", async () => {
  const atom = `<feed>
    <entry><link rel="replies" hreflang="en" href="/a/comments"/><link hreflang="en" xml:base="/posts/" href="a"/></entry>
    <entry><link type="application/pdf" href="/b.pdf"/><link type="text/html" hreflang="en" href="/b"/></entry>
    <entry><link rel="alternate" hreflang="de" href="/c/de"/><link href="/c"/></entry>
    <entry><link type="application/pdf" href="/d.pdf"/></entry></feed>`;
  expect((await urlsOf(atom)).map((url) => new URL(url).pathname)).toEqual(["/posts/a", "/b", "/c/de", "/c", "/d.pdf"]);
});

test.each([
  ["2026-03-01", "2026-03-01T00:00:00.000Z"],
  ["2026-03-01 12:30", "2026-03-01T12:30:00.000Z"],
  ["2026-03-01T12:30:15.5-02:00", "2026-03-01T14:30:15.500Z"],
  ["March 1, 2026", "2026-03-01T00:00:00.000Z"],
  ["01/02/2024", null],
  ["2026-02-31", null],
  ["0001-01-01T00:00:00Z", null],
  ["soon", null],
])("the date %s", (text, expected) => {
  const time = parseDate(text);
  expect(time === null ? null : new Date(time).toISOString()).toBe(expected);
});

test.each([
  [["NOINDEX, follow"], true, false],
  [["none"], true, true],
  [["otherbot: noindex, nofollow"], false, false],
  [["otherbot: noindex", "itsy: nofollow"], false, true],
  [["max-image-preview: none, nofollow"], false, true],
])("the directives %j", (values, noindex, nofollow) => expect(readDirectives(values)).toEqual({ noindex, nofollow }));
