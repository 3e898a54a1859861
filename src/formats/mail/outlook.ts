// Reads an Outlook `.msg` file (MS-OXMSG): a compound file with a storage for each recipient and attachment.
import { UnreadableDocumentError } from "../../document/document.ts";
import { CompoundFile, type Storage } from "../binary-office/compound-file.ts";
import { type MapiMessage, type Properties, TYPE } from "./mapi.ts";

/** It has the values of up to eight bytes. Each longer value is a stream, which is named by its tag. */
const PROPERTY_STREAM = "__properties_version1.0";
const VALUE_STREAM = /^__substg1\.0_([\da-f]{8})$/;
const EMBEDDED_MESSAGE = "__substg1.0_3701000d";
/** The length of the property stream's header. */
const HEADER_BYTES = { message: 32, embeddedMessage: 24, other: 8 };
const ENTRY = { length: 16, value: 8 };

export function parseOutlookMessage(bytes: Buffer): MapiMessage {
  const root = new CompoundFile(bytes);
  if (!root.has(PROPERTY_STREAM))
    throw new UnreadableDocumentError("unreadable", "it is damaged, or is no Outlook message: it has no properties");
  return messageIn(root);
}

function messageIn(storage: Storage): MapiMessage {
  // Some writers give an embedded message the longer header, so the stream's length tells which it has.
  const isLong = streamOrEmpty(storage, PROPERTY_STREAM).length % ENTRY.length === 0;
  const headerBytes = isLong ? HEADER_BYTES.message : HEADER_BYTES.embeddedMessage;
  const storages = (prefix: string): Storage[] =>
    [...storage.storages()]
      .filter(([name]) => name.startsWith(prefix))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, inner]) => inner);
  return {
    properties: propertiesIn(storage, headerBytes),
    recipients: storages("__recip").map((recipient) => propertiesIn(recipient, HEADER_BYTES.other)),
    attachments: storages("__attach").map((attachment) => {
      const inner = attachment.storages().get(EMBEDDED_MESSAGE);
      const embedded = inner?.has(PROPERTY_STREAM) ? () => messageIn(inner) : undefined;
      return { properties: propertiesIn(attachment, HEADER_BYTES.other), embedded };
    }),
  };
}

function propertiesIn(storage: Storage, headerBytes: number): Properties {
  const properties: Properties = new Map();
  const entries = streamOrEmpty(storage, PROPERTY_STREAM);
  for (let at = headerBytes; at + ENTRY.length <= entries.length; at += ENTRY.length) {
    const type = entries.readUInt16LE(at);
    if (type === TYPE.integer || type === TYPE.time)
      properties.set(entries.readUInt32LE(at), entries.subarray(at + ENTRY.value, at + ENTRY.length));
  }
  for (const name of storage.streamNames()) {
    const tag = VALUE_STREAM.exec(name)?.[1];
    if (tag) properties.set(Number.parseInt(tag, 16), streamOrEmpty(storage, name));
  }
  return properties;
}

/** A damaged stream costs only its own property. */
function streamOrEmpty(storage: Storage, name: string): Buffer {
  try {
    return storage.stream(name);
  } catch {
    return Buffer.alloc(0);
  }
}
