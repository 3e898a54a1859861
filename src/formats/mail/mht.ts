// A web archive is a page and all that it loads, as the parts of one MIME message (RFC 2557).
import { UnreadableDocumentError } from "../../document/document.ts";
import { unpackBlocks } from "../../document/packed-document.ts";
import { appendBlocks } from "../append-blocks.ts";
import { BlockListBuilder } from "../block-list.ts";
import { readHtml } from "../html/page.ts";
import { titleFromMetadata } from "../metadata.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { decodeHtml, htmlBody, plainBody } from "./bodies.ts";
import { decodeMailText } from "./charsets.ts";
import { parseMailDate } from "./dates.ts";
import { messageIn } from "./internet-message.ts";
import { type MimePart, parseMime } from "./mime.ts";

export async function readMht({ url, body }: DocumentFile): Promise<ReaderResult> {
  const message = messageIn(body);
  if (message === null) throw new UnreadableDocumentError("unreadable", "it is damaged: it has no MIME headers");
  const root = await parseMime(message);
  const leaves = leavesOf(root);
  const [subject] = root.fields.texts("subject", undefined);
  const saved = parseMailDate(root.fields.raw("date")[0] ?? "");
  const [page, ...frames] = leaves.filter(({ mediaType }) => /html/.test(mediaType));
  if (page === undefined) {
    const text = leaves.find(({ mediaType }) => mediaType === "text/plain");
    if (text === undefined) throw new UnreadableDocumentError("unreadable", "it holds no page");
    return { title: subject, date: saved, blocks: plainBody(decodeMailText(text.content, text.charset)) };
  }
  const { document } = await readHtml({ markup: decodeHtml(page.content, page.charset), isXhtml: false }, url);
  const list = new BlockListBuilder();
  appendBlocks(list, unpackBlocks(document.blocks));
  // Frames, and the sheets or slides that Office saves as pages of their own.
  for (const { content, charset } of frames) appendBlocks(list, htmlBody(decodeHtml(content, charset)));
  const { description, language, date } = document;
  const title = titleFromMetadata(document.title) || titleFromMetadata(subject);
  return { title, description, language, date: date ?? saved, blocks: list.blocks };
}

function leavesOf(part: MimePart): MimePart[] {
  return part.parts.length > 0 ? part.parts.flatMap(leavesOf) : [part];
}
