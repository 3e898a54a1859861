import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { read, zip } from "./support/documents.ts";
import { collect, found, newEngine, scratch } from "./support/itsy.ts";
import { startServer } from "./support/server.ts";
import { note, page, startSite } from "./support/site.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const SCRIPT = '<script>function start() { return document.getElementById("the content of this page"); }</script>';

describe("text with no label", () => {
  test.each([
    ["windows-1252", "Café", "436166e9"],
    ["windows-1252", "Größe", "4772f6df65"],
    ["windows-1252", "It’s 5 € for Müller", "497492732035208020666f72204dfc6c6c6572"],
    [
      "windows-1250",
      "Zażółć gęślą jaźń, to jest zdanie",
      "5a61bff3b3e62067ea9c6cb9206a619ff12c20746f206a657374207a64616e6965",
    ],
    [
      "windows-1251",
      "Зелёный чай заваривают на горячей воде",
      "c7e5ebb8edfbe920f7e0e920e7e0e2e0f0e8e2e0fef220ede020e3eef0fff7e5e920e2eee4e5",
    ],
    [
      "koi8-r",
      "Зелёный чай заваривают на горячей воде",
      "fac5cca3ced9ca20dec1ca20dac1d7c1d2c9d7c1c0d420cec120c7cfd2d1dec5ca20d7cfc4c5",
    ],
    [
      "shift_jis",
      "緑茶は二分間、紅茶は五分間いれてください。",
      "97ce928382cd93f195aa8ad481418d67928382cd8cdc95aa8ad482a282ea82c482ad82be82b382a28142",
    ],
    [
      "iso-2022-jp",
      "緑茶は二分間いれてください。",
      "1b24424e504363244f46734a2c34562424246c2446242f24402435242421231b2842",
    ],
    [
      "gbk",
      "绿茶是中国的主要茶类之一，我们每天都喝。",
      "c2ccb2e8cac7d6d0b9fab5c4d6f7d2aab2e8c0e0d6aed2bba3acced2c3c7c3bfccecb6bcbac8a1a3",
    ],
    [
      "euc-kr",
      "녹차는 세계에서 가장 인기 있는 음료입니다.",
      "b3ecc2f7b4c220bcbcb0e8bfa1bcad20b0a1c0e520c0ceb1e220c0d6b4c220c0bdb7e1c0d4b4cfb4d92e",
    ],
  ])("in %s is read as %j, among however much ASCII", async (_, text, hex) => {
    const bytes = Buffer.from(hex, "hex").toString("latin1");
    const english = "This is the line that stands in front of the others.\n".repeat(1000);
    const files = {
      "a.txt": `${english}\n${bytes}`,
      "a.md": bytes,
      "a.csv": `id;name;mail\n1;${bytes};someone@example.com`,
      "a.html": page("Tea", `<p>${bytes}</p>`, SCRIPT),
    };
    for (const [name, content] of Object.entries(files))
      expect((await read(name, latin1(content))).texts.join(" "), name).toContain(text);
  });

  test("stays UTF-8 in spite of a stray byte or a cut character", async () => {
    expect((await read("a.txt", Buffer.from("Thé à Köln é").subarray(0, -1))).texts).toEqual(["Thé à Köln \ufffd"]);
  });

  test("is not taken for binary data because of a stray NUL", async () => {
    expect((await read("a.log", "started\0\nstopped")).texts.join()).toContain("stopped");
  });

  test("is read in records and in a list of sources", async () => {
    const site = await startSite({ "/caf%C3%A9": note("espresso") });
    const folder = scratch({
      "a.jsonl": latin1('{"url": "shop:1", "text": "Herr Müller"}'),
      "seeds.txt": latin1(site.url("/café")),
    });
    const engine = await newEngine();
    await engine.crawl([join(folder, "a.jsonl")], { seeds: join(folder, "seeds.txt") });
    expect((await collect(engine.pages())).map(({ text }) => text).sort()).toEqual(["Herr Müller", "espresso"]);
  });
});

