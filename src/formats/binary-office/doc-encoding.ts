import { encodingOf } from "../decode.ts";
import { codePageOfCharset, WESTERN } from "../office/code-pages.ts";
import type { DocFile } from "./doc-file.ts";
import type { Piece } from "./doc-pieces.ts";

const MACINTOSH = 10000;
const SAMPLE_BYTES = 32_768;
const FONT_CHARSET = 4;
const PRIMARY_LANGUAGE_MASK = 0x3ff;
/** Windows' ids of the languages that do not use the Western code page. Chinese needs its region too. */
const LANGUAGES: [codePage: number, ids: number[]][] = [
  [874, [0x1e]],
  [932, [0x11]],
  [936, [0x804, 0x1004]],
  [949, [0x12]],
  [950, [0x404, 0xc04]],
  [1250, [0x05, 0x0e, 0x15, 0x18, 0x1a, 0x1b, 0x1c, 0x24]],
  [1251, [0x02, 0x19, 0x22, 0x23, 0x2f]],
  [1253, [0x08]],
  [1254, [0x1f]],
  [1255, [0x0d]],
  [1256, [0x01, 0x29]],
  [1257, [0x25, 0x26, 0x27]],
];

/** For each font of Word 6, its code page if it has one of its own. Each entry starts with its length. */
export function codePagesOfFonts(file: DocFile): (number | undefined)[] {
  const fonts = file.isWord6 ? file.part("fonts") : [];
  const codePages: (number | undefined)[] = [];
  for (let at = 2; at < fonts.length; at += 1 + fonts[at]) {
    const codePage = codePageOfCharset(fonts[at + FONT_CHARSET]);
    // Fonts for any language claimed to be Western before Windows 95.
    codePages.push(codePage === WESTERN ? undefined : codePage);
  }
  return codePages;
}

/**
 * The code page of the text that is not in Unicode. Word 6 does not state it, so it is that of the properties or of
 * Word's own language. Russian or Greek typed into an English Word shows in the text alone.
 */
export function codePageOfText(file: DocFile, pieces: readonly Piece[], ofProperties: number | undefined): number {
  if (!file.isWord6) return WESTERN;
  const { isMacintosh, language } = file.word6Text;
  if (isMacintosh) return MACINTOSH;
  const stated =
    LANGUAGES.find(([codePage]) => codePage === ofProperties) ??
    LANGUAGES.find(([, ids]) => ids.includes(language) || ids.includes(language & PRIMARY_LANGUAGE_MASK));
  if (stated) return stated[0];
  const texts = pieces.map(({ start, end, offset }) => file.main.subarray(offset, offset + end - start));
  const sample = Buffer.concat(texts, Math.min(SAMPLE_BYTES, pieces.at(-1)?.end ?? 0));
  // Western words hardly ever have three accented letters in a row.
  if ((sample.toString("latin1").match(/[\xc0-\xff]{3,}/g)?.length ?? 0) < 2) return WESTERN;
  const detected = encodingOf(sample, "utf-8");
  return detected === "ISO-8859-7" ? 1253 : Number(/^windows-(\d+)$/.exec(detected)?.[1] ?? WESTERN);
}
