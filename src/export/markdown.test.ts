import fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../../test/support/documents.ts";
import { oneLine } from "../document/plain-text.ts";
import { toMarkdown } from "./markdown.ts";

const fromHtml = async (html) => toMarkdown((await read("a.html", html)).blocks);

test("headings, terms and code", async () => {
  expect(await fromHtml("<h1>Tea</h1><h3>Green</h3><dl><dt>Sencha<dd>Steamed</dl><pre>a ``` b\n  c</pre>")).toBe(
    "# Tea\n\n### Green\n\n**Sencha**\n\nSteamed\n\n````\na ``` b\n  c\n````\n",
  );
  expect(toMarkdown([])).toBe("");
});

test("lists nest, count, and hold further blocks", async () => {
  const html =
    "<ol><li>Boil<ul><li>soft water<li>a kettle</ul><li><p>Pour</p><pre>a\nb</pre></ol><p>Then</p><ol><li>Drink</ol>";
  expect(await fromHtml(html)).toBe(
    "1. Boil\n   - soft water\n   - a kettle\n2. Pour\n\n   ```\n   a\n   b\n   ```\n\nThen\n\n1. Drink\n",
  );
});

test("cells keep their columns through spans and gaps, and two tables stay two", async () => {
  const html = `<table><tr><th>Tea<th>Cup<th>Pot<tr><td rowspan=2>a|b<td colspan=2><p>c<p>d<tr><td><td>e</table>
    <table><tr><td>f<td>g</table>`;
  expect(await fromHtml(html)).toBe(
    "| Tea | Cup | Pot |\n| --- | --- | --- |\n| a\\|b | c<br>d |  |\n|  |  | e |\n\n| f | g |\n| --- | --- |\n",
  );
});

test("a table that lays a page out, or holds a listing, is no table", async () => {
  expect(await fromHtml("<table><tr><td>Left<td><h1>Tea</h1><p>Words</table>")).toBe("Left\n\n# Tea\n\nWords\n");
  expect(await fromHtml("<table><tr><td>1<td><pre>a\nb</pre></table>")).toBe("1\n\n```\na\nb\n```\n");
});

test("a sheet's rows make a table, unless they are scattered", async () => {
  expect(toMarkdown((await read("a.csv", "a,b,c\n,,d")).blocks)).toBe(
    "| a | b | c |\n| --- | --- | --- |\n|  |  | d |\n",
  );
  const diagonal = Array.from({ length: 100 }, (_, i) => ({
    kind: "text",
    text: "x",
    cell: { table: 0, row: i, column: i },
  }));
  expect(toMarkdown(diagonal)).not.toContain("|");
});

test("text that means nothing to Markdown is not escaped", () => {
  const text = "snake_case is 2 * 3 < 7 & #1 at -5";
  expect(toMarkdown([{ kind: "text", text }])).toBe(`${text}\n`);
});

test("any text reads back as it was, wherever it stands", async () => {
  const text = fc
    .string({ unit: fc.constantFrom(..."a1 *_`#-+=>|[]()!<\\~.:&", "&lt;", "<b>"), maxLength: 8 })
    .map(oneLine)
    .filter(Boolean);
  await fc.assert(
    fc.asyncProperty(text, async (words) => {
      const blocks = [
        { kind: "heading", text: words, level: 2 },
        { kind: "text", text: words },
        { kind: "text", text: words, item: { depth: 1, numbered: false, continued: false } },
        { kind: "code", text: words },
        { kind: "text", text: `${words}\t${words}`, cell: { table: 0, row: 0, column: 0 } },
      ];
      expect((await read("a.md", toMarkdown(blocks))).texts).toEqual(Array(6).fill(words));
    }),
    { numRuns: 1000 },
  );
});
