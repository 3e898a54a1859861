// Tesseract takes any input that it does not know for a list of paths and URLs, and opens those. So it is given only
// what starts exactly as a picture does.
import { UnreadableDocumentError } from "../../document/document.ts";
import { pictureSidesOf } from "../picture-size.ts";
import { MAX_SCAN_PAGES } from "./limits.ts";

const SIGNATURES = Object.entries({
  png: /^89504e470d0a1a0a/,
  jpg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
  tif: /^(?:49492a00|4d4d002a)/,
  bmp: /^424d.{8}00000000/,
});
const TIFF = { entryBytes: 12, width: 256, height: 257, short: 3 };
const BMP_CORE_HEADER_BYTES = 12;

/** The width and height of each page of a picture, in pixels. Only a TIFF has several. */
export function pagesOfPicture(file: Buffer): number[][] {
  const type = pictureTypeOf(file);
  if (!type) throw new UnreadableDocumentError("unreadable", "it is no PNG, JPEG, TIFF, BMP, GIF or WebP picture");
  let pages: number[][];
  try {
    pages = type === "tif" ? tiffPages(file) : [type === "bmp" ? bmpSides(file) : pictureSidesOf(file)];
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    pages = [];
  }
  if (pages.length > 0 && pages.every((sides) => sides.length === 2)) return pages;
  throw new UnreadableDocumentError("unreadable", "the picture is damaged, and states no size");
}

/** The usual extension of the picture that the file starts as. */
export function pictureTypeOf(file: Uint8Array): string | undefined {
  const start = Buffer.from(file.subarray(0, 12)).toString("hex");
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

function bmpSides(file: Buffer): number[] {
  if (file.readUInt32LE(14) === BMP_CORE_HEADER_BYTES) return [file.readUInt16LE(18), file.readUInt16LE(20)];
  // A negative height means that the top row comes first.
  return [file.readUInt32LE(18), Math.abs(file.readInt32LE(22))];
}

/** Each page has a directory: a count, that many entries of tag, type, count and value, and the next one's offset. */
function tiffPages(file: Buffer): number[][] {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  const isLittle = file[0] === 0x49;
  const [short, long] = [(at: number) => view.getUint16(at, isLittle), (at: number) => view.getUint32(at, isLittle)];
  const pages = new Map<number, number[]>();
  // A file that is cut short, or whose chain is a loop, keeps the pages before that.
  for (let at = long(4); at !== 0 && at + 2 <= file.length && !pages.has(at) && pages.size <= MAX_SCAN_PAGES; ) {
    const end = at + 2 + TIFF.entryBytes * short(at);
    if (end + 4 > file.length) break;
    const sides: number[] = [];
    for (let entry = at + 2; entry < end && sides.length < 2; entry += TIFF.entryBytes)
      if (short(entry) === TIFF.width || short(entry) === TIFF.height)
        sides.push((short(entry + 2) === TIFF.short ? short : long)(entry + 8));
    pages.set(at, sides);
    at = long(end);
  }
  return [...pages.values()];
}
