import { isAscii } from "node:buffer";
import type { HeaderLine } from "@zone-eu/mailsplit";
import libmime from "libmime";
import { oneLine } from "../../document/plain-text.ts";
import { decodeMailText } from "./charsets.ts";

/** Encoded words are mislabelled as often as bodies are, so their bytes are decoded in the same way. */
class HeaderDecoder extends libmime.Libmime {
  override decodeWord(charset: string, encoding: string, text: string): string {
    return decodeMailText(Buffer.from(super.decodeWord("binary", encoding, text), "latin1"), charset.split("*")[0]);
  }
}
const decoder = new HeaderDecoder();

/** The header fields of a message or of one of its parts. */
export class HeaderFields {
  /** One character for each byte. */
  readonly #lines: readonly HeaderLine[];

  constructor(lines: readonly HeaderLine[]) {
    this.#lines = lines;
  }

  /** The values of the fields with this name, unfolded and not decoded. */
  raw(name: string): string[] {
    return this.#lines
      .filter(({ key }) => key === name)
      .map(({ line }) => line.slice(line.indexOf(":") + 1).replace(/\r?\n|^[ \t]+/g, ""));
  }

  /** `charset` is for bytes that stand in the field as they are, which old programs allowed. */
  texts(name: string, charset: string | undefined): string[] {
    return this.#decoded(name, charset).map((value) => oneLine(decoder.decodeWords(value)));
  }

  parameter(name: string, parameter: string, charset?: string): string {
    const [value = ""] = this.#decoded(name, charset);
    // A backslash in a file's path was seldom escaped.
    const { params } = decoder.parseHeaderValue(value.replace(/\\(?!["\\])/g, "/"));
    return oneLine(decoder.decodeWords(params[parameter] ?? ""));
  }

  /** The values that are not ASCII, as a sample of their encoding. */
  eightBitValues(): Buffer[] {
    return this.#lines.map(({ line }) => Buffer.from(`${line}\n`, "latin1")).filter((line) => !isAscii(line));
  }

  #decoded(name: string, charset: string | undefined): string[] {
    return this.raw(name).map((value) => decodeMailText(Buffer.from(value, "latin1"), charset));
  }
}

/** A list of addresses without its quoting. `ann@example.com (Ann Lee)` becomes `Ann Lee <ann@example.com>`. */
export function plainAddresses(list: string): string {
  return list
    .replace(/(?<=^|, ?)([^\s,<>()"@]{1,64}(?:@| at )[^\s,<>()"]{1,255}) ?\(([^()]{1,200})\)(?=,|$)/g, "$2 <$1>")
    .replace(/(?<=^|, ?)(?:"" ?)?<([^<>]{0,320})>/g, "$1")
    .replace(/"'?|'"|\\(.)/g, "$1")
    .trim();
}
