import { MIMEType } from "node:util";
import { firstHeader, type HttpHeaders } from "../document/headers.ts";
import { pathOf, unescaped } from "../url/parts.ts";
import { type FileType, fileTypeOfMediaType, fileTypeOfName } from "./file-types.ts";

/** `unlabelled` is what servers call a file that they know nothing about, and may be anything. */
export type Format = FileType["format"] | "xml" | "gzip" | "zip" | "unlabelled" | "other";

export interface MediaType {
  essence: string;
  charset: string | undefined;
  format: Format;
}

/** A file as it came. */
export interface Resource {
  url: string;
  headers: HttpHeaders;
  body: Uint8Array;
}

export function parseMediaType(header = ""): MediaType {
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
  const isVague = /^(?:application|binary|unknown)\/(?:octet-stream|unknown|(?:x-|force-)?download)$/.test(essence);
  return isVague ? "unlabelled" : "other";
}

/** The media type of a file with this name, in any letter case, or undefined if itsy cannot read it. */
export function mediaTypeOfName(name: string): string | undefined {
  return fileTypeOfName(name)?.mediaTypes[0];
}

/** The name under which a browser would save it. */
export function fileNameOf(url: string, headers: HttpHeaders): string {
  return offeredName(headers) || unescaped(pathOf(url).split("/").findLast(Boolean) ?? "");
}

function offeredName(headers: HttpHeaders): string | undefined {
  const disposition = firstHeader(headers, "content-disposition");
  if (!disposition) return undefined;
  // Its parameters have the syntax of a media type's.
  const { params } = new MIMEType(`any/any;${disposition}`);
  const encoded = params.get("filename*")?.replace(/^[^']*'[^']*'/, "");
  return (encoded ? unescaped(encoded) : params.get("filename"))?.split(/[/\\]/).at(-1);
}

/** Goes by the media type. Where that says little, it goes by the file's name, and then by its first bytes. */
export function fileTypeOf({ url, headers, body }: Resource): FileType | undefined {
  const { essence, format } = parseMediaType(firstHeader(headers, "content-type"));
  const labelled = fileTypeOfMediaType(essence);
  if (essence !== "text/plain" && format !== "unlabelled" && format !== "zip" && format !== "xml") return labelled;

  const start = Buffer.from(body.subarray(0, 1024)).toString("latin1");
  if (start.startsWith("%PDF-")) return fileTypeOfMediaType("application/pdf");
  const mayBeHtml = format === "unlabelled" || format === "xml";
  const isHtml = mayBeHtml && /<(?:!doctype html|(?:\w+:)?html|head|body)[\s>]/i.test(start);
  const named = format === "xml" ? undefined : fileTypeOfName(fileNameOf(url, headers));
  // These two names are those of a program that answers, more often than of what it answers with.
  const isScript = named?.extensions[0] === "php" || named?.extensions[0] === "pl";
  if (isHtml && (!named || isScript)) return fileTypeOfMediaType("text/html");
  // A server that calls a web page plain text means its markup to be shown.
  return isScript || (named?.format === "html" && !mayBeHtml) ? labelled : (named ?? labelled);
}

/** Whether the body is worth fetching, as far as the headers tell. */
export function mayBeReadable(url: string, headers: HttpHeaders): boolean {
  const { format } = parseMediaType(firstHeader(headers, "content-type"));
  return format === "zip" ? fileTypeOfName(fileNameOf(url, headers)) !== undefined : format !== "other";
}
