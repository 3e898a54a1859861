// Splits a mailbox into its messages (RFC 4155), with one message in memory at a time.
import { hash } from "node:crypto";
import { UnreadableDocumentError } from "../../document/document.ts";
import { ByteStream, type RandomAccess } from "./bytes.ts";
import { FROM_LINE, MAILBOX_PREFIX } from "./container-types.ts";
import type { Entry } from "./entry.ts";

const SEPARATOR = "\nFrom ";
/** More than `FROM_LINE` can match. */
const LOOKAHEAD_BYTES = 1024;
const MAX_HEADER_BYTES = 65_536;
const NAME_LENGTH = 12;
/** No mail program rewrites these, as it does the headers that mark a message as read. */
const IDENTIFYING_HEADERS = /^(?:message-id|date|from|to|subject):.*(?:\r?\n[ \t].*)*/gim;
const MOZILLA_STATUS = /^X-Mozilla-Status: ([\da-f]{4})/im;
/** Thunderbird leaves a deleted message in the file, with this flag, until the folder is compacted. */
const EXPUNGED = 0x0008;

interface RawMessage {
  offset: number;
  /** From its "From " line on, and cut off at the limit. */
  bytes: Buffer;
}

/** A message that is longer than `maxBytes` is cut off there, as its text comes before its attachments. */
export async function* mboxEntries(input: AsyncIterable<Buffer>, maxBytes: number, start = 0): AsyncGenerator<Entry> {
  for await (const { offset, bytes } of split(input, maxBytes + LOOKAHEAD_BYTES, start)) {
    const text = bytes.toString("latin1", 0, MAX_HEADER_BYTES);
    const prefix = MAILBOX_PREFIX.exec(text)?.[0].length ?? 0;
    if (prefix === bytes.length) continue;
    if (!text.startsWith("From ", prefix))
      throw new UnreadableDocumentError("unreadable", 'it is no mailbox, as it does not start with a "From " line');
    const [fromLine] = /^.*\r?\n?(?:>From .*\r?\n)?/.exec(text.slice(prefix)) ?? [""];
    const [headers] = text.slice(prefix + fromLine.length).split(/\n\r?\n/, 1);
    if (isDeleted(headers) || /^Subject: DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA/m.test(headers)) continue;
    const body = withoutFraming(bytes.subarray(prefix + fromLine.length)).subarray(0, maxBytes);
    const content = new ByteStream([body].values());
    yield { name: nameOf(headers), date: dateOf(fromLine), size: body.length, content, offset: offset + prefix };
  }
}

/** What the message at `offset` starts with: null if none starts there, or it has been deleted. */
export async function probeMessage(mailbox: RandomAccess, offset: number): Promise<{ hasFlags: boolean } | null> {
  const text = (await mailbox.read(offset, LOOKAHEAD_BYTES)).toString("latin1");
  const [headers] = text.split(/\n\r?\n/, 1);
  return text.startsWith("From ") && !isDeleted(headers) ? { hasFlags: MOZILLA_STATUS.test(headers) } : null;
}

async function* split(input: AsyncIterable<Buffer>, maxBytes: number, start: number): AsyncGenerator<RawMessage> {
  let parts: Buffer[] = [];
  let [offset, length] = [start, 0];
  const append = (part: Buffer): void => {
    if (length < maxBytes) parts.push(part);
    length += part.length;
  };
  const finish = (): RawMessage => {
    const message = { offset, bytes: Buffer.concat(parts, Math.min(length, maxBytes)) };
    [parts, offset, length] = [[], offset + length, 0];
    return message;
  };
  /** Takes the bytes before `end`. Those after it are there to judge a separator by. */
  function* scan(window: Buffer, end: number): Generator<RawMessage> {
    let taken = 0;
    for (let at = window.indexOf(SEPARATOR); at >= 0 && at < end; at = window.indexOf(SEPARATOR, at + 1)) {
      if (!FROM_LINE.test(window.toString("latin1", at + 1, at + LOOKAHEAD_BYTES))) continue;
      append(window.subarray(taken, at + 1));
      taken = at + 1;
      yield finish();
    }
    append(window.subarray(taken, end));
  }
  let window: Buffer = Buffer.alloc(0);
  for await (const chunk of input) {
    window = Buffer.concat([window, chunk]);
    const end = Math.max(0, window.length - LOOKAHEAD_BYTES);
    yield* scan(window, end);
    window = window.subarray(end);
  }
  yield* scan(window, window.length);
  yield finish();
}

/** It stays the same when other messages are deleted, so a link to a message outlives a compaction. */
function nameOf(headers: string): string {
  const identity = headers.match(IDENTIFYING_HEADERS)?.join("\n") ?? headers;
  return `${hash("sha1", identity.replace(/\s+/g, " ")).slice(0, NAME_LENGTH)}.eml`;
}

function isDeleted(headers: string): boolean {
  return (Number.parseInt(MOZILLA_STATUS.exec(headers)?.[1] ?? "0", 16) & EXPUNGED) !== 0;
}

function dateOf(fromLine: string): number | null {
  const [, day, time, year] = /([A-Z][a-z]{2} +\d\d?) (\d\d?:\d\d(?::\d\d)?).*? (\d{4})\b/.exec(fromLine) ?? [];
  return (year && Date.parse(`${day} ${year} ${time} GMT`)) || null;
}

/** Takes off what the mailbox added: the empty line at the end, and the ">" before a line's "From ". */
function withoutFraming(bytes: Buffer): Buffer {
  const ending = /(?<=\n)\r?\n$/.exec(bytes.subarray(-3).toString("latin1"))?.[0].length ?? 0;
  const message = bytes.subarray(0, bytes.length - ending);
  if (!message.includes(">From ")) return message;
  return Buffer.from(message.toString("latin1").replace(/\n>(>*From )/g, "\n$1"), "latin1");
}
