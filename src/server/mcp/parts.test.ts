import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { MAX_PART_LENGTH, partsOf } from "./parts.ts";
import { sectionAt } from "./tools.ts";

const numbered = (count, line) => Array.from({ length: count }, (_, i) => line(i));
const textsOf = (blocks) => partsOf(blocks).map(({ markdown }) => markdown);

test("a long table repeats its header, a long sample its fences, and a long list counts on", () => {
  const cells = numbered(6000, (i) => ({
    kind: "text",
    text: `cell${i}`,
    cell: { table: 0, row: i >> 1, column: i & 1 },
  }));
  const tables = textsOf(cells);
  expect(tables.length).toBeGreaterThan(1);
  for (const table of tables) expect(table).toMatch(/^\| cell0 \| cell1 \|\n\| --- \| --- \|\n.*\|$/s);
  expect(tables.join("").match(/cell(?![01] )\d+/g)).toEqual(cells.slice(2).map(({ text }) => text));

  const lines = numbered(3000, (i) => `  call(${i});`);
  const samples = textsOf([{ kind: "code", text: lines.join("\n") }]);
  for (const sample of samples) expect(sample).toMatch(/^```\n.*\n```$/s);
  expect(samples.join("\n").match(/^ .*/gm)).toEqual(lines);

  const item = { depth: 1, numbered: true, continued: false };
  expect(textsOf(numbered(3000, (i) => ({ kind: "text", text: `step ${i + 1}`, item })))[1]).toMatch(
    /^(\d+)\. step \1\n/,
  );
});

test("no part is too long or empty, and no text is lost", () => {
  const text = fc
    .tuple(fc.constantFrom("x", "x ", "x\n", "*x", "x`", "😀x", "&a;x"), fc.nat(12_000))
    .map(([bit, count]) => `x${bit.repeat(count)}`);
  const cell = fc.record({ table: fc.nat(1), row: fc.nat(3), column: fc.nat(3) });
  const block = fc.record(
    { kind: fc.constantFrom("text", "code", "heading", "definition"), text, cell },
    { requiredKeys: ["kind", "text"] },
  );
  const countIn = (texts) => texts.join("").split("x").length;
  fc.assert(
    fc.property(fc.array(block, { maxLength: 8 }), (blocks) => {
      const parts = textsOf(blocks);
      for (const part of parts)
        expect(part.length > 0 && part.length <= MAX_PART_LENGTH && part.isWellFormed()).toBe(true);
      expect(countIn(parts)).toBeGreaterThanOrEqual(countIn(blocks.map(({ text }) => text)));
    }),
  );
});

test("links read back as they were given, whatever their text, in parts that are not too long", () => {
  const bit = fc.constantFrom(..."x!*_`[]()<>\\|&#:-", "&amp;", "x x", "😀", "](http://b.test/)");
  const word = fc.array(bit, { minLength: 1, maxLength: 4 }).map((bits) => bits.join(""));
  const path = fc.constantFrom("", "a_(b", "a)", "?a&copy;", "?a|b", "?`a\\", "x".repeat(3000));
  const run = fc.tuple(fc.oneof(word, fc.constantFrom("", " x ", `${" long".repeat(900)} `)), word, path);
  const markdown = new MarkdownIt({ html: true });
  markdown.normalizeLink = (url) => url;
  fc.assert(
    fc.property(fc.constantFrom("text", "heading"), fc.array(run, { minLength: 1, maxLength: 12 }), (kind, runs) => {
      let text = "x";
      const links = runs.map(([before, label, rest]) => {
        text += before + label;
        return { start: text.length - label.length, end: text.length, url: `http://a.test/${rest}` };
      });
      const parts = textsOf([{ kind, text, links }]);
      for (const part of parts) expect(part.length).toBeLessThanOrEqual(MAX_PART_LENGTH);
      const tokens = parts.flatMap((part) => markdown.parse(part, {})).flatMap(({ children }) => children ?? []);
      expect(tokens.filter(({ type }) => !/^(?:text|link_open|link_close)$/.test(type))).toEqual([]);
      expect(
        tokens.flatMap((token, i) =>
          token.type === "link_open" ? [[tokens[i + 1].content, token.attrGet("href")]] : [],
        ),
      ).toEqual(links.map(({ start, end, url }) => [text.slice(start, end), url]));
      expect(
        tokens
          .map(({ content }) => content)
          .join("")
          .replaceAll(" ", ""),
      ).toBe(text.replaceAll(" ", ""));
    }),
  );
});

test("a section goes on past a note's heading", () => {
  const blocks = [
    { kind: "heading", text: "Water", level: 3, anchor: "water", section: 0 },
    { kind: "definition", text: "heat", anchor: "heat", section: 1 },
    { kind: "heading", text: "Note", level: 3, section: 0 },
    { kind: "text", text: "Not boiling.", section: 1 },
    { kind: "heading", text: "Leaves", level: 3, anchor: "leaves", section: 4 },
  ];
  expect(sectionAt(blocks, "water")).toEqual(blocks.slice(0, 4));
  expect(sectionAt(blocks, "heat")).toEqual(blocks.slice(1, 4));
});

test("a fragment names a PDF's page, or an anchor however it is escaped", () => {
  const pages = [1, 2, 2, 3].map((page) => ({ kind: "text", text: "Tea", page }));
  expect(sectionAt(pages, "page=2")).toEqual(pages.slice(1, 3));
  const heading = { kind: "heading", text: "Thé", anchor: "thé", level: 2 };
  expect(sectionAt([heading], "th%C3%A9")).toEqual([heading]);
});
