import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { filler, page } from "../../../test/support/site.ts";
import { textOf } from "../../document/document.ts";
import { IN_BOILERPLATE } from "../../document/link-flags.ts";
import { unpackBlocks } from "../../document/packed-document.ts";
import { readHtml } from "./page.ts";

const URL = "https://example.com/docs/page.html";
async function readMarkup(markup, selectors) {
  const { document, ...rest } = await readHtml({ markup, isXhtml: false }, URL, selectors);
  return { ...rest, document: { ...document, blocks: unpackBlocks(document.blocks) } };
}
const read = (body, head = "", selectors = {}) => readMarkup(page("Title", body, head), selectors);
const textIn = async (body, head = "", selectors = {}) => textOf((await read(body, head, selectors)).document.blocks);
const prose = (word) => `<p>${word} ${filler(1, 40)}.</p><p>${filler(2, 40)}.</p>`;
const menu = ["Home", "Products", "Pricing", "Contact"].map((name) => `<a href="/${name}">${name}</a>`).join(" ");

describe("the main content", () => {
  test.each([
    ["a nav", `<nav>${menu}</nav>`],
    ["a role", `<div role="navigation">${menu}</div>`],
    ["a class name", `<div class="site-sidebar"><p>Pricing starts at nothing.</p></div>`],
    ["a plain div of links", `<div>${menu}</div>`],
    ["a table cell of links", `<table><tr><td>${menu}</td></tr></table>`],
    ["a footer", "<footer>Pricing is subject to change.</footer>"],
    ["a cookie banner", `<div id="cookie-banner"><p>Pricing cookies. ${filler(3, 200)}</p></div>`],
    ["what the owner marks", "<p data-itsy-ignore>Pricing</p>"],
  ])("leaves out %s", async (_, boilerplate) => {
    const text = await textIn(`${boilerplate}<div><h1>Tea</h1>${prose("sencha")}</div>`);
    expect(text).toContain("sencha");
    expect(text).not.toContain("Pricing");
  });

  test.each([
    ["collapsed details", "<details><summary>More</summary><p>matcha</p></details>"],
    ["a hidden tab", '<div role="tabpanel" hidden style="display:none"><p>matcha</p></div>'],
    ["a section about cookies", '<section id="cookies"><h2>Cookies</h2><p>matcha</p></section>'],
    ["a note beside the text", '<aside class="admonition note"><p>matcha</p></aside>'],
    ["a restaurant's menu", '<div class="menu"><p>matcha and cake</p></div>'],
    ["a list of links in the text", `<ul><li><a href="/m">matcha</a><li><a href="/a">a</a><li><a href="/b">b</a></ul>`],
    ["an article's header", "<header><p>matcha</p></header>"],
  ])("keeps %s", async (_, content) => {
    expect(await textIn(`<nav>${menu}</nav><main>${prose("sencha")}${content}</main>`)).toContain("matcha");
  });

  test("is kept when an unclosed nav swallows it, or when it is nothing but links", async () => {
    expect(await textIn(`<nav>${menu}<h1>Tea</h1>${prose("sencha")}`)).toContain("sencha");
    expect(await textIn(`<div>${menu}</div>`)).toContain("Pricing");
  });

  test("of a story leaves out its comments, and of a forum keeps them", async () => {
    const body = `<div><h1>Tea</h1>${prose("sencha")}</div><div class="comments"><p>First! ${filler(4, 20)}</p></div>`;
    expect(await textIn(body, '<meta property="og:type" content="article">')).not.toContain("First!");
    expect(await textIn(body)).toContain("First!");
  });

  const ARTICLE = '<meta property="og:type" content="article">';
  const story = `<div class="body">${prose("sencha")}${prose("bancha")}${prose("kukicha")}</div>`;

  test("of a story is its headline and body, though the rest gives it links, images and a date", async () => {
    const { document, links } = await read(
      `<header><a href="/">Home</a></header><article><h1>Tea</h1><p class="byline">Pricing desk, <time datetime="2024-03-01">March</time></p>
      <figure><img src="pot.jpg"><figcaption>Pricing a pot</figcaption></figure>${story}
      <p>Read more: <a href="/more">Pricing</a></p><div><p>Pricing is our editor's passion.</p></div></article>`,
      ARTICLE,
    );
    expect(textOf(document.blocks)).toMatch(/^Tea\n\nsencha/);
    expect(textOf(document.blocks)).not.toContain("Pricing");
    expect(document).toMatchObject({ date: Date.UTC(2024, 2), images: [{ caption: "Pricing a pot" }] });
    expect(links.links.urls).toContain("https://example.com/more");
  });

  test.each([
    ["a reply like the first post", '<div class="body odd">matcha</div>'],
    [
      "a declared thread's replies",
      '<div itemtype="https://schema.org/QAPage"></div><div class="comments">matcha</div>',
    ],
    ["a manual's captions", "<pre>brew()</pre><figure><figcaption>matcha</figcaption></figure>"],
    ...["comments", "related", "share", "social"].map((name) => [
      `a manual's section of class ${name}`,
      `<pre>brew()</pre><div class="${name}"><h2>More</h2><p>matcha ${filler(5, 20)}</p></div>`,
    ]),
  ])("of a declared article keeps %s", async (_, more) => {
    expect(await textIn(`<main>${story}${more}</main>`, ARTICLE)).toContain("matcha");
  });

  test("is what the owner's selectors say", async () => {
    const body = `<div>${prose("sencha")}</div><nav id="real">matcha <b class="ad">coffee</b></nav>`;
    expect(await textIn(body, "", { content: "#real", ignore: [".ad"] })).toBe("matcha");
    expect(await textIn(body, "", { content: "#absent" })).toContain("sencha");
  });

  test.each([
    ["div > p:last-child", "three"],
    ["p:has(+ p[data-x='a&b'])", "one"],
    ["[xml\\:lang]", "two"],
  ])("is what %s matches", async (content, expected) => {
    const body = '<div><p>one<p data-x="a&amp;b" xml:lang=en>two<p>three</div>';
    expect(await textIn(body, "", { content })).toBe(expected);
  });

  test("is parsed by the same rules with and without selectors", async () => {
    const pieces = fc.constantFrom(
      ...`<p> </p> </br> <li> <td> <tr> <table> <h2> </h3> <form> </form> <svg> </svg> <title> </title> <b/> <image>
        <select> <option> <textarea> <a\thref=x> </a> <![CDATA[a]]> <!--> <link> <body> tea &amp;`.split(/[ \n]+/),
    );
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: pieces, maxLength: 30, size: "max" }), async (html) => {
        expect(await readMarkup(html, { ignore: [".absent"] })).toEqual(await readMarkup(html));
      }),
      { numRuns: 500 },
    );
  });

  test("leaves a menu's links to be followed", async () => {
    const { links } = (await read(`<nav>${menu}</nav><main>${prose('<a href="next.html">on</a>')}</main>`)).links;
    expect(links.flags[links.urls.indexOf("https://example.com/Pricing")]).toBe(IN_BOILERPLATE);
    expect(links.flags[links.urls.indexOf("https://example.com/docs/next.html")]).toBe(0);
  });
});

