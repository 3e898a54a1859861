import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { failure, read } from "../../../test/support/documents.ts";
import { compoundFile, fixture, join, placed, u16, u32, wide } from "../../../test/support/old-office.ts";
import { readDocument } from "../readers.ts";
import { CompoundFile } from "./compound-file.ts";

const KEYS = "title author heading body item cell note comment header box sheet".split(" ");
const LANGUAGES = Object.entries({
  western:
    "Crème brûlée|Zoë Müller|Préparation|Fouettez les œufs – “doucement”.|Vanille|Sucré|Très chaud|À vérifier|En-tête|Encadré|Dépenses",
  cyrillic:
    "Годовой отчёт|Иван Петров|Введение|Съешь ещё этих мягких булок.|Пункт|Ячейка|Сноска|Замечание|Колонтитул|Надпись|Расходы",
  japanese: "年次報告書|山田太郎|はじめに|東京で会議を開きます。|項目|表のセル|脚注です|要確認|ヘッダー|囲み記事|経費",
}).map(([language, texts]) => [language, Object.fromEntries(texts.split("|").map((text, i) => [KEYS[i], text]))]);

const unreadable = (words) => failure("unreadable", expect.stringContaining(words));
const readFixture = (name) => read(name, fixture(name));

describe.each(LANGUAGES)("LibreOffice's %s", (language, words) => {
  const head = { title: words.title, meta: { author: words.author }, date: Date.UTC(2009, 5, 15, 10, 30) };

  test.each(["doc", "rtf"])("%s has its body in order, and then what surrounds it", async (type) => {
    const document = await readFixture(`${language}.${type}`);
    expect(document).toMatchObject({ ...head, type });
    expect(document.blocks.slice(0, 7)).toMatchObject([
      { text: words.heading, level: 2 },
      { text: words.body, section: 0 },
      { text: "Link 漢字" },
      { text: words.item, item: { depth: 1, numbered: true } },
      { text: "A1", cell: { table: 0, row: 0, column: 0 } },
      { text: words.cell, cell: { table: 0, row: 1, column: 1 } },
      { text: "End" },
    ]);
    expect(document.texts.slice(7).sort()).toEqual([words.note, words.comment, words.header, words.box].sort());
  });

  test("xls has its values as they are shown, and strings that span records", async () => {
    const document = await readFixture(`${language}.xls`);
    expect(document).toMatchObject({ ...head, type: "xls" });
    expect(document.texts).toEqual([
      words.sheet,
      `${words.cell}\t-42\t19.99\t3.14159\t7.5%\t15.03.2024 (2024-03-15)`,
      `${words.cell}!\t-84`,
      words.comment,
      "Long",
      ...Array.from({ length: 400 }, (_, i) => `${words.body} ${i}`),
      "plain ".repeat(1500) + words.cell,
    ]);
  });

  test("ppt has its slides, notes and comments, and no prompts", async () => {
    const document = await readFixture(`${language}.ppt`);
    expect(document).toMatchObject({ ...head, type: "ppt" });
    expect(document.blocks).toMatchObject([
      { text: words.heading, level: 2 },
      { text: words.body, item: { depth: 1 } },
      { text: words.item },
      { text: words.note, section: 0 },
      { text: "Slide 2", level: 2 },
      { text: words.box },
      { text: "A1", cell: { row: 0, column: 0 } },
      { text: words.cell, cell: { row: 0, column: 1 } },
      { text: words.comment },
    ]);
  });
});

test.each([
  ["dot", "cyrillic.dot", "Введение"],
  ["xlt", "cyrillic.xlt", "Расходы"],
  ["pps", "cyrillic.ppt", "Введение"],
  ["pot", "cyrillic.ppt", "Введение"],
])("a %s is read, and keeps its type", async (type, name, first) => {
  const document = await read(`A.${type.toUpperCase()}`, fixture(name));
  expect([document.type, document.texts[0]]).toEqual([type, first]);
});

