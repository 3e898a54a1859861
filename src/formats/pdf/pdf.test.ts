import { expect, test } from "vitest";
import { failure, read } from "../../../test/support/documents.ts";
import { drawn, pdf, stream } from "../../../test/support/pdf.ts";

const PROSE = "The leaves are picked by hand in spring, and are dried at once over low heat.";
const textsOf = async (...pages) => (await read("a.pdf", pdf(pages))).texts;

test("blocks know their page, and a page without text keeps its number", async () => {
  const { blocks, type } = await read("a.pdf", pdf([["First."], [], ["Third."]]));
  expect([type, blocks]).toMatchObject([
    "pdf",
    [
      { text: "First.", page: 1 },
      { text: "Third.", page: 3 },
    ],
  ]);
});

test("lines make paragraphs, which a gap, an indent or a bullet ends", async () => {
  const lines = [
    "Green tea is steamed soon after it is picked, so",
    "that it keeps its colour for a year or even more.",
  ];
  const indented = { text: "Black tea is left to wither and then it is rolled.", x: 90 };
  const { blocks } = await read("a.pdf", pdf([[...lines, indented, "", PROSE, "\x95 Sencha", "\x95 Matcha"]]));
  expect(blocks.map(({ text }) => text)).toEqual([lines.join(" "), indented.text, PROSE, "Sencha", "Matcha"]);
  expect(blocks.map(({ item }) => item?.depth)).toEqual([undefined, undefined, undefined, 1, 1]);
});

test("a sentence runs on into the next column", async () => {
  expect(await textsOf(["The kettle must not", { text: "boil for long.", x: 320, y: 708 }])).toEqual([
    "The kettle must not boil for long.",
  ]);
});

test("a broken word is mended, over pages too, and a compound keeps its hyphen", async () => {
  const first = [
    "Some half-dried leaves undergo fermen-",
    "tation, but the other leaves stay half-",
    "dried or are sent on for the final oxi-",
  ];
  expect(await textsOf(first, ["dation in the sun."])).toEqual([
    "Some half-dried leaves undergo fermentation, but the other leaves stay half-dried or are sent on for the final oxidation",
    "in the sun.",
  ]);
});

test("running headers appear once and page numbers never, while other lines at the edge stay", async () => {
  const page = (number) => [
    { text: "Tea Board Report", y: 760 },
    { text: `Order ${4700 + number}`, y: 720 },
    { text: PROSE, y: 600 },
    PROSE,
    { text: `Page ${number} of 3`, y: 40 },
  ];
  const texts = (await textsOf(page(1), page(2), page(3))).filter((text) => !text.includes(PROSE));
  expect(texts).toEqual(["Tea Board Report", "Order 4701", "Order 4702", "Order 4703"]);
});

test("headings are told by their size, or by the outline", async () => {
  const headingsOf = async (file) =>
    (await read("a.pdf", file)).blocks.flatMap(({ level, text }) => (level ? [[level, text]] : []));
  const sized = pdf([[{ text: "Teas", size: 20 }, PROSE, { text: "Green", size: 14 }, PROSE]]);
  expect(await headingsOf(sized)).toEqual([
    [1, "Teas"],
    [2, "Green"],
  ]);
  const outlined = pdf([[PROSE], [PROSE, "2.1 A cup of tea", PROSE]], { outline: [["A cup of tea", 2]] });
  expect(await headingsOf(outlined)).toEqual([[1, "2.1 A cup of tea"]]);
});

test.each([
  ["Annual Report", "Annual Report"],
  ["Microsoft Word - draft3", "All About Tea"],
  ["paper.dvi", "All About Tea"],
  ["Untitled-1", "All About Tea"],
])("with %j in its metadata, the title is %j", async (Title, title) => {
  const page = [{ text: "All About", size: 24 }, { text: "Tea", size: 24 }, PROSE];
  expect((await read("a.pdf", pdf([page], { info: { Title } }))).title).toBe(title);
});

test("it has a date and a language, and its file's name if nothing stands out", async () => {
  const file = pdf([[PROSE]], { info: { CreationDate: "D:20240131093000+01'00'" }, catalog: "/Lang (de-CH)" });
  expect(await read("tea notes.pdf", file)).toMatchObject({
    title: "tea notes.pdf",
    date: Date.UTC(2024, 0, 31, 8, 30),
    language: "de-ch",
  });
});

test("a failure names its cause", async () => {
  const key = `<${"ab".repeat(32)}>`;
  const locked = pdf([[PROSE]], {
    trailer: `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`,
  });
  expect(await read("a.pdf", locked)).toEqual(failure("unreadable", expect.stringContaining("encrypted")));
  for (const body of ["%PDF-1.4 and nothing else", ""])
    expect(await read("a.pdf", body)).toEqual(failure("unreadable", expect.stringContaining("damaged")));
});