test.each([
  ['<h2 id="x">Brewing</h2>', "heading"],
  ['<section id="x"><h2>Brewing</h2>', "heading"],
  ['<a name="x"></a><h2>Brewing</h2>', "heading"],
  ['<h2><a name="x">Brewing</a></h2>', "heading"],
  ['<h2>Brewing<a href="#x">¶</a></h2>', "heading"],
  ['<dl><dt id="x">Brewing</dt><dd>', "definition"],
])("text after %s is in that section", async (markup, kind) => {
  const { blocks } = (await read(`<h1>Tea</h1>${markup}<p>Use soft water.</p>`)).document;
  expect(blocks[blocks.at(-1).section]).toMatchObject({ kind, text: "Brewing", anchor: "x" });
});

test.each([
  ['<meta property="article:published_time" content="2024-03-01T10:00:00+02:00">', "", "2024-03-01T08:00:00.000Z"],
  ['<script type="application/ld+json">{"datePublished": "2024-03-01"}</script>', "", "2024-03-01T00:00:00.000Z"],
  ["", '<p>Posted <time datetime="2024-03-01">in March</time></p>', "2024-03-01T00:00:00.000Z"],
  ["", '<footer><time datetime="2024-03-01">2024</time></footer>', null],
  ['<meta name="date" content="01/02/2024">', "", null],
])("the date is read from %s%s", async (head, body, expected) => {
  const { date } = (await read(prose("sencha") + body, head)).document;
  expect(date && new Date(date).toISOString()).toBe(expected);
});

test("a page without a title goes by its first heading, and a content box's language beats the page's", async () => {
  const { document } = await readMarkup(`<html lang="en"><div lang="de_AT"><h1>Tee</h1>${prose("Kanne")}</div>`);
  expect(document).toMatchObject({ title: "Tee", language: "de-at" });
});
