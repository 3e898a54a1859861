import { isAscii, isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import chardet from "chardet";
import { decodeBuffer, getEncoding } from "encoding-sniffer";
import { Unreadable } from "../document/document.ts";

/** The standard stops looking for `<meta charset>` after 1,024 bytes. Browsers look on, and pages rely on it. */
const CHARSET_SEARCH_BYTES = 16_384;
const BYTE_ORDER_MARK_BYTES = 3;
const SAMPLE_BYTES = 32_768;
/** What chardet gives a multi-byte encoding when the bytes are valid in it, and nothing more speaks for it. */
const MERELY_VALID = 10;

/** Bytes as text. With no `charset`, they are taken for HTML or XML, which may name its own. */
export function decode(body: Buffer, charset: string | undefined): string {
  try {
    return decodeBuffer(body, { userEncoding: encodingOf(body, charset), maxBytes: BYTE_ORDER_MARK_BYTES });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Unreadable(
      "unreadable",
      `its character encoding${charset ? `, ${charset},` : ""} is one that browsers refuse too; save it as UTF-8`,
    );
  }
}

/** The encoding in which `decode` reads a file. It holds only a sample of the file in memory. */
export async function encodingOfFile(path: string | Buffer, charset: string | undefined): Promise<string> {
  const sample: Buffer[] = [];
  for await (const chunk of createReadStream(path, { highWaterMark: SAMPLE_BYTES })) {
    if (sample.length === 0 || !isAscii(chunk)) sample.push(chunk);
    if (sample.length === 8) break;
  }
  return encodingOf(Buffer.concat(sample), charset);
}

/** A label of UTF-8 is believed only if the bytes bear it out, since servers and templates put it on everything. */
function encodingOf(body: Buffer, charset: string | undefined): string {
  const maxBytes = charset === undefined ? CHARSET_SEARCH_BYTES : BYTE_ORDER_MARK_BYTES;
  const named = getEncoding(body, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8", maxBytes });
  if (named !== "UTF-8") return named;
  // This encoding has only ASCII's bytes, and so passes for UTF-8.
  if (isAscii(body) && body.includes("\x1b$B")) return "ISO-2022-JP";
  return isUtf8(body) ? named : detect(sampleOf(body));
}

/** The phrases and cells that are not ASCII. With markup and columns of figures, chardet would take all for English. */
function sampleOf(body: Buffer): Buffer {
  let sample = "";
  for (const [phrase] of body.toString("latin1").matchAll(/(?:[^<>",;\t\r\n]|, ){1,1000}/g)) {
    if (/[\x80-\xff]/.test(phrase)) sample += `${phrase} `;
    if (sample.length >= SAMPLE_BYTES) break;
  }
  return Buffer.from(sample, "latin1");
}

function detect(sample: Buffer): string {
  // UTF-8 with a stray byte, or cut inside a character, is still UTF-8.
  const count = (pattern: RegExp): number => sample.toString().match(pattern)?.length ?? 0;
  if (count(/[^\p{ASCII}\ufffd]/gu) >= count(/\ufffd/g)) return "UTF-8";
  const best = chardet
    .analyse(sample)
    .find(({ name, confidence }) => confidence > MERELY_VALID || /^(?:windows|ISO-8859|KOI8)/.test(name));
  return getEncoding(new Uint8Array(), { userEncoding: best?.name, defaultEncoding: "windows-1252" });
}
