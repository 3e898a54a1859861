import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeBlockSummaries, encodeBlockSummaries } from "../document/block-summary.ts";
import { compressBody, decompressBody } from "../document/body.ts";
import { newDocument, textOf } from "../document/document.ts";
import { decodeLinkTexts, encodeLinkTexts } from "../document/links.ts";
import { oneLine, paragraphsOf } from "../document/plain-text.ts";
import { encodeDocument, StoredDocument } from "../document/stored-document.ts";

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
      const stored = new StoredDocument(encodeDocument(document), template);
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
      const summaries = decodeBlockSummaries(encodeBlockSummaries(document)).slice(0, -1);
      expect(summaries).toMatchObject(
        document.blocks.map((one) => ({ length: one.text.length, isLabel: one.kind !== "text", isLinked: one.linked })),
      );
    }),
  );
});

test("link texts and bodies round-trip", () => {
  const linkText = fc.tuple(text.map(oneLine).filter(Boolean), fc.boolean());
  fc.assert(
    fc.property(fc.array(fc.array(linkText), { minLength: 1 }), fc.uint8Array(), (texts, body) => {
      expect(decodeLinkTexts(encodeLinkTexts(texts))).toEqual(texts);
      expect(new Uint8Array(decompressBody(compressBody(body)))).toEqual(body);
    }),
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
