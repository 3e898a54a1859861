import fc from "fast-check";
import { expect, test } from "vitest";
import { CitationChecker } from "./checker.ts";

const SECRET = "sk-0123456789";
const PASSAGES = ["Read argv[2] first.", "See https://tea.example/guide for more.", "Third."].map((quote, i) => ({
  url: `https://example.com/${i + 1}#part`,
  title: `Page ${i + 1}`,
  type: "html",
  section: null,
  quote,
  code: [],
}));

function check(...pieces) {
  const checker = new CitationChecker(PASSAGES, [SECRET]);
  const text = pieces.map((piece) => checker.push(piece)).join("") + checker.end();
  return { text, cited: checker.cited.map((passage) => PASSAGES.indexOf(passage) + 1), invented: checker.invented };
}

test.each([
  ["Hot [3], not boiling [1][3].", "Hot [1], not boiling [2][1].", [3, 1], 0],
  ["Hot [2, 3] and wet [1-2].", "Hot [1][2] and wet [3][1].", [2, 3, 1], 0],
  ["Hot [^2], wet 【2】, dry [Source 2].", "Hot [1], wet [1], dry [1].", [2], 0],
  ["Hot【2†L1-L2】【3†source】, wet [2†L4]［3，9］.", "Hot[1][2], wet [1][2].", [2, 3], 1],
  ["Hot [7]. Wet [0]. Dry [2, 9].", "Hot. Wet. Dry [1].", [2], 3],
  ["Odd [[9]3]", "Odd […3]", [], 1],
  ["Use `rows[7]`, or argv[2] [3].", "Use `rows[7]`, or argv[2] [1].", [3], 0],
  ["```\nx = [7]\n```\nSo [1].", "```\nx = [7]\n```\nSo [1].", [1], 0],
  ["See https://made.example/up.", "See (link removed).", [], 1],
  [
    "See https://tea.example/guide, and https://example.com/3.",
    "See https://tea.example/guide, and https://example.com/3.",
    [3],
    0,
  ],
  [`The key is ${SECRET}.`, "The key is ….", [], 0],
  ["\x1b[2Jclear\u202e", "[2Jclear", [], 0],
])("checks %j", (given, text, cited, invented) => {
  expect(check(given)).toEqual({ text, cited, invented });
});

test("lets the same text through however it is split, and never a key", () => {
  const bits = [
    "[",
    "]",
    "1",
    "9",
    ", ",
    "-",
    " ",
    "\n",
    "`",
    "```",
    "argv",
    "†L1",
    "【",
    "】",
    "Source ",
    "http",
    "://",
    "www.",
    "a.b",
    "😀",
    "sk-",
    SECRET,
  ];
  const given = fc
    .array(fc.constantFrom(...bits, "[2]", "https://example.com/1#"), { maxLength: 25 })
    .map((all) => all.join(""));
  fc.assert(
    fc.property(given, (text) => {
      const whole = check(text);
      expect(check(...text.split(""))).toEqual(whole);
      expect(whole.text).not.toContain(SECRET);
    }),
    { numRuns: 3000 },
  );
});