test.each([
  [
    "a footnote's mark",
    "(Grown in Assam) Tj /F1 6 Tf 4 Ts (3) Tj /F1 10 Tf 0 Ts ( on 9 km) Tj /F1 6 Tf 4 Ts (2) Tj",
    "Grown in Assam 3 on 9 km2",
  ],
  ["a mark before its note", "/F1 6 Tf 4 Ts (3) Tj /F1 10 Tf 0 Ts (Harvest of May) Tj", "3 Harvest of May"],
  [
    "accents before their letters",
    "[(du) -333 (th) -111 (\\264) 444 (e) -444 (\\140) 444 (a) -333 (boire)] TJ",
    "du thé à boire",
  ],
  ["an accent after its letter", "[(Curac) 416 (\\270) -83 (ao)] TJ", "Curaçao"],
  ["a raised accent", "[(Un) ] TJ 2 Ts [-450 (\\264)] TJ 0 Ts [500 (Etat)] TJ", "Un État"],
  ["an accent that is drawn beside a letter", "(don\\264t use `tea`) Tj", "don´t use `tea`"],
  ["letter spacing", "2 Tc (GREEN TEA) Tj", "GREEN TEA"],
  ["letter spacing by kerns", "[(H) -200 (O) -200 (T) -550 (T) -200 (E) -200 (A)] TJ", "HOT TEA"],
  ["single letters", "(Grades A B C D) Tj", "Grades A B C D"],
  ["a line that is drawn twice", "(Strong tea) Tj 0.3 0 Td (Strong tea) Tj", "Strong tea"],
  ["a word that is drawn twice", "[(Very hot) 1370 (hot tea)] TJ", "Very hot tea"],
  ["letters that are drawn twice", "[(T) 590 (Te) 540 (ee) 540 (e)] TJ", "Tee"],
])("words stay as they are read with %s", async (_, operators, text) => {
  expect(await textsOf(stream(`BT /F1 10 Tf 72 700 Td ${operators} ET`))).toEqual([text]);
});

const utf16 = (text) => Buffer.from(text, "utf16le").swap16().toString("hex");
const span = (text, operators) => `/Span << /ActualText <FEFF${utf16(text)}> >> BDC ${operators} EMC`;

/** Reads a line in a font whose glyphs `a`, `b` and so on stand for the texts in `glyphs`. */
async function textIn(glyphs, operators) {
  const pairs = glyphs.map((text, i) => `<${(0x61 + i).toString(16)}> <${utf16(text)}>`);
  const extra = [
    stream(
      `1 begincodespacerange <00> <ff> endcodespacerange ${pairs.length} beginbfchar ${pairs.join(" ")} endbfchar`,
    ),
    "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding /ToUnicode 1 0 R >>",
  ];
  const resources = "/ExtGState << /G << /Font [2 0 R 10] >> >>";
  const page = stream(`BT /G gs 72 700 Td ${operators} ET`);
  return (await read("a.pdf", pdf([page], { extra, resources }))).texts.join("\n");
}

test.each([
  ["a vowel that is drawn before its letter", ["ि", "द", "न"], `(X ) Tj ${span("दि", "(ab) Tj")} (c) Tj`, "X दिन"],
  ["one glyph for several letters", ["日"], `(a) Tj ${span("本", "(a) Tj")} ${span("語", "(a) Tj")}`, "日本語"],
  ["a span inside a span", [], span("Tea", `(X) Tj ${span("no", "(Y) Tj")} /P BMC (Z) Tj EMC (Z) Tj`), "Tea"],
  ["a span in PDFDocEncoding", [], "(Th) Tj /Span << /ActualText (\\351) >> BDC (X) Tj EMC", "Thé"],
  ["a hyphen that stands for nothing", [], `(fermen) Tj ${span("", "(-) Tj")} 0 -12 Td (tation) Tj`, "fermentation"],
  ["a span that is never closed", [], "/Span << /ActualText (no) >> BDC (Tea) Tj", "Tea"],
  ["a span whose text is no string", [], "/Span << /ActualText 7 >> BDC (Tea) Tj EMC /Span /P1 BDC EMC", "Tea"],
  ["one glyph for a letter and its mark", ["த", "ழ்", "க"], "(ab) Tj 12 0 Td (c) Tj", "தழ்க"],
])("it reads the text that is meant by %s", async (_, glyphs, operators, text) => {
  expect(await textIn(glyphs, operators)).toBe(text);
});

const apart = (...texts) => texts.map((text) => `/P BMC (${text}) Tj EMC`).join(" ");
const HEBREW = [..."תהחם"];

