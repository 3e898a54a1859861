// Reads `winmail.dat` (MS-OXTNEF), in which Outlook sends a rich text body and all of a message's attachments.
import { ID, type MapiAttachment, type MapiMessage, type Properties, TYPE, tagOf } from "./mapi.ts";

const SIGNATURE = "789f3e22";
const HEADER_BYTES = 6;
/** An attribute is its level, id, length, value and checksum. */
const ATTRIBUTE = { id: 1, length: 5, value: 9, checksumBytes: 2 };
const NEW_ATTACHMENT = 0x9002;
const MESSAGE_PROPERTIES = 0x9003;
const ATTACHMENT_PROPERTIES = 0x9005;
/** The older attributes, and the properties that they stand for. */
const OF_MESSAGE = new Map([
  [0x8004, tagOf(ID.subject[0], TYPE.string8)],
  [0x800c, tagOf(ID.body[0], TYPE.string8)],
  [0x9007, tagOf(ID.codePage[0], TYPE.integer)],
]);
const OF_ATTACHMENT = new Map([
  [0x800f, tagOf(ID.content[0], TYPE.binary)],
  [0x8010, tagOf(ID.fileName[1], TYPE.string8)],
]);
const FIRST_NAMED_ID = 0x8000;
const MULTIPLE = 0x1000;
const GUID_BYTES = 16;
const VARIABLE_TYPES = new Set([TYPE.object, TYPE.string8, TYPE.unicode, TYPE.binary]);
/** Values of any other type take four bytes. */
const FIXED_BYTES: Record<number, number | undefined> = { 5: 8, 6: 8, 7: 8, 20: 8, [TYPE.time]: 8, 72: GUID_BYTES };

export function isTnef(bytes: Buffer): boolean {
  return bytes.toString("hex", 0, 4) === SIGNATURE;
}

/** A damaged file gives what comes before the damage. */
export function parseTnef(bytes: Buffer): MapiMessage {
  const message: MapiMessage = { properties: new Map(), recipients: [], attachments: [] };
  for (let at = HEADER_BYTES; at + ATTRIBUTE.value <= bytes.length; ) {
    const id = bytes.readUInt16LE(at + ATTRIBUTE.id);
    const end = at + ATTRIBUTE.value + bytes.readUInt32LE(at + ATTRIBUTE.length);
    const value = bytes.subarray(at + ATTRIBUTE.value, end);
    at = end + ATTRIBUTE.checksumBytes;
    if (id === NEW_ATTACHMENT) message.attachments.push({ properties: new Map() });
    const attachment = message.attachments.at(-1);
    if (id === MESSAGE_PROPERTIES) addProperties(message.properties, value);
    else if (id === ATTACHMENT_PROPERTIES && attachment) addAttachmentProperties(attachment, value);
    else {
      const tag = OF_MESSAGE.get(id) ?? OF_ATTACHMENT.get(id);
      if (tag) (OF_MESSAGE.has(id) ? message : attachment)?.properties.set(tag, value);
    }
  }
  return message;
}

function addAttachmentProperties(attachment: MapiAttachment, list: Buffer): void {
  addProperties(attachment.properties, list);
  const object = attachment.properties.get(tagOf(ID.content[0], TYPE.object))?.subarray(GUID_BYTES);
  if (object && isTnef(object)) attachment.embedded = () => parseTnef(object);
}

/** The list starts with its count. Everything in it is padded to four bytes. */
function addProperties(properties: Properties, list: Buffer): void {
  let at = 4;
  const take = (length: number): Buffer => {
    const start = at;
    at += Math.ceil(length / 4) * 4;
    return list.subarray(start, start + length);
  };
  const integer = (): number => {
    const bytes = take(4);
    return bytes.length === 4 ? bytes.readUInt32LE() : 0;
  };
  while (at < list.length) {
    const tag = integer();
    if (tag >>> 16 >= FIRST_NAMED_ID) {
      take(GUID_BYTES);
      take(integer() === 0 ? 4 : integer());
    }
    const type = tag & 0xffff & ~MULTIPLE;
    const isVariable = VARIABLE_TYPES.has(type);
    for (let left = isVariable || tag & MULTIPLE ? integer() : 1; left > 0 && at < list.length; left--)
      properties.set(tag, take(isVariable ? integer() : (FIXED_BYTES[type] ?? 4)));
  }
}
