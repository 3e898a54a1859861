// Reads a message in the format of RFC 5322 and MIME, as an `.eml` file, an mbox or a Maildir holds it.
import { isAscii } from "node:buffer";
import libmime from "libmime";
import type { Block } from "../../document/document.ts";
import { decode } from "../decode.ts";
import { decodeHtml, enrichedBody, htmlBody, mergeAlternatives, plainBody } from "./bodies.ts";
import { decodeMailText, mailEncodingOf } from "./charsets.ts";
import { parseMailDate } from "./dates.ts";
import { type HeaderFields, plainAddresses } from "./headers.ts";
import type { Attachment, Message } from "./message.ts";
import { type MimePart, parseMime } from "./mime.ts";
import { splitUuencoded } from "./uuencode.ts";

const SNIFFED_BYTES = 65_536;
const FIELD = /^(?:>?From |[!-9;-~]{1,200}[ \t]?:)/;
const KNOWN_FIELD = /^(?:from|to|subject|date|received|message-id|mime-version|content-type)[ \t]?:/im;
const BODY_TYPES = new Set(["text/plain", "text/html", "text/enriched", "text/richtext", "message/delivery-status"]);
/** Signatures, and what a Macintosh sends beside a file. */
const WORDLESS = /^application\/(?:(?:x-)?pkcs7-signature|pgp-signature|pgp-encrypted|applefile)$/;

/** The message in a file, from its first header to its end. Null if the file starts with no headers. */
export function messageIn(file: Buffer): Buffer | null {
  if (/^(?:fffe|feff)/.test(file.toString("hex", 0, 2))) return messageIn(Buffer.from(decode(file, undefined)));
  const start = file.toString("latin1", 0, SNIFFED_BYTES);
  // Apple Mail puts the message's length before it, and a property list after it.
  const [prefix = "", length] = /^(?:(\d{1,12}) *\r?\n|\xef\xbb\xbf)?\s*/.exec(start) ?? [];
  const [head] = start.slice(prefix.length).split(/\r\n\r\n|\n\n|\r\r/, 1);
  if (!FIELD.test(head) || !KNOWN_FIELD.test(head)) return null;
  const message = file.subarray(prefix.length, length ? prefix.length + Number(length) : undefined);
  // The classic Mac OS ended lines with a carriage return alone.
  if (!message.includes("\n")) return Buffer.from(message.toString("latin1").replaceAll("\r", "\n"), "latin1");
  return withBlankLine(message, head);
}

/** Scripts often forget the blank line before the body, which would then be lost among the headers. */
function withBlankLine(message: Buffer, head: string): Buffer {
  const lines = head.split(/(?<=\n)/);
  const lastField = lines.findLastIndex((line) => KNOWN_FIELD.test(line) || /^(?:content|x)-/i.test(line));
  const first = lines.findIndex((line, i) => i > lastField && !FIELD.test(line) && /^\S.* /.test(line));
  if (first < 0) return message;
  const at = lines.slice(0, first).join("").length;
  return Buffer.concat([message.subarray(0, at), Buffer.from("\n"), message.subarray(at)]);
}

export async function readInternetMessage(bytes: Buffer): Promise<Message> {
  const root = await parseMime(bytes);
  const { fields } = root;
  const charset = headerCharsetOf(root);
  const people = (name: string): string => plainAddresses(fields.texts(name, charset).filter(Boolean).join(", "));
  const attachments: Attachment[] = [];
  return {
    subject: fields.texts("subject", charset)[0] ?? "",
    from: people("from") || people("sender") || people("return-path"),
    to: people("to") || people("newsgroups"),
    cc: people("cc"),
    bcc: people("bcc"),
    date: dateOf(fields, bytes),
    body: bodyOf(root, charset, attachments),
    attachments,
  };
}

/** A message with no date of its own has that of its delivery. */
function dateOf(fields: HeaderFields, bytes: Buffer): number | null {
  const envelope = /^From .*/.exec(bytes.toString("latin1", 0, SNIFFED_BYTES)) ?? [];
  const values = [...["date", "received", "delivery-date"].flatMap((name) => fields.raw(name)), ...envelope];
  for (const value of values) {
    const date = parseMailDate(value);
    if (date !== null) return date;
  }
  return null;
}

/** Bytes that stand in a header as they are have no label. They are likely to be in the encoding of the body. */
function headerCharsetOf(root: MimePart): string | undefined {
  let first = root;
  while (first.parts.length > 0) first = first.parts[0];
  const isText = first.mediaType.startsWith("text/");
  if (isText && !isAscii(first.content)) return mailEncodingOf(first.content, first.charset);
  const sample = Buffer.concat(root.fields.eightBitValues());
  return sample.length > 0 ? mailEncodingOf(sample, isText ? first.charset : undefined) : first.charset;
}

/** The parts that a mail program would show as the text. It adds all others to `attachments`. */
function bodyOf(part: MimePart, headerCharset: string | undefined, attachments: Attachment[]): Block[][] {
  const { fields, mediaType, charset, content } = part;
  if (part.parts.length > 0) {
    const bodies = part.parts.map((inner) => bodyOf(inner, headerCharset, attachments));
    // The richest alternative comes last.
    return mediaType === "multipart/alternative" ? mergeAlternatives(bodies.reverse()) : bodies.flat();
  }
  const name =
    fields.parameter("content-disposition", "filename", headerCharset) ||
    fields.parameter("content-type", "name", headerCharset);
  if (name !== "" || part.isAttachment || !BODY_TYPES.has(mediaType)) {
    if (!WORDLESS.test(mediaType)) attachments.push({ name, mediaType, charset, content });
    return [];
  }
  if (mediaType === "text/html") return [htmlBody(decodeHtml(content, charset))];
  const { text, files } = splitUuencoded(decodeMailText(content, charset));
  for (const file of files) attachments.push(file);
  if (/rich/.test(mediaType)) return [enrichedBody(text)];
  const isSet = (parameter: string, value: string): boolean =>
    fields.parameter("content-type", parameter).toLowerCase() === value;
  return [plainBody(isSet("format", "flowed") ? libmime.decodeFlowed(text, isSet("delsp", "yes")) : text)];
}
