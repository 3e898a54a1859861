import { expect, test } from "vitest";
import { blocksOfRtf } from "./rtf.ts";

const r = String.raw;
const blocks = (source) => blocksOfRtf(Buffer.from(`{\\rtf1${source}}`, "latin1"));
const texts = (source) => blocks(source).map(({ text }) => text);

test.each([
  ["runs join into words", r`\ansi Dear {\b Pember}ton,\tab caf\'e9\par \{a\\b\}`, ["Dear Pemberton, café", r`{a\b}`]],
  ["line ends are no text", "one wo\r\nrd\\\nnext", ["one word", "next"]],
  ["the document's code page", r`\ansicpg1251 \'cc\'e8\'f0`, ["Мир"]],
  ["a Macintosh's code page", r`\mac caf\'8e`, ["café"]],
  ["DOS's code page", r`\pc caf\'82`, ["café"]],
  [
    "each font's code page",
    r`\deff1{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}{\f2 Arial CE;}}\'e4\'e0 {\f0 \'e9t\'e9} \f2 \'b9\plain  \'ff`,
    ["да été ą я"],
  ],
  ["a second byte that is ASCII", r`{\fonttbl\f0\fcharset128 M;}\f0 \'83e\'83X\'83g\'95\\`, ["テスト表"]],
  [
    "an associated double-byte font",
    r`{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset134 B;}}\f0\dbch\af1 \'d6\'d0\'ce\'c4`,
    ["中文"],
  ],
  [
    "Unicode without its fallback",
    "\\u1044?\\u1072\\'e0 {\\uc2\\u26481\\'93\\'8c}\\uc0\\u20140 \\u-10179\\u-8704 !",
    ["Да 東京😀!"],
  ],
  ["the Unicode one of two copies", "{\\upr{??}{\\*\\ud{\\u1044?a}}}", ["Дa"]],
  ["a field's result", r`{\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt shown}}`, ["shown"]],
  ["the base of ruby", r`{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(reading),base)}{\fldrslt}}`, ["base"]],
  ["no hidden or deleted text", r`a{\v b}{\deleted c}\v d\v0 e\-f`, ["aef"]],
  ["no pictures or unknown destinations", r`a{\pict 89ab}{\*\new x{y}}{\pict\bin3 }}}}b{\xe index}`, ["ab"]],
  [
    "notes after the body",
    r`{\header top}{\header top}word{\super\chftn}{\footnote\chftn  note} goes on`,
    ["word goes on", "top", "note"],
  ],
  [
    "a text box once",
    r`{\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt boxed\par}}{\shprslt boxed}}body`,
    ["body", "boxed"],
  ],
  ["nothing after the end", "kept}junk{", ["kept"]],
  ["what precedes a cut", "{{kept", ["kept"]],
])("RTF: %s", (_, source, expected) => {
  expect(texts(source)).toEqual(expected);
});

test("RTF has headings by style, lists and nested tables", () => {
  const source = r`{\stylesheet{Normal;}{\s2 heading 2;}{\*\cs9 heading 1;}}\s2 Head\par\pard{\listtext 1.\tab}item\par
\intbl a\cell\itap2 in\nestcell{\*\nesttableprops\nestrow}{\nonesttables\par}\itap1\cell\row b\cell\row\pard end`;
  expect(blocks(source)).toMatchObject([
    { text: "Head", level: 2 },
    { text: "item", item: { numbered: true } },
    { text: "a", cell: { table: 0, row: 0, column: 0 } },
    { text: "in", cell: { table: 1, row: 0, column: 0 } },
    { text: "b", cell: { table: 0, row: 1, column: 0 } },
    { text: "end", cell: undefined },
  ]);
});

test("RTF that has no text before a cut, or nests without end, is refused", () => {
  expect(() => texts(r`{\fonttbl{\f0 Gara`)).toThrow("damaged");
  expect(() => texts("{".repeat(20_000))).toThrow("nests deeper");
});