describe("Word", () => {
  test("after a fast save has the pieces in their order, and nothing stale", async () => {
    const pieces = [
      u32(0, 5, 8, 12, 14),
      ...[
        [0x40000000 + 2 * 1024, 0],
        [2048, 0],
        [0x40000000 + 2 * 1029, 0x182],
        [0x40000000 + 2 * 1039, 0],
      ].map(([offset, modifier]) => join(u16(0), u32(offset), u16(modifier))),
    ];
    const table = join([2], u32(join(...pieces).length), ...pieces);
    const main = placed(4096, [
      [0, u16(0xa5ec, 193, 0, 0, 0, 0x4)],
      [0x4c, u32(14)],
      [0x1a2, u32(0, table.length)],
      [1024, Buffer.from("caf\xe9 gonestale \x94\r", "latin1")],
      [2048, wide("мир")],
    ]);
    expect((await read("a.doc", compoundFile({ WordDocument: main, "0Table": table }))).texts).toEqual(["café мир”"]);
  });

  test.each([
    [0x409, "cp1252", "Crème brûlée"],
    [0x419, "cp1251", "Отчёт"],
    [0x409, "cp1251", "Этот отчёт набран в английской версии программы"],
    [0x411, "cp932", "東京で会議"],
  ])("95 in language %i has text in %s", async (language, encoding, text) => {
    const bytes = iconv.encode(`${text}\r\x13 PAGE \x147\x15\r`, encoding);
    const main = placed(4096, [
      [0, u16(0xa5dc, 104, 0, language)],
      [24, u32(768)],
      [0x34, u32(bytes.length)],
      [768, bytes],
    ]);
    expect((await read("a.doc", compoundFile({ WordDocument: main }))).texts).toEqual([text, "7"]);
  });
});

describe("Excel", () => {
  const record = (type, ...parts) => join(u16(type, join(...parts).length), ...parts);
  const double = (value) => Buffer.from(Float64Array.of(value).buffer);

  test.each([
    [1252, "Dépenses"],
    [1251, "Расходы"],
    [932, "経費"],
  ])("95 has text in code page %i, and dates from 1904", async (codePage, text) => {
    const bytes = iconv.encode(text, `cp${codePage}`);
    const Book = join(
      record(0x809, u16(0x500, 5)),
      record(0x42, u16(codePage)),
      record(0x22, u16(1)),
      record(0xe0, u16(0, 14)),
      record(0x85, u32(0), u16(0), [bytes.length], bytes),
      record(0x0a),
      record(0x809, u16(0x500, 0x10)),
      record(0x204, u16(0, 0, 0, bytes.length), bytes),
      record(0x203, u16(0, 1, 0), double(366)),
      record(0x205, u16(0, 2, 0), [1, 0]),
      record(0x0a),
    );
    expect((await read("a.xls", compoundFile({ Book }))).texts).toEqual([text, `${text}\t1905-01-01\tTRUE`]);
  });

  test("that a script exports as bare records, in any order, is read", async () => {
    const cells = [record(0x203, u16(1, 0, 0), double(0.1 + 0.2)), record(0x204, u16(0, 0, 0, 3), "Tea")];
    expect((await read("a.xls", join(record(0x809, u16(0, 0x10, 0, 0)), ...cells, record(0x0a)))).texts).toEqual([
      "Tea",
      "0.3",
    ]);
  });

  test("has a string that changes its width between records, and skips its reading", async () => {
    const Workbook = join(
      record(0x809, u16(0x600, 5)),
      record(0xfc, u32(2, 2), u16(5), [0xc], u16(1), u32(6), "Tea"),
      record(0x3c, [1], wide("茶道"), "runs", "ph"),
      record(0x3c, "onet", u16(4), [0], "next"),
      record(0x0a),
      record(0x809, u16(0x600, 0x10)),
      ...[0, 1].map((i) => record(0xfd, u16(i, 0, 0), u32(i))),
      record(0x0a),
    );
    expect((await read("a.xls", compoundFile({ Workbook }))).texts).toEqual(["Tea茶道", "next"]);
  });

  test("that is only protected against changes is read", async () => {
    expect((await readFixture("protected.xls")).texts).toContain("Sucré!\t-84");
  });
});

