import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { docx, failure, paragraph, read, relationships, xlsx, zip } from "../../../test/support/documents.ts";
import { fixture } from "../../../test/support/old-office.ts";
import { secretIn } from "../secrets/secret-files.ts";

const HTML = '<html><head><meta charset="windows-1251"><style>p{}</style></head><body><p>Чай</p><footer>End</footer>';
const MHT = `MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p>caf=C3=A9</p>\r\n--b--\r\n`;
const RTF = String.raw`{\rtf1\ansi caf\'e9}`;

describe("a file is read as what it is", () => {
  test.each([
    ["RTF", "a.doc", RTF, ["café"]],
    ["RTF", "a.docx", RTF, ["café"]],
    ["HTML", "a.doc", iconv.encode(HTML, "cp1251"), ["Чай", "End"]],
    ["MHTML", "a.doc", MHT, ["café"]],
    ["text", "a.doc", "Dear Ann,\r\n\r\nif a <b then tea.", ["Dear Ann,", "if a <b then tea."]],
    ["text", "a.rtf", "Tea", ["Tea"]],
    ["empty", "a.doc", "", []],
    ["Graphviz", "a.dot", "digraph { tea }", ["digraph { tea }"]],
    ["gettext", "a.pot", 'msgid "Tea"', ['msgid "Tea"']],
    ["docx", "a.doc", zip({ "word/document.xml": paragraph("Tea") }), ["Tea"]],
    ["xlsx", "a.xls", xlsx({ Teas: "" }), ["Teas"]],
    ["xlsx", "a.docx", xlsx({ Teas: "" }), ["Teas"]],
    ["a bare table", "a.xls", "\ufeff\n<TABLE><TR><TD>Tea</TD><TD>4</TD></TR></TABLE>", ["Tea", "4"]],
    ["UTF-16 with tabs", "a.xls", Buffer.from("\ufeffЧай\t4,5\r\n茶\t6", "utf16le"), ["Чай\t4,5", "茶\t6"]],
  ])("%s named %s", async (_, name, body, texts) => {
    expect(await read(name, body)).toMatchObject({ type: name.slice(2), texts });
  });

  test.each([
    ["cyrillic.doc", "a.docx", "Сноска"],
    ["cyrillic.doc", "a.rtf", "Сноска"],
    ["cyrillic.xls", "a.doc", "Расходы"],
    ["cyrillic.rtf", "a.txt", "Сноска"],
    ["cyrillic.word.xml", "a.doc", "Колонтитул"],
    ["cyrillic.excel.xml", "a.xls", "Ячейка\t-42\t19.99\t3.14159\t7.50%\t2024-03-15"],
  ])("%s named %s", async (file, name, text) => {
    expect((await read(name, fixture(file))).texts).toContain(text);
  });

  test("wherever in memory it starts", async () => {
    const body = Buffer.concat([Buffer.alloc(1), fixture("western.ppt")]).subarray(1);
    const headers = { "content-type": "application/octet-stream" };
    expect((await read("download", "", { body, headers })).type).toBe("ppt");
  });

  test("and text under an Office name is still checked for secrets", () => {
    expect(secretIn("export.xls", Buffer.from("name,url,username,password\na,b,c,d\n"))).not.toBeNull();
    expect(secretIn("export.xls", fixture("western.xls"))).toBeNull();
  });

  test("or fails with a cause, wherever Office's XML is changed", async () => {
    const files = ["word", "excel"].map((kind) =>
      fixture(`cyrillic.${kind}.xml`)
        .toString()
        .replace(/(<Row.{0,300}булок.*<\/Row>)/s, ""),
    );
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...files), fc.nat(), fc.constantFrom(...'<>/"-9e\0'), async (file, at, put) => {
        const place = at % file.length;
        const result = await read("a.xls", file.slice(0, place) + put + file.slice(place + 1));
        expect(result.type ?? result.detail).toMatch(/^(?:xls$|its? )/);
      }),
      { numRuns: Number(process.env.FC_RUNS ?? 30) },
    );
  });
});

describe("an altChunk", () => {
  const withChunk = (name, content, after = paragraph("After")) =>
    docx(
      `<w:altChunk r:id="rId0"/>${after}`,
      {},
      { "word/_rels/main.xml.rels": relationships(["aFChunk", `/${name}`]), [name]: content },
    );

  test.each([
    ["a.html", "caf&eacute;"],
    ["a.dat", "<html><body>café"],
    ["a.rtf", RTF],
    ["a.mht", MHT],
    ["a.txt", "café"],
    ["a.docx", docx(paragraph("café"))],
  ])("named %s is read in its place", async (name, content) => {
    expect((await read("a.docx", withChunk(name, content))).texts).toEqual(["café", "After"]);
  });

  test("that is damaged fails the file only if it is all of it", async () => {
    expect((await read("a.docx", withChunk("a.docx", "PK\x03\x04"))).texts).toEqual(["After"]);
    expect(await read("a.docx", withChunk("a.docx", "PK\x03\x04", ""))).toEqual(
      failure("unreadable", expect.stringContaining("cut short")),
    );
  });

  test("cannot nest without end", async () => {
    const nested = Array(12)
      .fill()
      .reduce((inner) => withChunk("a.docx", inner), docx(""));
    expect(await read("a.docx", nested)).toEqual(failure("too-large", expect.stringContaining("nests deeper")));
  });
});

test("Excel's East Asian formats show dates and times", async () => {
  const cells = [
    [57, 45366],
    [31, 45366],
    [55, 0.5],
    [27, 45366.75],
  ];
  const styles = `<cellXfs>${cells.map(([id]) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs>`;
  const rows = cells.map(([, value], i) => `<row><c s="${i}"><v>${value}</v></c></row>`).join("");
  expect((await read("a.xlsx", xlsx({ A: rows }, { styles }))).texts.slice(1)).toEqual([
    "2024-03-15",
    "2024年3月15日 (2024-03-15)",
    "12:00:00",
    "2024-03-15 18:00",
  ]);
});
