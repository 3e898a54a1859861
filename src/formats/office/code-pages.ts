// Windows names an encoding by a code page, and a font's encoding by a character set.
import iconv from "iconv-lite";

export const WESTERN = 1252;
/** Stands for the fonts, such as Wingdings, whose characters are pictures. */
export const SYMBOLS = 42;
const UTF_16 = 1200;

/** The default character set, 1, is missing, since it stands for the document's own code page. */
const CODE_PAGES_OF_CHARSETS: Record<number, number | undefined> = {
  0: WESTERN,
  2: SYMBOLS,
  77: 10000,
  78: 932,
  79: 949,
  80: 936,
  81: 950,
  85: 10006,
  86: 10081,
  87: 874,
  88: 10029,
  89: 10007,
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
  254: 437,
  255: 850,
};

/** The code pages that iconv-lite does not know by their numbers. Excel has two numbers of its own. */
const NAMES: Record<number, string | undefined> = {
  [UTF_16]: "utf16le",
  10000: "macintosh",
  10001: "cp932",
  10002: "cp950",
  10003: "cp949",
  10006: "macgreek",
  10007: "maccyrillic",
  10008: "cp936",
  10029: "maccenteuro",
  10081: "macturkish",
  32768: "macintosh",
  65001: "utf8",
};

export function codePageOfCharset(charset: number): number | undefined {
  return CODE_PAGES_OF_CHARSETS[charset];
}

export function isDoubleByte(codePage: number | undefined): boolean {
  return codePage === 932 || codePage === 936 || codePage === 949 || codePage === 950;
}

/** An unknown code page is read as the Western one, which keeps at least the ASCII. */
export function decodeCodePage(bytes: Buffer, codePage: number): string {
  if (codePage === SYMBOLS) return bytes.toString("latin1").replace(/[\x80-\xff]/g, " ");
  const name = NAMES[codePage] ?? `cp${codePage}`;
  return iconv.decode(bytes, iconv.encodingExists(name) ? name : `cp${WESTERN}`);
}