describe("PowerPoint", () => {
  const record = (type, ...parts) => join(u16(0, type), u32(join(...parts).length), ...parts);

  test("after a fast save has the last version of each slide, and no deleted one", async () => {
    const parts = [];
    const append = (part) => join(...parts.slice(0, parts.push(part) - 1)).length;
    const document = (...slides) =>
      record(
        0x3e8,
        record(
          0xff0,
          ...slides.flatMap(([id, title]) => [
            record(0x3f3, u32(id, 0, 1, 255 + id, 0)),
            record(0xf9f, u32(0)),
            record(0xfa8, title),
          ]),
        ),
      );
    const slide = (text) =>
      record(0x3ee, record(0xf004, record(0xf00d, record(0xf9f, u32(4)), record(0xfa0, wide(text)))));
    const save = (previous, ...objects) => {
      const directory = append(record(0x1772, u32((objects.length << 20) | 1, ...objects.map(append))));
      return append(record(0xff5, u32(0, 0, previous, directory, 1, 5, 0)));
    };
    const first = save(0, document([2, "Old"], [3, "Kept"], [4, "Gone"]), slide("stale"), slide("same"), slide("gone"));
    const last = save(first, document([3, "Kept"], [2, "New"]), slide("fresh"));
    const file = compoundFile({
      "Current User": record(0xff6, u32(20, 0xe391c05f, last)),
      "PowerPoint Document": join(...parts),
    });
    expect((await read("a.ppt", file)).texts).toEqual(["Kept", "same", "New", "fresh"]);
  });
});

describe("a bad file", () => {
  const looped = compoundFile({ WordDocument: Buffer.alloc(9000) });
  looped.writeUInt32LE(2, 4096 + 4 * 3);

  test.each([
    ["a.doc", "needs a password", fixture("locked.doc")],
    ["a.xls", "needs a password", fixture("locked.xls")],
    [
      "a.ppt",
      "needs a password",
      compoundFile({ "Current User": u32(0, 0, 20, 0xf3d1c4df), "PowerPoint Document": [] }),
    ],
    ["a.doc", "needs a password", compoundFile({ EncryptedPackage: [] })],
    ["a.doc", "cut short", fixture("western.doc").subarray(0, 3000)],
    ["a.doc", "form a loop", looped],
    ["a.doc", "no document of Word", compoundFile({ Contents: [] })],
    ["a.doc", "WordPerfect", Buffer.from("\xffWPC", "latin1")],
    ["a.xls", "does not start as an Office document", Buffer.alloc(600)],
  ])("%s fails: %s", async (name, words, body) => {
    expect(await read(name, body)).toEqual(unreadable(words));
  });

  const STREAMS = [
    "WordDocument",
    "1Table",
    "Workbook",
    "Current User",
    "PowerPoint Document",
    "\x05SummaryInformation",
  ];
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 255, 127, 92, 123, 125))), {
    minLength: 1,
    maxLength: 40,
  });
  /** Changes bytes near those that are not zero, since most of a file is padding. */
  const mutator = (bytes) => {
    const used = [...bytes.keys()].filter((at) => bytes[at] !== 0);
    return (changes) => {
      const copy = Buffer.from(bytes);
      for (const [at, byte] of changes) copy[used[(at >> 2) % used.length] + (at & 3)] = byte;
      return copy;
    };
  };

  test.each(["western.doc", "japanese.xls", "protected.xls", "cyrillic.ppt", "japanese.rtf"])(
    "%s with any bytes changed is read, or fails with a cause",
    async (name) => {
      const type = name.slice(-3);
      const whole = fixture(name);
      const mutators = [mutator(whole)];
      if (type !== "rtf") {
        const file = new CompoundFile(whole);
        const streams = Object.fromEntries(STREAMS.filter((s) => file.has(s)).map((s) => [s, file.stream(s)]));
        for (const [stream, bytes] of Object.entries(streams)) {
          const mutate = mutator(bytes);
          mutators.push((changes) => compoundFile({ ...streams, [stream]: mutate(changes) }));
        }
      }
      await fc.assert(
        fc.asyncProperty(fc.constantFrom(...mutators), edits, async (mutate, changes) => {
          const outcome = await readDocument(type, { url: "file:///a", body: mutate(changes), type }).then(
            () => "read",
            (error) => error.reason ?? error.stack,
          );
          expect(["read", "unreadable", "too-large"]).toContain(outcome);
        }),
        { numRuns: Number(process.env.FC_RUNS ?? 100) },
      );
    },
  );
});
