// Recognises UTF-16 that has no byte order mark, as Windows programs and databases often write it.
import { isUtf8 } from "node:buffer";

const SAMPLE_BYTES = 2048;
/** In UTF-16 these are the high bytes of alphabets, or the low bytes of East Asian punctuation. Other text has none. */
const CONTROL_BYTE = /[^\t-\r\x20-\xff]/;
const NO_TEXT = /[^\P{Cc}\t-\r\p{Cf}]|\p{Cn}/gu;
/** Without the rarer Latin letters, which is what an array of small numbers looks like. */
const ALPHABETIC = /[\t-\r -\u00ff\u0370-\u08ff\u0e00-\u10ff]/g;
const EAST_ASIAN = /[\t-\r -\u00ff\u2010-\u27ff\u3000-\u30ff\u4e00-\u9fff\uac00-\udfff\uff00-\uffef]/g;
const PUNCTUATION = /[\t-\r -~、。，]/g;
const KANA = /[\u3041-\u30ff]/g;
/** The letters of India's scripts have a tab or a line end as their high byte. */
const INDIC = /[\u0900-\u0dff]/g;

export function unmarkedUtf16(body: Buffer): "UTF-16LE" | "UTF-16BE" | undefined {
  const sample = body.subarray(0, Math.min(SAMPLE_BYTES, body.length - (body.length % 2)));
  if (sample.length < 4 || !CONTROL_BYTE.test(sample.toString("latin1"))) return undefined;
  const [little, big] = [sample, Buffer.from(sample).swap16()].map((bytes) =>
    plausibility(bytes.toString("utf16le"), isUtf8(sample)),
  );
  return little === 0 && big === 0 ? undefined : little >= big ? "UTF-16LE" : "UTF-16BE";
}

/** 0 if this is no text. Any pair of ASCII letters makes a Chinese character, so those alone prove nothing. */
function plausibility(text: string, mayBeUtf8: boolean): number {
  const share = (pattern: RegExp): number => (text.match(pattern)?.length ?? 0) / text.length;
  if (share(NO_TEXT) > 0.02) return 0;
  const [alphabetic, punctuation] = [share(ALPHABETIC), share(PUNCTUATION)];
  const isAlphabetic = alphabetic > 0.55 || (punctuation > 0.1 && alphabetic + share(INDIC) > 0.9);
  const isEastAsian = share(EAST_ASIAN) > 0.97 && ((punctuation > 0.01 && !mayBeUtf8) || share(KANA) > 0.3);
  return isAlphabetic || isEastAsian ? 1 + alphabetic + punctuation : 0;
}
