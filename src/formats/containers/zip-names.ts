// A zip that Windows wrote has its names in the code page of its locale, and does not say which.
import { isUtf8 } from "node:buffer";
import { type Entry, getFileNameLowLevel } from "yauzl";

const UTF8_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;
const SAMPLED_NAMES = 500;
/** The share of the characters beyond ASCII that must look like words of the encoding's language. */
const MIN_SCORE = 0.7;

const RUSSIAN_WORD =
  /(?<![\p{L}\u2500-\u259f])(?:[А-ЯЁ]?[а-яё]+|[А-ЯЁ]+)(?:[А-ЯЁ][а-яё]{2,})*(?![\p{L}\u2500-\u259f])/gu;
/** An accented letter of CP437 and the byte after it make one character, which then stands among Latin letters. */
const JAPANESE_WORD = /[\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e]{2,}|(?<![a-z])[\u3040-\u30ff\u4e00-\u9fff](?![a-z])/gi;
/** Where the common characters of Shift_JIS end. Russian letters, read in pairs, mostly give the rare ones. */
const LAST_COMMON_LEAD = 0x98;

export function namesOf(entries: readonly Entry[]): string[] {
  const isLegacy = ({ fileNameRaw, extraFields }: Entry): boolean =>
    !isUtf8(fileNameRaw) && !extraFields.some(({ id }) => id === UNICODE_PATH_FIELD);
  const sample = entries.filter(isLegacy).slice(0, SAMPLED_NAMES);
  const decoder = decoderFor(sample.map(({ fileNameRaw }) => fileNameRaw));
  return entries.map((entry) => {
    const { fileNameRaw, extraFields } = entry;
    // In Shift_JIS a character's second byte may be that of a backslash.
    if (decoder && isLegacy(entry)) return decoder(fileNameRaw).replaceAll("\\", "/");
    // macOS and Linux write UTF-8 without the flag.
    return getFileNameLowLevel(isUtf8(fileNameRaw) ? UTF8_FLAG : 0, fileNameRaw, extraFields, false);
  });
}

/** Null stands for CP437, which is the format's default. */
function decoderFor(names: readonly Buffer[]): ((name: Buffer) => string) | null {
  if (names.length === 0) return null;
  const bytes = Buffer.from(names.map((name) => name.toString("latin1")).join("/"), "latin1");
  const [russian, japanese] = [new TextDecoder("ibm866"), new TextDecoder("shift_jis")];
  const asJapanese = japanese.decode(bytes);
  const asRussian = russian.decode(bytes).replaceAll("№", " ");
  // A letter by itself is more likely the French "à".
  const russianScore = /[а-яё]{2}/i.test(asRussian) ? shareOf(asRussian, RUSSIAN_WORD) : 0;
  const japaneseScore = asJapanese.includes("\ufffd") ? 0 : shareOf(asJapanese, JAPANESE_WORD) * commonShareOf(bytes);
  if (Math.max(russianScore, japaneseScore) < MIN_SCORE) return null;
  const isJapanese = japaneseScore > russianScore || (japaneseScore === russianScore && /[ぁ-ヶ]{2}/.test(asJapanese));
  return (name) => (isJapanese ? japanese : russian).decode(name);
}

function shareOf(text: string, word: RegExp): number {
  return (text.match(word)?.join("").length ?? 0) / (text.match(/\P{ASCII}/gu)?.length ?? 1);
}

function commonShareOf(bytes: Buffer): number {
  const pairs = bytes.toString("latin1").match(/[\x81-\x9f\xe0-\xfc]./gs) ?? [];
  return pairs.filter((pair) => pair.charCodeAt(0) <= LAST_COMMON_LEAD).length / Math.max(1, pairs.length);
}
