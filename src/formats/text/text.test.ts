import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { failure, read } from "../../../test/support/documents.ts";
import { splitLongText } from "./plain.ts";

describe("plain text", () => {
  const text = "Thé vert\nchaud\n\nThé noir";
  test.each([
    ["a BOM", Buffer.from(`\ufeff${text}`)],
    ["UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["CRLF", Buffer.from(text.replaceAll("\n", "\r\n"))],
  ])("with %s reads like clean text", async (_, body) => {
    expect(await read("Thés.txt", body)).toMatchObject({
      title: "Thés.txt",
      type: "txt",
      texts: ["Thé vert\nchaud", "Thé noir"],
    });
  });

  test("is decoded as its label says, and markup in it has no say", async () => {
    const headers = { "content-type": "text/plain; charset=windows-1252" };
    expect((await read("a", Buffer.from("Thé", "latin1"), { headers })).texts).toEqual(["Thé"]);
    expect((await read("a.txt", '<meta charset="koi8-r"> é')).texts).toEqual(['<meta charset="koi8-r"> é']);
  });

  test.each(["a.txt", "a.md", "a.csv", "a.ts"])("%s fails if it is binary", async (name) => {
    const bytes = Uint8Array.from({ length: 2000 }, (_, i) => (i * 37) % 256);
    expect(await read(name, bytes)).toEqual(failure("unreadable", expect.stringContaining("binary")));
  });

  test("has underlined headings", async () => {
    const { title, blocks } = await read("a.rst", "====\nTeas\n====\n\nGreen\n-----\nIs steamed.");
    expect([title, blocks]).toMatchObject([
      "Teas",
      [{ level: 1 }, { level: 2, text: "Green" }, { text: "Is steamed.", section: 1 }],
    ]);
  });

  test("is cut into pieces between words only", () => {
    const run = fc
      .tuple(fc.constantFrom("a", "ab ", "a b\n", "a\n\n"), fc.nat(9000))
      .map(([unit, times]) => unit.repeat(times));
    const words = (whole) => whole.split(/\s+/).join(" ");
    fc.assert(
      fc.property(
        fc.array(run, { maxLength: 5 }),
        (runs) => words([...splitLongText(runs.join(""))].join(" ")) === words(runs.join("")),
      ),
      { numRuns: 30 },
    );
    expect([...splitLongText("a line\n".repeat(10_000))].length).toBeGreaterThan(4);
  });
});

test("source code keeps its indents, and goes by its own extension", async () => {
  const code = "struct tea {\n\n\tint cups;\n};";
  expect(await read("tea.H", code)).toMatchObject({
    type: "h",
    title: "tea.H",
    blocks: [{ kind: "code", text: code }],
  });
});

test.each([
  ["a.csv", 'tea,note\r\nSencha,"hot, ""green""\r\nand fresh"\r\n', ["tea\tnote", 'Sencha\thot, "green" and fresh']],
  ["a.csv", "tea;price\nSencha;4,50", ["tea\tprice", "Sencha\t4,50"]],
  ["a.csv", "sep=|\na|b,c", ["a\tb,c"]],
  ["a.csv", 'a,,c\n"unclosed,b\n5" pot,d', ["a\t\tc", '"unclosed\tb', '5" pot\td']],
  ["a.tsv", "a,b\tc", ["a,b\tc"]],
])("%s with %j has a block for each row", async (name, body, texts) => {
  expect(await read(name, body)).toMatchObject({ type: name.slice(2), texts });
});

describe("Markdown", () => {
  const head = {
    title: "Tea: a guide",
    description: "All about it",
    language: "de",
    date: Date.UTC(2024, 2, 1),
    texts: ["Heading"],
  };
  test.each([
    '---\r\ntitle: "Tea: a guide"\r\nimages:\r\n- a\r\nauthor:\r\n  title: Dr\r\ndescription: >\r\n  All about\r\n  it\r\nlang: de # German\r\ndate: 2024-03-01\r\n---\r\n',
    '\ufeff+++\ntitle = "Tea: a guide"\ndescription = "All about it"\nlanguage = "de"\ndate = 2024-03-01\n[extra]\ntitle = "No"\n+++\n',
  ])("has its head from front matter: %j", async (matter) => {
    expect(await read("a.md", `${matter}# Heading`)).toMatchObject(head);
  });

  test.each([
    ["Tea: a guide", "Tea: a guide"],
    ["'Tea''s best' # isn't it", "Tea's best"],
    ["'Tea's best'", "Tea's best"],
    ['"Th\\xe9 \\"vert\\""', 'Thé "vert"'],
    ["|-\n  Green\n  tea", "Green tea"],
    ["1.10", "1.10"],
    ["*alias", "Heading"],
  ])("takes the title %j from front matter that has errors", async (value, title) => {
    expect((await read("a.md", `---\ntags: [a\ntitle: ${value}\n---\n# Heading`)).title).toBe(title);
  });

  test("keeps prose between two rules", async () => {
    expect((await read("a.md", "---\nJust words\n\n---\nMore")).texts).toEqual(["Just words", "More"]);
  });

  test("goes by its first heading, or else by its name", async () => {
    expect((await read("a.md", "Badge\n\n# Green *tea*")).title).toBe("Green tea");
    expect((await read("a.md", "Words\n\n## Usage")).title).toBe("a.md");
  });

  test("has GitHub's anchors", async () => {
    const headings = ["What's `new_in` v2.0?", "Thé & café", "Use", "Use", "Use-1", "[Linked](a.md) ![logo](a.png)"];
    const { blocks } = await read("a.md", headings.map((text) => `## ${text}`).join("\n"));
    expect(blocks.map(({ anchor }) => anchor)).toEqual([
      "whats-new_in-v20",
      "thé--café",
      "use",
      "use-1",
      "use-1-1",
      "linked-",
    ]);
  });

  test("has links and images as a web page does", async () => {
    const { links, images } = await read(
      "a.md",
      '[b](b.md#top) <a href="/c">c</a> https://example.org/d `[no](e)` ![A pot](pot.png)',
    );
    expect(links).toEqual(["https://example.com/files/b.md", "https://example.com/c", "https://example.org/d"]);
    expect(images).toMatchObject([{ url: "https://example.com/files/pot.png", alt: "A pot" }]);
  });

  test("loses no text to a tag that it only mentions", async () => {
    expect((await read("a.md", "Put a <script> tag in.\n\nThen reload.")).texts).toEqual([
      "Put a <script> tag in.",
      "Then reload.",
    ]);
  });

  test("fails if a link definition makes it swell", async () => {
    const source = `[a]: /${"x".repeat(50_000)}\n\n${"[a] ".repeat(5000)}`;
    expect(await read("a.md", source)).toEqual(failure("too-large", expect.stringContaining("expands")));
  });
});

test.each([
  "---\ntags:\n  - green tea # the best\n  - 'Japan'\naliases: [Sencha]\nlayout: post\n---",
  '---\nKeywords: ["green tea", Japan]\ncategory: Sencha\n---',
  '+++\ntags = ["green tea", "Japan"]\n[taxonomies]\ncategories = ["Sencha"]\n+++',
])("the keywords of front matter follow the text: %j", async (matter) => {
  expect((await read("a.md", `${matter}\nSteep it.`)).texts).toEqual(["Steep it.", "green tea, Japan, Sencha"]);
});

test("a Markdown footnote is text, and not a link's definition", async () => {
  expect(await read("a.md", "Tea[^1]\n\n[^1]: Assam")).toMatchObject({ texts: ["Tea[^1]", "[^1]: Assam"], links: [] });
});
