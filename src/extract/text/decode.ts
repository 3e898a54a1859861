import { stripVTControlCharacters } from "node:util";
import { decode } from "../decode.ts";
import { Unreadable } from "../document.ts";
import { checkSize } from "../limits.ts";
import type { DocumentFile } from "../reading.ts";

const SAMPLE_LENGTH = 32_768;
/** A ninth of random bytes are control characters. A log or an old text has a stray one. */
const MAX_CONTROL_SHARE = 0.02;
/** Latin-1 read as UTF-8 loses its accented letters and is still worth having. Other scripts lose all. */
const MAX_UNDECODED_SHARE = 0.3;

/** The file's text, with `\n` for every line's end, and without the codes that colour a log. */
export function decodeText({ body, charset = "utf-8" }: DocumentFile): string {
  const text = decode(body, charset);
  const sample = text.slice(0, SAMPLE_LENGTH);
  const exceeds = (pattern: RegExp, share: number): boolean =>
    (sample.match(pattern)?.length ?? 0) > Math.max(2, share * sample.length);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: all but white space and a terminal's backspace and escape
  if (exceeds(/[\0-\x07\x0e-\x1a\x1c-\x1f]/g, MAX_CONTROL_SHARE))
    throw new Unreadable("unreadable", "it holds binary data, and not text");
  if (exceeds(/\ufffd/g, MAX_UNDECODED_SHARE))
    throw new Unreadable("unreadable", `its text is not in ${charset}; save it as UTF-8`);
  checkSize(text.length, 0);
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n");
}
