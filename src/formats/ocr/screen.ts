// Applies the rules for secrets to recognised text.
import { EXPLAINING_WORDS, secretIn } from "../secrets/secret-files.ts";
import type { Recognition } from "./scan-document.ts";

/** Tesseract misreads the dashes around a key, and may lose its first or last line. */
const KEY_LINE = /\b(?:BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY/;

/** The page without its text, if a file with that text would be a secret. */
export function screened(recognition: Recognition): Recognition {
  const text = recognition.paragraphs.join("\n");
  const isKey = KEY_LINE.test(text) && (text.match(/(?<!\S)\p{L}{2,12}\b/gu)?.length ?? 0) < EXPLAINING_WORDS.plain;
  const secret = isKey ? "it shows a private key" : secretIn("scan.txt", Buffer.from(text));
  if (secret === null) return recognition;
  const failure = { reason: "secret", detail: `${secret}; --secrets takes such text` };
  return { page: recognition.page, paragraphs: [], failure };
}