test.each([
  ["word by word", HEBREW, apart("dc ", "ba"), "תה חם"],
  ["letter by letter", HEBREW, apart(..."dc ba"), "תה חם"],
  ["from the right", HEBREW, `18 0 Td ${apart("ba")} -18 0 Td ${apart("dc")}`, "תה חם"],
  ["around Latin words and a number", HEBREW, apart("dc ", "X ", "1", "2 ", "ba"), "תה X 12 חם"],
  ["inside an English line", HEBREW, apart("SAY ", "dc ", "ba ", "TO THEM"), "SAY תה חם TO THEM"],
  ["with a ligature", ["س", "لا", "م"], "(cba) Tj", "سلام"],
  ["with spans", ["م"], `(a) Tj ${span("لا", "(X) Tj")} ${span("س", "(Y) Tj")}`, "سلام"],
])("right-to-left text is in reading order when it is drawn %s", async (_, glyphs, operators, text) => {
  expect(await textIn(glyphs, operators)).toBe(text);
});

test("a form's values and the comments follow their page, but not a password", async () => {
  const annotations = [
    "/Subtype /Widget /FT /Tx /T (tea) /V (Sencha)",
    "/Subtype /Widget /FT /Ch /T (size) /V (l) /Opt [[(s) (Small)] [(l) (Large)]]",
    "/Subtype /Widget /FT /Tx /T (pin) /Ff 8192 /V (secret)",
    "/Subtype /Text /Contents (Too hot?)",
    "/Subtype /FreeText /DA (/F1 9 Tf) /Contents (Paid)",
  ];
  const onPage = `/Annots [${annotations.map((entries) => `<< /Rect [0 0 99 20] ${entries} >>`).join(" ")}]`;
  expect((await read("a.pdf", pdf([["Order"]], { onPage }))).texts).toEqual([
    "Order",
    "Too hot?",
    "Paid",
    "Sencha",
    "Large",
  ]);
});

test.each([
  ["a highlight with no area", "/Subtype /Highlight /Contents (Check this)", "Check this"],
  ["a hidden note", "/Subtype /Text /F 2 /Contents (Check this)", "Check this"],
  ["a note in UTF-16", "/Subtype /Text /Contents <FEFF04270430043900208336>", "Чай 茶"],
  ["a note in rich text alone", "/Subtype /Text /RC (<body><p>Th\\303\\251 <b>vert</b></p></body>)", "Thé vert"],
  ["a stamp that only draws its words", "/Subtype /Stamp /AP << /N 1 0 R >>", "Approved"],
  ["a text box that only draws its words", "/Subtype /FreeText /DA (/F1 9 Tf) /AP << /N 1 0 R >>", "Approved"],
  ["a link's description", "/Subtype /Link /Contents (Our shop)", "Our shop"],
  ["an attached file's name", "/Subtype /FileAttachment /FS << /F (prices.xls) >>", "prices.xls"],
])("it reads %s", async (_, entries, text) => {
  const font = "/Resources << /Font << /F1 2 0 R >> >>";
  const extra = [stream("BT /F1 9 Tf 2 2 Td (Approved) Tj ET", `/Subtype /Form /BBox [0 0 99 20] ${font}`)];
  const onPage = `/Annots [<< /Rect [0 0 99 20] ${entries} >>]`;
  expect((await read("a.pdf", pdf([["Order"]], { extra, onPage }))).texts).toEqual(["Order", text]);
});

test("a page is a scan if it has a picture or outlined letters, and no more text than a stamp", async () => {
  const extra = [stream("\xff", "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8")];
  const picture = (width, height) => `q ${width} 0 0 ${height} 0 0 cm /I Do Q`;
  const pages = [
    [picture(612, 792), true],
    [`${picture(612, 792)} ${drawn(["Fax 12:40"])}`, true],
    ["0 0 m 5 9 l 9 0 l f ".repeat(50), true],
    [`${picture(612, 792)} 3 Tr ${drawn(["Recognised before"])}`, false],
    [`${picture(612, 792)} ${drawn([PROSE, PROSE])}`, false],
    [`${picture(200, 200)} ${drawn(["A figure"])}`, false],
    ["", false],
  ];
  const file = pdf(
    pages.map(([content]) => stream(content)),
    { extra, resources: "/XObject << /I 1 0 R >>" },
  );
  expect((await read("a.pdf", file)).scan.pages.map(({ number }) => number)).toEqual(
    pages.flatMap(([, isScan], i) => (isScan ? i + 1 : [])),
  );
  expect(await read("a.pdf", pdf([stream("0 0 9 9 re f")]))).toMatchObject({ nameOnly: { reason: "scan" } });
});
