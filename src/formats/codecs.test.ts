import fc from "fast-check";
import { expect, test } from "vitest";
import { BlockSummaries } from "../document/block-summary.ts";
import { compressBody, decompressBody } from "../document/body.ts";
import { compressText, decompressText } from "../document/compression.ts";
import { newDocument, textOf } from "../document/document.ts";
import { decodeLinkTexts, encodeLinkTexts } from "../document/links.ts";
import { packBlocks } from "../document/packed-blocks.ts";
import { manyLines, oneLine, paragraphsOf } from "../document/plain-text.ts";
import { encodeDocument, StoredDocument } from "../document/stored-document.ts";
import { readFragment } from "./html/fragment.ts";

const text = fc.string({ unit: "binary", maxLength: 30 });
const block = fc.record({
  kind: fc.constantFrom("text", "heading", "definition", "lead", "code"),
  text: fc.tuple(text, fc.constantFrom(1, 1, 300)).map(([piece, times]) => piece.repeat(times)),
  anchor: fc.option(text, { nil: undefined }),
  section: fc.option(fc.nat(), { nil: undefined }),
  linked: fc.boolean(),
  level: fc.option(fc.integer({ min: 1, max: 6 }), { nil: undefined }),
  item: fc.option(
    fc.record({ depth: fc.integer({ min: 1, max: 15 }), numbered: fc.boolean(), continued: fc.boolean() }),
    { nil: undefined },
  ),
  cell: fc.option(fc.record({ table: fc.nat(), row: fc.nat(), column: fc.nat() }), { nil: undefined }),
  page: fc.option(fc.nat(), { nil: undefined }),
});
const documents = fc
  .record({
    title: text,
    description: text,
    blocks: fc.array(block, { maxLength: 40, size: "max" }),
    images: fc.array(fc.record({ url: text, alt: text })),
  })
  .map((parts) =>
    newDocument("html", {
      ...parts,
      blocks: parts.blocks.map((one, i) => ({ ...one, section: one.section && one.section % (i + 1) })),
    }),
  );

test("a document round-trips, less the blocks of its template", () => {
  fc.assert(
    fc.property(documents, fc.uniqueArray(fc.nat(39)), (document, indexes) => {
      const { blocks, images, ...head } = document;
      const template = indexes.filter((index) => index < blocks.length);
      const stored = new StoredDocument(encodeDocument(head, images, packBlocks(blocks, head).chunks), template);
      expect([stored.head, stored.images()]).toEqual([head, images]);
      const kept = blocks.filter((_, index) => !template.includes(index));
      const placeOf = (index) => (kept.includes(blocks[index]) ? kept.indexOf(blocks[index]) : undefined);
      expect(stored.blocks()).toEqual(kept.map((one) => ({ ...one, section: placeOf(one.section) })));
    }),
  );
});

test("block summaries keep each block's length and kind", () => {
  fc.assert(
    fc.property(documents, (document) => {
      const summaries = new BlockSummaries(packBlocks(document.blocks, document).summaries);
      const read = (_, i) => ({
        length: summaries.lengthOf(i),
        isLabel: summaries.isLabel(i),
        isLinked: summaries.isLinked(i),
      });
      expect(Array.from({ length: summaries.count - 1 }, read)).toEqual(
        document.blocks.map((one) => ({ length: one.text.length, isLabel: one.kind !== "text", isLinked: one.linked })),
      );
    }),
  );
});

test("link texts and bodies round-trip", () => {
  const linkText = fc.tuple(text.map(oneLine).filter(Boolean), fc.boolean());
  fc.assert(
    fc.property(fc.array(fc.array(linkText), { minLength: 1 }), fc.uint8Array(), (texts, body) => {
      const lines = texts.map((own) => own.map(([one, isOutside]) => (isOutside ? ` ${one}` : one)).join("\t"));
      expect(decodeLinkTexts(encodeLinkTexts(lines))).toEqual(texts);
      expect(new Uint8Array(decompressBody(compressBody(body)))).toEqual(body);
    }),
  );
});

test("compressed text round-trips, however it repeats, and a damaged byte is noticed", () => {
  const run = fc.tuple(text, fc.constantFrom(1, 2, 40, 3000)).map(([piece, times]) => piece.repeat(times));
  fc.assert(
    fc.property(fc.array(run), fc.nat(), (runs, place) => {
      const whole = [...runs, ...runs].join("");
      const stored = compressText(whole);
      expect(decompressText(stored)).toBe(whole);
      stored[1 + (place % (stored.length - 1))] ^= 4;
      expect(() => decompressText(stored)).toThrow("checksum");
    }),
    { numRuns: 300 },
  );
});

test("the HTML kernel tidies white space as the other formats do", () => {
  const unit = fc.constantFrom(..."ab   \n\r\t\x1b\x85\u00a0\u2003\ufeffé茶🍵", "long words go by");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40, size: "max" }), (raw) => {
      const [inText, inCode] = ["p", "pre"].map((tag) => readFragment(`<${tag}>${raw}`).blocks[0]?.text ?? "");
      expect([inText, inCode]).toEqual([oneLine(raw), manyLines(raw)]);
    }),
    { numRuns: 1000 },
  );
});

test("exported text reads back as the same paragraphs", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom("a", " ", "\n", "\r\n", "\t", "\x1b"), maxLength: 30 }), (raw) => {
      expect(paragraphsOf(textOf(paragraphsOf(raw)))).toEqual(paragraphsOf(raw));
    }),
    { numRuns: 1000 },
  );
});

test("a frame that is stored already keeps its meaning and its checksum", () => {
  const stored = Buffer.from("01dd760b7828f201677265656e207465612c20626c61636b0b0095616e64206d6f7265201f0000", "hex");
  expect(decompressText(stored)).toBe("green tea, black tea, and more green tea");
});
