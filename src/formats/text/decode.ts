import { stripVTControlCharacters } from "node:util";
import { UnreadableDocumentError } from "../../document/document.ts";
import { decode } from "../decode.ts";
import { checkSize } from "../limits.ts";
import type { DocumentFile } from "../readers.ts";

/** The same number of characters that Git inspects to tell binary files from text. */
const SNIFFED_LENGTH = 8000;
/** A NUL followed by another control character on its line. A lone NUL can occur in a log file. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: all but white space and a terminal's backspace and escape
const BINARY = /\0.*[\0-\x07\x0e-\x1a\x1c-\x1f]/;

/** Decodes a text file, normalises line ends to `\n`, and removes terminal colour codes. */
export function decodeText({ body, charset }: DocumentFile): string {
  // XML declares its own encoding. In any other text, a `<meta charset>` is only quoted.
  const text = decode(body, charset ?? (body.toString("latin1", 0, 5) === "<?xml" ? undefined : "utf-8"));
  if (BINARY.test(text.slice(0, SNIFFED_LENGTH)))
    throw new UnreadableDocumentError("unreadable", "it holds binary data, and not text");
  checkSize(text.length, 0);
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n");
}
