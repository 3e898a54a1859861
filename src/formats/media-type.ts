import { MIMEType } from "node:util";
import { firstHeader, type HttpHeaders } from "../document/headers.ts";
import { legible, pathOf, unescaped } from "../url/parts.ts";
import { type FileType, fileTypeOfMediaType, fileTypeOfName, OFFICE_FORMATS } from "./file-types.ts";
import { namesStream } from "./office/stream-names.ts";

/** `unlabelled` is a missing or generic media type, such as `application/octet-stream`. */
type Format = FileType["format"] | "xml" | "gzip" | "zip" | "unlabelled" | "other";

export interface MediaType {
  essence: string;
  charset: string | undefined;
  format: Format;
}

/** Servers label these files by the format that they are built on. */
const MISLABELLED = new Map([
  ["message/rfc822", /\.mht(?:ml)?$/i],
  ["application/json", /\.ipynb$/i],
]);

/** Slides and texts often embed a sheet, so the sheet comes last. */
const MAIN_STREAMS = Object.entries({
  "PowerPoint Document": ".ppt",
  WordDocument: ".doc",
  Workbook: ".xls",
  Book: ".xls",
});

/** A fetched response or a local file. */
export interface Resource {
  url: string;
  headers: HttpHeaders;
  body: Uint8Array;
}

/** Each step that a response goes through asks, and a site's pages mostly have one header. */
let last: { header: string; type: MediaType } | undefined;

export function parseMediaType(header = ""): MediaType {
  if (last?.header !== header) last = { header, type: parsed(header) };
  return last.type;
}

function parsed(header: string): MediaType {
  try {
    const { essence, params } = new MIMEType(header);
    return { essence, charset: params.get("charset") ?? undefined, format: formatOf(essence) };
  } catch {
    return { essence: "", charset: undefined, format: "unlabelled" };
  }
}

function formatOf(essence: string): Format {
  const known = fileTypeOfMediaType(essence);
  if (known) return known.format;
  if (/^(?:text|application)\/(?:(?:x-)?(?:rss|atom|rdf)\+)?xml$/.test(essence)) return "xml";
  if (/^application\/(?:x-)?gzip$/.test(essence)) return "gzip";
  if (/^application\/(?:x-)?zip(?:-compressed)?$/.test(essence)) return "zip";
  const isGeneric = /^(?:application|binary|unknown)\/(?:octet-stream|unknown|(?:x-|force-)?download)$/.test(essence);
  return isGeneric ? "unlabelled" : "other";
}

/** The media type of a file with this name, in any letter case, or undefined if itsy cannot read it. */
export function mediaTypeOfName(name: string): string | undefined {
  return fileTypeOfName(name)?.mediaTypes[0];
}

/** The file name from `Content-Disposition`, or else the last segment of the URL's path. */
export function fileNameOf(url: string, headers: HttpHeaders): string {
  return dispositionName(headers) || legible(pathOf(url).split("/").findLast(Boolean) ?? "");
}

function dispositionName(headers: HttpHeaders): string | undefined {
  const disposition = firstHeader(headers, "content-disposition");
  if (!disposition) return undefined;
  // Its parameters have the syntax of a media type's.
  const { params } = new MIMEType(`any/any;${disposition}`);
  const encoded = params.get("filename*")?.replace(/^[^']*'[^']*'/, "");
  return (encoded ? unescaped(encoded) : params.get("filename"))?.split(/[/\\]/).at(-1);
}

/** Detects the type from `Content-Type`. If that is generic, the file's name and first bytes decide. */
export function fileTypeOf({ url, headers, body }: Resource): FileType | undefined {
  const { essence, format } = parseMediaType(firstHeader(headers, "content-type"));
  const labelled = fileTypeOfMediaType(essence);
  if (MISLABELLED.get(essence)?.test(pathOf(url))) return fileTypeOfName(pathOf(url));
  if (labelled && OFFICE_FORMATS.has(labelled.format)) {
    // Servers give Excel's type to CSV files too, and the old formats' types to the new ones.
    const named = fileTypeOfName(fileNameOf(url, headers));
    return named && (OFFICE_FORMATS.has(named.format) || named.format === "csv") ? named : labelled;
  }
  if (essence !== "text/plain" && format !== "unlabelled" && format !== "zip" && format !== "xml") return labelled;

  const start = Buffer.from(body.subarray(0, 1024)).toString("latin1");
  if (start.startsWith("%PDF-")) return fileTypeOfMediaType("application/pdf");
  const mayBeHtml = format === "unlabelled" || format === "xml";
  const isHtml = mayBeHtml && /<(?:!doctype html|(?:\w+:)?html|head|body)[\s>]/i.test(start);
  const named = format === "xml" ? undefined : fileTypeOfName(fileNameOf(url, headers));
  const signed = OFFICE_FORMATS.has(named?.format) ? undefined : oldOfficeTypeOf(start, body);
  if (signed) return signed;
  // A URL that ends in `.php` or `.pl` usually returns a script's output, not its source.
  const isScript = named?.extensions[0] === "php" || named?.extensions[0] === "pl";
  if (isHtml && (!named || isScript)) return fileTypeOfMediaType("text/html");
  // A server that calls a web page plain text means its markup to be shown.
  return isScript || (named?.format === "html" && !mayBeHtml) ? labelled : (named ?? labelled);
}

/** RTF by its first word, and a compound file by the name of its main stream. */
function oldOfficeTypeOf(start: string, body: Uint8Array): FileType | undefined {
  if (start.startsWith("{\\rtf")) return fileTypeOfMediaType("application/rtf");
  if (!start.startsWith("\xd0\xcf\x11\xe0")) return undefined;
  // Outlook's messages have the streams of their attachments.
  if (namesStream(body, "__substg1.0_")) return undefined;
  const extension = MAIN_STREAMS.find(([stream]) => namesStream(body, `${stream}\0`))?.[1];
  return extension === undefined ? undefined : fileTypeOfName(extension);
}

/** Whether the body is worth fetching, as far as the headers tell. */
export function mayBeReadable(url: string, headers: HttpHeaders): boolean {
  const { essence, format } = parseMediaType(firstHeader(headers, "content-type"));
  if (MISLABELLED.get(essence)?.test(pathOf(url))) return true;
  return format === "zip" ? fileTypeOfName(fileNameOf(url, headers)) !== undefined : format !== "other";
}