test("a label outweighs a guess, but for one of UTF-8 on bytes that are not", async () => {
  const as = async (charset, text) =>
    (await read("a", latin1(text), { headers: { "content-type": `text/plain; charset=${charset}` } })).texts[0];
  expect([await as("koi8-r", "Müller"), await as("utf-8", "Müller")]).toEqual(["MЭller", "Müller"]);
  expect((await read("a.xml", latin1('<?xml version="1.0" encoding="koi8-r"?><a>ü</a>'))).texts[0]).toContain("Э");
});

test("a folder's file is served in the encoding that it was indexed in", async () => {
  const files = {
    "new.html": [`<p>cake</p><!-- ${"x".repeat(100_000)} --><p>Café</p>`, "text/html; charset=utf-8"],
    "old.txt": [latin1("cake for Müller"), "text/plain; charset=windows-1252"],
    "named.html": [latin1('<meta charset="koi8-r"><p>cake ü'), "text/html; charset=koi8-r"],
    "a.xhtml": [xhtml("", "<p>cake</p>"), "application/xhtml+xml; charset=utf-8"],
  };
  const folder = scratch(Object.fromEntries(Object.entries(files).map(([name, [content]]) => [name, content])));
  const server = await startServer([folder]);
  await server.settled();
  for (const [name, [content, type]] of Object.entries(files)) {
    const response = await fetch(new URL(`/file${folder}/${name}`, server.url));
    expect(response.headers.get("content-type")).toBe(type);
    expect(Buffer.from(await response.arrayBuffer()).equals(Buffer.from(content))).toBe(true);
  }
});

function xhtml(head, body) {
  return `<html xmlns="http://www.w3.org/1999/xhtml"><head>${head}</head><body>${body}</body></html>`;
}

describe("XHTML", () => {
  const markup = xhtml(
    '<title><![CDATA[Tea & <cake>]]></title><script src="a.js"/><style/><script><![CDATA[ f("</script> no") ]]></script>',
    '<iframe src="a"/><textarea/><?php no > 1 ?><p>oolong<br/><![CDATA[a < b]]></p><h2 id="x"/><a href="/next" title="a>b"/><p>sencha</p>',
  );
  const texts = ["oolong a < b", "sencha"];
  const wordsOf = (document) => document.texts.map((text) => text.replace(/\s+/g, " "));

  test.each([
    ["its media type", "a", markup, "application/xhtml+xml"],
    ["XML's media type", "a", markup, "application/xml"],
    ["its name", "a.xhtml", markup, "application/octet-stream"],
    ["its declaration", "a.html", `<?xml version="1.0"?><!DOCTYPE html [<!ENTITY a "b">]>${markup}`, "text/html"],
    [
      "a prefix",
      "a",
      markup.replace(/<(\/?)(?!cake|script> no)(?=[a-z])/g, "<$1h:").replace("xmlns", "xmlns:h"),
      "text/xml",
    ],
  ])("that is known by %s keeps its text, with selectors too", async (_, name, body, type) => {
    for (const ignore of [[], [".advert"]]) {
      const document = await read(name, body, {
        headers: { "content-type": type },
        extractOptions: { language: "en", ignore },
      });
      expect([document.title, wordsOf(document)]).toEqual(["Tea & <cake>", texts]);
      expect(document.links).toContain("https://example.com/next");
    }
  });

  test("keeps its text in a book and in a folder", async () => {
    const book = zip({
      "META-INF/container.xml": '<container><rootfile full-path="a.opf"/></container>',
      "a.opf": '<package><item id="a" href="a.xhtml"/><itemref idref="a"/></package>',
      "a.xhtml": markup,
    });
    expect(wordsOf(await read("a.epub", book))).toEqual(texts);
    const engine = await newEngine();
    await engine.crawl([scratch({ "a.xhtml": markup })]);
    expect(await found(engine, "oolong sencha")).toHaveLength(1);
  });

  test("is not how HTML is read", async () => {
    expect((await read("a.html", "<script/>hidden()</script><p>shown</p>")).texts).toEqual(["shown"]);
  });
});
