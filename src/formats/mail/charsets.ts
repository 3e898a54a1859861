// Mail programs label text with their own default, or not at all, so a label is checked against the bytes.
import { isAscii, isUtf8 } from "node:buffer";
import libmime from "libmime";
import { decode, encodingOf } from "../decode.ts";

const SAMPLE_BYTES = 32_768;
/** Fewer bytes than this of another encoding may be valid UTF-8 by chance. */
const MIN_UTF8_EVIDENCE = 6;
const OTHER_CYRILLIC = new Map([
  ["KOI8-R", "windows-1251"],
  ["KOI8-U", "windows-1251"],
  ["windows-1251", "KOI8-R"],
]);

export function decodeMailText(bytes: Buffer, label: string | undefined): string {
  if (/utf-?7$/i.test(label ?? "") && isAscii(bytes)) return fromUtf7(bytes.toString());
  if (/2022-?kr$/i.test(label ?? "") && isAscii(bytes)) return decode(toEucKr(bytes.toString()), "EUC-KR");
  const encoding = mailEncodingOf(bytes, label);
  if (encoding !== "ISO-2022-JP") return decode(bytes, encoding);
  // Joined encoded words have two escapes in a row, which a browser's decoder takes for an error.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences
  return decode(Buffer.from(bytes.toString("latin1").replace(/\x1b\([BJ](?=\x1b)/g, ""), "latin1"), encoding);
}

export function mailEncodingOf(bytes: Buffer, label: string | undefined): string {
  const name = libmime.normalizeCharset(label);
  if (/^utf-16/i.test(name) && bytes.includes(0)) return encodingOf(bytes, name);
  if (isAscii(bytes)) return bytes.includes("\x1b$B") || bytes.includes("\x1b$@") ? "ISO-2022-JP" : "UTF-8";
  // With the label UTF-8, bytes that are not valid in it have their encoding detected.
  const labelled = encodingOf(bytes, /2022|^hz|^utf/i.test(name) ? "utf-8" : name);
  const sample = bytes.toString("latin1", 0, SAMPLE_BYTES);
  const isWestern = labelled === "windows-1252" || labelled === "ISO-8859-15";
  const highBytes = count(sample, /[\x80-\xff]/g);
  if (isUtf8(bytes) && (isWestern || highBytes >= MIN_UTF8_EVIDENCE)) return "UTF-8";
  // Western words have an accented letter here and there. Those of other scripts are made of nothing else.
  const isOtherScript = isWestern && 2 * count(sample, /(?<=[\x80-\xff]{2})[\x80-\xff]/g) > highBytes;
  const isUnlabelled = isWestern || label === undefined || /2022|^utf/i.test(name);
  if (isUnlabelled && !isUtf8(bytes) && isShiftJis(bytes.subarray(0, SAMPLE_BYTES))) return "Shift_JIS";
  return withCyrillicCase(bytes.subarray(0, SAMPLE_BYTES), isOtherScript ? encodingOf(bytes, "utf-8") : labelled);
}

/** The detector needs more text than a subject has. Other text is seldom valid Shift_JIS with hiragana in it. */
function isShiftJis(sample: Buffer): boolean {
  const text = decode(sample, "Shift_JIS");
  return !text.slice(0, -1).includes("\ufffd") && /\P{ASCII}\p{sc=Hiragana}|\p{sc=Hiragana}\P{ASCII}/u.test(text);
}

/** KOI8 and Windows-1251 have their cases the other way round, so the wrong one of them gives "пРИВЕТ". */
function withCyrillicCase(sample: Buffer, encoding: string): string {
  const other = OTHER_CYRILLIC.get(encoding);
  if (other === undefined) return encoding;
  const text = decode(sample, encoding);
  return count(text, /[а-я][А-Я]{2}/g) > count(text, /[А-Я][а-я]{2}/g) ? other : encoding;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** RFC 2152, in which Exchange wrote its reports. Browsers' decoders lack it. */
function fromUtf7(text: string): string {
  return text.replace(/\+([A-Za-z\d+/]*)-?/g, (_, base64: string) => {
    const units = Buffer.from(base64, "base64");
    const whole = units.subarray(0, units.length & ~1);
    return base64 === "" ? "+" : whole.swap16().toString("utf16le");
  });
}

/** RFC 1557: between shift out and shift in, the bytes are EUC-KR's without their top bit. */
function toEucKr(text: string): Buffer {
  const raised = (run: string): string =>
    run.replace(/[!-~]/g, (byte) => String.fromCharCode(byte.charCodeAt(0) | 0x80));
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the shifts
  const shifted = text.replaceAll("\x1b$)C", "").replace(/\x0e([^\x0f\n]*)\x0f?/g, (_, run: string) => raised(run));
  return Buffer.from(shifted, "latin1");
}
