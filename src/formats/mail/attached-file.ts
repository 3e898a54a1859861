// Hands a file that is attached to a message to the reader of its format.
import type { Block } from "../../document/document.ts";
import { extensionOfName, type FileType, fileTypeOfName } from "../file-types.ts";
import { fileTypeOf } from "../media-type.ts";
import { readDocument } from "../readers.ts";
import { decodeHtml, htmlBody } from "./bodies.ts";
import { mailEncodingOf } from "./charsets.ts";
import type { AttachedFile } from "./message.ts";

/** Mail programs guess the media type from the name, and often badly, so the name counts first. */
export function typeOfAttachment({ name, mediaType, content }: AttachedFile): FileType | undefined {
  const labelled = mediaType === "message/rfc822" ? mediaType : (fileTypeOfName(name)?.mediaTypes[0] ?? mediaType);
  const type = fileTypeOf({ url: urlOf(name), headers: { "content-type": labelled || undefined }, body: content });
  return type ?? (labelled.startsWith("text/") ? fileTypeOfName("a.txt") : undefined);
}

export async function readAttachedFile(file: AttachedFile, { format, extensions }: FileType): Promise<Block[]> {
  const { name, content } = file;
  if (format === "html") return htmlBody(decodeHtml(content, file.charset));
  const charset = file.charset && mailEncodingOf(content, file.charset);
  const type = extensions.includes(extensionOfName(name)) ? extensionOfName(name) : extensions[0];
  const { title, blocks } = await readDocument(format, { url: urlOf(name), body: content, charset, type });
  return title && blocks[0]?.text !== title ? [{ kind: "text", text: title }, ...blocks] : blocks;
}

function urlOf(name: string): string {
  return new URL(encodeURIComponent(Buffer.from(name).toString()), "file:///").href;
}
