import { isAscii, isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import chardet from "chardet";
import { decodeBuffer, getEncoding } from "encoding-sniffer";
import { ResultType, Sniffer } from "encoding-sniffer/sniffer";
import { UnreadableDocumentError } from "../document/document.ts";
import { unmarkedUtf16 } from "./utf-16.ts";

/** The standard looks for `<meta charset>` in the first 1,024 bytes. Browsers look further, and pages rely on that. */
const CHARSET_SEARCH_BYTES = 16_384;
const SNIFFED_BYTES = 64;
const BYTE_ORDER_MARK_BYTES = 3;
const SAMPLE_BYTES = 32_768;
/** chardet's confidence in a multi-byte encoding when the only evidence is that the bytes are valid in it. */
const BASELINE_CONFIDENCE = 10;

/** Decodes bytes to text. Without a `charset`, an HTML or XML declaration in the bytes is used. */
export function decode(body: Buffer, charset: string | undefined): string {
  try {
    return decodeBuffer(body, { userEncoding: encodingOf(body, charset), maxBytes: BYTE_ORDER_MARK_BYTES });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new UnreadableDocumentError(
      "unreadable",
      `its character encoding${charset ? `, ${charset},` : ""} is one that browsers refuse too; save it as UTF-8`,
    );
  }
}

/** The encoding that `decode` would use for a file, found from a sample of it. */
export async function encodingOfFile(path: string | Buffer, charset: string | undefined): Promise<string> {
  const sample: Buffer[] = [];
  for await (const chunk of createReadStream(path, { highWaterMark: SAMPLE_BYTES })) {
    if (sample.length === 0 || !isAscii(chunk)) sample.push(chunk);
    if (sample.length === 8) break;
  }
  return encodingOf(Buffer.concat(sample), charset);
}

/** A UTF-8 label is trusted only if the bytes are valid UTF-8, since servers and templates apply it to everything. */
export function encodingOf(body: Buffer, charset: string | undefined): string {
  const maxBytes = charset === undefined ? CHARSET_SEARCH_BYTES : BYTE_ORDER_MARK_BYTES;
  const sniffer = new Sniffer({ transportLayerEncodingLabel: charset, defaultEncoding: "utf-8", maxBytes });
  // The sniffer would read on after a `meta` element, though nothing later can overrule that.
  for (let at = 0; at < maxBytes && (at === 0 || sniffer.resultType > ResultType.META_TAG); at += SNIFFED_BYTES)
    sniffer.write(body.subarray(at, at + SNIFFED_BYTES));
  const named = sniffer.encoding;
  // A label that fits no byte of the text is a server's default.
  const utf16 = sniffer.resultType === ResultType.BOM ? undefined : unmarkedUtf16(body);
  if (utf16 || named !== "UTF-8") return utf16 ?? named;
  // ISO-2022-JP uses only ASCII bytes, so it would pass for UTF-8.
  if (isAscii(body) && body.includes("\x1b$B")) return "ISO-2022-JP";
  return isUtf8(body) ? named : detect(sampleOf(body));
}

/** The phrases that contain non-ASCII bytes. Markup and numbers would bias chardet towards English. */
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
    .find(({ name, confidence }) => confidence > BASELINE_CONFIDENCE || /^(?:windows|ISO-8859|KOI8)/.test(name));
  return getEncoding(new Uint8Array(), { userEncoding: best?.name, defaultEncoding: "windows-1252" });
}
