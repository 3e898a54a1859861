// Makes one document of a message: its people, its body, and a section for each attachment.
import { sumOf } from "../../base/collections.ts";
import { type Block, textOf } from "../../document/document.ts";
import { asTitle, oneLine } from "../../document/plain-text.ts";
import { appendBlocks } from "../append-blocks.ts";
import { BlockListBuilder } from "../block-list.ts";
import { checkSize, MAX_UNPACKED_BYTES } from "../limits.ts";
import type { DocumentFile, ReaderResult } from "../readers.ts";
import { secretIn } from "../secrets/secret-files.ts";
import { readAttachedFile, typeOfAttachment } from "./attached-file.ts";
import type { AttachedFile, Attachment, Message } from "./message.ts";
import { parseMessage } from "./message-file.ts";

/** Of messages and archives within each other. Chain letters were forwarded as attachments a dozen times. */
const MAX_DEPTH = 32;
const ADDRESS = /[^\s<>,;:()]{1,64}@[^\s<>,;:()]{1,255}/g;

export async function readMessage(file: DocumentFile): Promise<ReaderResult> {
  const message = await parseMessage(file.body);
  const writer = new MessageWriter(file);
  await writer.addMessage(message, [], 0);
  // A display name may look like an address. The real one comes last.
  const address = message.from.match(ADDRESS)?.at(-1)?.toLowerCase();
  return {
    title: message.subject,
    date: message.date,
    sender: asTitle(message.from) || undefined,
    meta: address ? { from: address } : {},
    hasSecret: writer.hasSecret || undefined,
    blocks: writer.list.blocks,
  };
}

class MessageWriter {
  readonly list = new BlockListBuilder();
  /** Whether a part was left out for being a secret. */
  hasSecret = false;
  readonly #file: DocumentFile;
  /** Attachments at every depth count against these. */
  #bytesLeft = MAX_UNPACKED_BYTES;
  #characters = 0;

  constructor(file: DocumentFile) {
    this.#file = file;
  }

  /** `heading` names the attachment that the message is, if it is one. */
  async addMessage(message: Message, heading: Block[], depth: number): Promise<void> {
    const body = message.body.filter((part) => !this.#isSecret("message.txt", Buffer.from(textOf(part))));
    this.#addSection([heading, headerBlocksOf(message, depth > 0), ...body], depth > 0);
    for (const attachment of message.attachments) await this.#addAttachment(attachment, depth + 1);
  }

  async #addAttachment(attachment: Attachment, depth: number): Promise<void> {
    const { name } = attachment;
    if ("content" in attachment && this.#isSecret(name, attachment.content)) return;
    this.#bytesLeft -= "content" in attachment ? attachment.content.length : 0;
    const isWithinLimits = depth <= MAX_DEPTH && this.#bytesLeft >= 0 && !this.#file.skipsAttachments;
    // One that is damaged, locked or too large is still found by its name.
    const isRead = isWithinLimits && (await this.#addContent(attachment, depth).catch(() => false));
    if (!isRead) for (const heading of headingOf(name)) this.list.push(heading);
  }

  /** Returns false if no reader takes it. */
  async #addContent(attachment: Attachment, depth: number): Promise<boolean> {
    if ("read" in attachment) return this.#addForwarded(attachment.name, await attachment.read(), depth);
    const type = typeOfAttachment(attachment);
    if (type === undefined) return false;
    if (type.format === "message")
      return this.#addForwarded(attachment.name, await parseMessage(attachment.content), depth);
    const blocks = await readAttachedFile(attachment, type);
    this.#addSection([headingOf(attachment.name || `attachment.${type.extensions[0]}`), blocks], true);
    return true;
  }

  async #addForwarded(name: string, message: Message, depth: number): Promise<true> {
    await this.addMessage(message, headingOf(name || message.subject || "attachment.eml"), depth);
    return true;
  }

  /** Adds all of the parts, or throws and adds none. */
  #addSection(parts: readonly Block[][], isAttachment: boolean): void {
    const { blocks } = this.list;
    const start = blocks.length;
    const characters = this.#characters + sumOf(parts.flat(), ({ text }) => text.length);
    checkSize(characters, start + sumOf(parts, ({ length }) => length));
    this.#characters = characters;
    for (const part of parts) appendBlocks(this.list, part);
    // A hit names the attachment, and not a heading within it.
    if (isAttachment) for (const block of blocks.slice(start)) block.section = start;
  }

  #isSecret(name: AttachedFile["name"], content: Buffer): boolean {
    const isSecret = !this.#file.takesSecrets && secretIn(name, content) !== null;
    this.hasSecret ||= isSecret;
    return isSecret;
  }
}

function headingOf(name: string): Block[] {
  const text = asTitle(name);
  return text === "" ? [] : [{ kind: "heading", text, level: 2 }];
}

/** The subject and date of the outermost message are the document's own. */
function headerBlocksOf({ from, to, cc, bcc, subject, date }: Message, isAttached: boolean): Block[] {
  const day = date === null ? "" : new Date(date).toISOString().slice(0, 10);
  const fields = { From: from, To: to, Cc: cc, Bcc: bcc, ...(isAttached && { Subject: subject, Date: day }) };
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${oneLine(value)}` : []));
  return lines.length > 0 ? [{ kind: "text", text: lines.join("\n") }] : [];
}
