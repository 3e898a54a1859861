// What a file with an Office extension really is. Word and Excel open whatever they find under their own names, so
// programs export web pages, XML or plain text as `.doc` and `.xls`, and people rename one format to another.
import { UnreadableDocumentError } from "../../document/document.ts";
import { decode } from "../decode.ts";
import type { DocumentFormat } from "../file-types.ts";
import type { DocumentFile } from "../readers.ts";
import { namesStream } from "./stream-names.ts";

/** The formats that are only told by their content. `workbook` is Excel's stream of records with no container. */
export type DetectedFormat = "workbook" | "office-html" | "word-xml" | "excel-xml";

const SNIFFED_BYTES = 4096;
const SIGNATURES: [RegExp, DocumentFormat | DetectedFormat][] = [
  // The three binary formats share this container, and their reader tells them apart.
  [/^\xd0\xcf.\xe0\xa1\xb1.\xe1/, "doc"],
  [/^(?:\xef\xbb\xbf)?\s*\{\\rtf/, "rtf"],
  [/^%PDF-/, "pdf"],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the type and the length of the record that begins a sheet
  [/^\x09[\0\x02\x04\x08][\x04-\x10]\0/, "workbook"],
  [/^(?=\s*[\w-]+:)(?:[^\r\n]*\r?\n){0,40}?content-type:\s*(?:multipart\/related|text\/html)/i, "mht"],
];
const MARKUP: [RegExp, DetectedFormat][] = [
  [/<(?:\w+:)?wordDocument\s|progid="Word\.Document"\s*\?>/, "word-xml"],
  [/<(?:\w+:)?Workbook\s[^<>]*urn:schemas-microsoft-com:office:spreadsheet/, "excel-xml"],
  [
    /^\s*<(?:[^>]*>[^<]*<)*?(?:!doctype html|html|head|meta|body|table|tr|div|p|h[1-6]|br|style|font|span|b)[\s/>]/i,
    "office-html",
  ],
  [/<(?:html|table)[\s>][\s\S]*<(?:body|t[dh])[\s>]/i, "office-html"],
];
const MAIN_PARTS = new Map<DocumentFormat, string>([
  ["docx", "word/document"],
  ["xlsx", "xl/workbook.xml"],
  ["pptx", "ppt/presentation.xml"],
  ["opendocument", "content.xml"],
]);
/** WordPerfect, Write and Word for DOS, and Word 1 and 2. */
const OLDER_FORMAT = /^(?:\xffWPC|[12]\xbe\0\0|[\x9b\xdb]\xa5)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: all but white space, and the escape and end marks of DOS
const CONTROL = /[\0-\x08\x0e-\x19\x1c-\x1f]/g;

/** The format in which to read a file that is named or labelled as the Office format `claimed`. */
export function actualFormat(claimed: DocumentFormat, file: DocumentFile): DocumentFormat | DetectedFormat {
  const { body, type } = file;
  const start = body.toString("latin1", 0, SNIFFED_BYTES);
  const isZipped = MAIN_PARTS.has(claimed);
  if (start.startsWith("PK\x03\x04")) return formatOfZip(claimed, body);
  const signed = formatOfSignature(file);
  // The reader of zipped formats says that a package in a compound file is encrypted.
  if (isZipped) return signed === "doc" && namesStream(body, "EncryptedPackage") ? claimed : (signed ?? claimed);
  if (signed) return signed;
  if (OLDER_FORMAT.test(start)) throw unreadable("it is from WordPerfect, Write or a Word before version 6");
  const text = headOf(file);
  // No program saves slides as text, but gettext's templates are named `.pot` too.
  if ((text.match(CONTROL)?.length ?? 0) > text.length / 100 || (claimed === "ppt" && type !== "pot"))
    throw unreadable("it is damaged: it does not start as an Office document does");
  return claimed === "xls" ? "csv" : "text";
}

/** Undefined for plain text, zip archives and unknown data. */
export function formatOfSignature(file: DocumentFile): DocumentFormat | DetectedFormat | undefined {
  const start = file.body.toString("latin1", 0, SNIFFED_BYTES);
  const signed = SIGNATURES.find(([pattern]) => pattern.test(start));
  if (signed) return signed[1];
  const text = headOf(file);
  return MARKUP.find(([pattern]) => pattern.test(text))?.[1];
}

function headOf({ body, charset }: DocumentFile): string {
  return decode(body.subarray(0, SNIFFED_BYTES), charset);
}

/** An archive has the names of its parts as they are, so it need not be opened for this. */
function formatOfZip(claimed: DocumentFormat, body: Buffer): DocumentFormat {
  const own = MAIN_PARTS.get(claimed);
  if (own && body.lastIndexOf(own) >= 0) return claimed;
  const other = [...MAIN_PARTS].find(([, part]) => body.includes(part))?.[0];
  if (other || own) return other ?? claimed;
  throw unreadable("it is a zip archive with no Office document in it");
}

function unreadable(detail: string): UnreadableDocumentError {
  return new UnreadableDocumentError("unreadable", detail);
}
