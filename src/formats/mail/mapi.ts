// Outlook keeps a message as numbered properties (MS-OXPROPS), both in a `.msg` file and in `winmail.dat`.
import type { Block } from "../../document/document.ts";
import { oneLine } from "../../document/plain-text.ts";
import { blocksOfRtf } from "../rtf/rtf.ts";
import { decodeHtml, htmlBody, mergeAlternatives, plainBody } from "./bodies.ts";
import { decodeMailText, mailEncodingOf } from "./charsets.ts";
import { decompressRtf } from "./compressed-rtf.ts";
import { plausibleDate } from "./dates.ts";
import type { Attachment, Message } from "./message.ts";

/** Values by their tags. A tag has the property's id in its upper 16 bits, and its type in the lower. */
export type Properties = Map<number, Buffer>;

export interface MapiAttachment {
  properties: Properties;
  embedded?: () => MapiMessage;
}

export interface MapiMessage {
  properties: Properties;
  recipients: Properties[];
  attachments: MapiAttachment[];
}

export const TYPE = { integer: 0x03, object: 0x0d, string8: 0x1e, unicode: 0x1f, time: 0x40, binary: 0x102 };
/** Where there are several, the first that a message has counts. */
export const ID = {
  subject: [0x0037, 0x0e1d],
  senderName: [0x0042, 0x0c1a],
  senderAddress: [0x5d02, 0x0065, 0x5d01, 0x0c1f],
  date: [0x0039, 0x0e06, 0x3007],
  body: [0x1000],
  rtf: [0x1009],
  html: [0x1013],
  codePage: [0x3ffd, 0x3fde],
  htmlCodePage: [0x3fde],
  recipientKind: [0x0c15],
  displayName: [0x3001],
  address: [0x39fe, 0x3003],
  fileName: [0x3707, 0x3704, 0x3001],
  mediaType: [0x370e],
  content: [0x3701],
};
/** A recipient's kind, and the property that lists the names of that kind. */
const RECIPIENTS = { to: [1, 0x0e04], cc: [2, 0x0e03], bcc: [3, 0x0e02] };
/** Of a saved contact: its job, company, telephone numbers and postal address. */
const CONTACT_DETAILS = [0x3a17, 0x3a16, 0x3a08, 0x3a09, 0x3a1c, 0x3a15];
const CHARSETS: Record<number, string | undefined> = {
  ...{ 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 20866: "koi8-r", 21866: "koi8-u" },
  ...{ 50220: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8" },
};
const ISO_8859_CODE_PAGES = 28590;
const MS_FROM_1601_TO_1970 = 11_644_473_600_000;

export function tagOf(id: number, type: number): number {
  return id * 0x10000 + type;
}

export function fromMapi({ properties, recipients, attachments }: MapiMessage, outerEncoding?: string): Message {
  const all = [properties, ...recipients, ...attachments.map((attachment) => attachment.properties)];
  const encoding = encodingOf(all, charsetIn(properties, ID.codePage) ?? outerEncoding);
  const own = new PropertyReader(properties, encoding);
  const people = recipients.map((recipient) => new PropertyReader(recipient, encoding));
  const listOf = ([kind, names]: number[]): string =>
    people
      .filter((person) => (integerIn(person.properties, ID.recipientKind) & 3) === kind)
      .map((person) => person.mailbox(ID.displayName, ID.address))
      .join(", ") || own.text([names]);
  return {
    subject: oneLine(own.text(ID.subject)),
    from: own.mailbox(ID.senderName, ID.senderAddress),
    to: listOf(RECIPIENTS.to),
    cc: listOf(RECIPIENTS.cc),
    bcc: listOf(RECIPIENTS.bcc),
    date: ID.date.map((id) => timeIn(properties, id)).find((time) => time !== null) ?? null,
    body: [plainBody(CONTACT_DETAILS.map((id) => own.text([id])).join("\n")), ...bodyOf(own)],
    attachments: attachments.map((attachment) => attachmentOf(attachment, encoding)),
  };
}

class PropertyReader {
  readonly properties: Properties;
  readonly #encoding: string;

  constructor(properties: Properties, encoding: string) {
    this.properties = properties;
    this.#encoding = encoding;
  }

  text(ids: readonly number[]): string {
    return ids.map((id) => this.#textOf(id)).find(Boolean) ?? "";
  }

  /** Exchange's own addresses, such as `/O=ACME/CN=ANN`, are left out. */
  mailbox(nameIds: readonly number[], addressIds: readonly number[]): string {
    const address = addressIds.map((id) => this.#textOf(id)).find((text) => text.includes("@"));
    const names = nameIds.map((id) => oneLine(this.#textOf(id)).replace(/^'(.*)'$/, "$1"));
    const name = names.find((text) => text !== "" && text !== address) ?? "";
    return address && name ? `${name} <${address}>` : (address ?? name);
  }

  #textOf(id: number): string {
    const [wide, narrow] = [TYPE.unicode, TYPE.string8].map((type) => this.properties.get(tagOf(id, type)));
    const text = wide?.toString("utf16le") ?? (narrow ? decodeMailText(narrow, this.#encoding) : "");
    return text.replaceAll("\0", "");
  }
}

/** The code page is often missing, or is that of the message as it was sent. So it is checked against all 8-bit text. */
function encodingOf(all: readonly Properties[], label: string | undefined): string {
  const strings = all.flatMap((properties) => [...properties].filter(([tag]) => tag % 0x10000 === TYPE.string8));
  const sample = strings.map(([, bytes]) => bytes.toString("latin1").replaceAll("\0", "")).join("\n");
  return /[\x80-\xff]/.test(sample) ? mailEncodingOf(Buffer.from(sample, "latin1"), label) : (label ?? "UTF-8");
}

function bodyOf(message: PropertyReader): Block[][] {
  const { properties } = message;
  const html = binaryIn(properties, ID.html);
  const markup = html ? decodeHtml(html, charsetIn(properties, ID.htmlCodePage)) : message.text(ID.html);
  const rich = markup ? htmlBody(markup) : rtfBody(binaryIn(properties, ID.rtf));
  return mergeAlternatives([[rich], [plainBody(message.text(ID.body))]]);
}

function rtfBody(compressed: Buffer | undefined): Block[] {
  try {
    return compressed ? blocksOfRtf(decompressRtf(compressed)) : [];
  } catch {
    // The plain body and the attachments may still be whole.
    return [];
  }
}

function attachmentOf({ properties, embedded }: MapiAttachment, encoding: string): Attachment {
  const reader = new PropertyReader(properties, encoding);
  const name = reader.text(ID.fileName);
  if (embedded) return { name, read: () => fromMapi(embedded(), encoding) };
  const content = binaryIn(properties, ID.content) ?? Buffer.alloc(0);
  return { name, mediaType: reader.text(ID.mediaType).toLowerCase(), content };
}

function binaryIn(properties: Properties, [id]: readonly number[]): Buffer | undefined {
  return properties.get(tagOf(id, TYPE.binary));
}

function integerIn(properties: Properties, ids: readonly number[]): number {
  const values = ids.map((id) => properties.get(tagOf(id, TYPE.integer)));
  return values.find((bytes) => bytes !== undefined && bytes.length >= 4)?.readUInt32LE() ?? 0;
}

/** It is stored in steps of 100 ns since 1601. */
function timeIn(properties: Properties, id: number): number | null {
  const bytes = properties.get(tagOf(id, TYPE.time));
  return bytes?.length === 8 ? plausibleDate(Number(bytes.readBigUInt64LE() / 10_000n) - MS_FROM_1601_TO_1970) : null;
}

function charsetIn(properties: Properties, ids: readonly number[]): string | undefined {
  const codePage = integerIn(properties, ids);
  if (codePage === 874 || (codePage >= 1250 && codePage <= 1258)) return `windows-${codePage}`;
  const part = codePage - ISO_8859_CODE_PAGES;
  return part >= 1 && part <= 15 ? `iso-8859-${part}` : CHARSETS[codePage];
}
