import { expect, test } from "vitest";
import { pictureSidesOf } from "./picture-size.ts";

const padded = (hex: string): Buffer => Buffer.concat([Buffer.from(hex.replaceAll(" ", ""), "hex"), Buffer.alloc(30)]);
const RIFF = "52494646 00000000 57454250";

test.each([
  ["PNG", padded("89504e470d0a1a0a 0000000d 49484452 0000012c 000000c8")],
  ["GIF", padded("474946383961 2c01 c800")],
  ["JPEG with a table before its frame", padded("ffd8 ffe0 0004 0000 ffc4 0003 00 ffc2 0011 08 00c8 012c")],
  ["lossy WebP", padded(`${RIFF} 56503820 00000000 000000 9d012a 2c01 c800`)],
  ["lossless WebP", padded(`${RIFF} 5650384c 00000000 2f 2bc13100`)],
  ["extended WebP", padded(`${RIFF} 56503858 0a000000 00000000 2b0100 c70000`)],
  ["SVG", Buffer.from('<?xml version="1.0"?><svg stroke-width="2" width="300px"\nheight="200" viewBox="0 0 9 9">')],
])("the size of a %s is read", (_, head) => {
  expect(pictureSidesOf(head)).toEqual([300, 200]);
});

test("a file that is cut short, or whose size is in no pixels, gives none", () => {
  const heads = [Buffer.from("GIF89a"), padded("ffd8 ffe1 ffff"), Buffer.from('<svg width="10cm" viewBox="0 0 3 2"/>')];
  expect(heads.map(pictureSidesOf)).toEqual([[], [], []]);
});
