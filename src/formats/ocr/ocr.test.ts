import fc from "fast-check";
import { expect, test } from "vitest";
import { scan } from "../../../test/support/scans.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { paragraphsOf } from "./paragraphs.ts";
import { pagesOfPicture } from "./pictures.ts";

const PICTURES = ["three.tif", "lease.jpg", "receipt.png", "receipt.bmp", "receipt.gif", "receipt.webp"].map(scan);

/** Each line is its text and its words' confidence. An empty one ends a paragraph. */
function printed(...lines) {
  const row = (level, confidence, text) => [level, ...Array(9).fill(1), confidence, text].join("\t");
  const rows = lines
    .filter(([text]) => text)
    .flatMap(([text, confidence = 95]) => [row(4, -1, ""), ...text.split(" ").map((word) => row(5, confidence, word))]);
  return [...rows, ...lines.map(([text]) => text)].join("\r\n");
}

test("lines are joined, and what Tesseract only guesses is dropped", () => {
  const output = printed(
    ["The leaves undergo fermen-"],
    ["tation at once."],
    [""],
    ["~ ee Sas", 20],
    [""],
    ["Paid", 60],
  );
  expect(paragraphsOf(output)).toEqual(["The leaves undergo fermentation at once.", "Paid"]);
});

test("Japanese loses its spaces and the breaks within a sentence, and Korean keeps its spaces", () => {
  const output = printed(
    ["東京 の 図書 館 は 毎週 月曜日 に 休館 する 予"],
    [""],
    ["定 です 。"],
    [""],
    ["서울의 도서관"],
  );
  expect(paragraphsOf(output)).toEqual(["東京の図書館は毎週月曜日に休館する予定です。", "서울의 도서관"]);
});

test("a picture states the size of each page", () => {
  expect(PICTURES.map((file) => pagesOfPicture(file).length)).toEqual([3, 1, 1, 1, 1, 1]);
  expect([pagesOfPicture(PICTURES[0])[2], pagesOfPicture(PICTURES[3])[0]]).toEqual([
    pagesOfPicture(PICTURES[2])[0],
    [580, 120],
  ]);
});

test("a damaged picture has a size or is refused", () => {
  const edits = fc.array(fc.tuple(fc.oneof(fc.nat(40), fc.nat()), fc.nat(255)), { maxLength: 30 });
  const property = fc.property(fc.constantFrom(...PICTURES), edits, fc.nat(20_000), (picture, changes, length) => {
    const file = Buffer.from(picture.subarray(0, length));
    for (const [at, value] of changes) file[at % file.length] = value;
    try {
      return pagesOfPicture(file).every((sides) => sides.length === 2 && sides.every(Number.isInteger));
    } catch (error) {
      return error instanceof UnreadableDocumentError;
    }
  });
  fc.assert(property, { numRuns: 2000 });
});
