import fc from "fast-check";
import { Parser } from "htmlparser2";
import { expect, test } from "vitest";
import { xhtmlToHtml } from "../references/xhtml.ts";
import { parseHtml } from "./events.ts";

const NAMES = ["href", "class", "data-x"];

/** The parser's events, written as well-nested tags. */
function events(markup, isXhtml = false) {
  const [out, open] = [[], []];
  parseHtml(
    { markup, isXhtml },
    {
      open: ({ name, attributes }) => open.push(name) && out.push(tagOf(name, (key) => attributes[key])),
      text: (text) => out.push(text),
      close: () => out.push(`[/${open.pop()}]`),
    },
  );
  return out.join("");
}

function tagOf(name, read) {
  return `[${name}${NAMES.map((key) => (read(key) === undefined ? "" : ` ${key}=${read(key)}`)).join("")}]`;
}

function eventsOfHtmlparser2(html) {
  const out = [];
  new Parser({
    onopentag: (name, attributes) => out.push(tagOf(name, (key) => attributes[key])),
    ontext: (text) => out.push(text),
    onclosetag: (name) => out.push(`[/${name}]`),
  }).end(html);
  return out.join("");
}

const joined = (pieces, maxLength) => fc.array(pieces, { maxLength, size: "max" }).map((all) => all.join(""));

test("it reads tags, attributes, references and comments as another parser does", () => {
  const value = fc.constantFrom("", "=a", '="a b"', "='a\"'", ' = "x&amp;y"', '="?a=1&copy=2"', '="a>b"', "=/a/");
  const attribute = fc.tuple(fc.constantFrom(" ", "\n"), fc.constantFrom(...NAMES, "HREF"), value);
  const attributes = joined(
    attribute.map((parts) => parts.join("")),
    3,
  );
  const name = fc.constantFrom("div", "SPAN", "em", "img", "ul", "li", "x-tag");
  const piece = fc.oneof(
    fc.tuple(name, attributes).map(([tag, rest]) => `<${tag}${rest}>`),
    name.map((tag) => `</${tag}>`),
    fc.constantFrom(
      "tea ",
      "thé 茶 🍵",
      "1 < 2 ",
      "&lt;b&gt;",
      "&copy ",
      "&#x1F375;",
      "&nothing; ",
      "<!-- <b> -->",
      "<!doctype html>",
    ),
    fc.constantFrom("<script>a<b && '</div>'</script>", "<title>a &amp; <b></TITLE>"),
  );
  fc.assert(
    fc.property(joined(piece, 20), (html) => {
      expect([events(html), events(Buffer.from(html))]).toEqual(Array(2).fill(eventsOfHtmlparser2(html)));
    }),
    { numRuns: 500 },
  );
});

test("whatever the input, each element that opens closes", () => {
  const fragments = fc.constantFrom(
    ..."<>/!-=\"' &;?".split(""),
    "<p",
    "<svg",
    "</",
    "td",
    "a",
    "script",
    "<![CDATA[",
    "]]>",
  );
  fc.assert(
    fc.property(joined(fragments, 40), fc.boolean(), (html, isXhtml) => {
      let depth = 0;
      const close = () => expect(--depth).toBeGreaterThanOrEqual(0);
      parseHtml({ markup: html, isXhtml }, { open: () => depth++, close });
      expect(depth).toBe(0);
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ["<p>a<p>b", "[p]a[/p][p]b[/p]"],
  ["a<!-->b<!--->c<!-- --!>d", "abcd"],
  ["a<b class='cut short", "a"],
  ["<svg><path/><title>t</title></svg><i/>a", "[svg][path][/path][title]t[/title][/svg][i]a[/i]"],
  ["<svg><![CDATA[a<b]]></svg><![CDATA[c]]>", "[svg]a<b[/svg]"],
])("%s is read as the HTML standard has it", (html, expected) => expect(events(html)).toBe(expected));

test.each([
  ["<script/><p>a</p>", "[script][/script][p]a[/p]"],
  ["<p><![CDATA[a<b]]><br/></p>", "[p]a<b[br][/br][/p]"],
  ["<title>a <![CDATA[& b]]></title>", "[title]a & b[/title]"],
  ['<?xml version="1.0"?><!DOCTYPE html [<!ENTITY a "b">]><?pi a>b?><p>c</p>', "[p]c[/p]"],
  ['<h:html xmlns:h="http://www.w3.org/1999/xhtml"><h:style>a</h:style></h:html>', "[html][style]a[/style][/html]"],
])("the XHTML %s is read as XML has it, and the same once it is converted", (xhtml, expected) => {
  expect([events(xhtml, true), events(xhtmlToHtml(xhtml))]).toEqual([expected, expected]);
});
