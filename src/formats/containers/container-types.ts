// Tells a file that holds other files or messages by its name, its media type or its first bytes.
import { extensionOfName, fileTypeOfName, PICTURE_TYPES } from "../file-types.ts";

export type Compression = "gzip" | "bzip2" | "xz" | "zstd";
export type ContainerFormat = "zip" | "tar" | "mbox" | Compression;

export const MESSAGE_TYPE = "message/rfc822";
/** Enough of a file's start to recognise it. */
export const HEAD_BYTES = 4096;

const ROWS: [format: ContainerFormat, extensions: string, mediaType: RegExp][] = [
  ["zip", "zip", /^application\/(?:x-)?zip(?:-compressed)?$/],
  ["tar", "tar", /^application\/(?:x-)?g?tar$/],
  ["mbox", "mbox mbx", /^application\/(?:x-)?mbox$/],
  ["gzip", "gz tgz", /^application\/(?:x-)?(?:gzip|gtar-compressed|compressed-tar|tgz)$/],
  ["bzip2", "bz2 tbz tbz2", /^application\/x-bzip2?$/],
  ["xz", "xz txz", /^application\/x-xz$/],
  ["zstd", "zst tzst", /^application\/zstd$/],
];
const BY_EXTENSION = new Map(ROWS.flatMap(([format, names]) => names.split(" ").map((name) => [name, format])));

const SIGNATURES: [ContainerFormat, string][] = [
  ["zip", "PK\x03\x04"],
  ["gzip", "\x1f\x8b"],
  ["bzip2", "BZh"],
  ["xz", "\xfd7zXZ\0"],
  ["zstd", "\x28\xb5\x2f\xfd"],
];
const TAR_SIGNATURE = { text: "ustar", offset: 257 };

/**
 * The line that starts a message in a mailbox, and the start of a header. Many writers leave a body's "From here on"
 * unescaped, so the line must have a time, or no more than one word.
 */
export const FROM_LINE = /^From (?:[^\n]{0,300}?\d:\d\d[^\n]{0,100}|\S{0,300}[ \r]{0,3})\n(?:[!-9;-~]{1,100}:|>From )/;
/** What some writers put before the first message. */
export const MAILBOX_PREFIX = /^(?:\xef\xbb\xbf)?[\r\n]*/;

export function containerFormatOfName(name: string): ContainerFormat | undefined {
  return BY_EXTENSION.get(extensionOfName(name));
}

export function containerFormatOfMediaType(essence: string): ContainerFormat | undefined {
  return ROWS.find(([, , mediaType]) => mediaType.test(essence))?.[0];
}

/** Whether its first bytes are worth a look. Mail programs name a mailbox as they like, and list archives end in `.txt`. */
export function mayBeContainer(name: string): boolean {
  const type = fileTypeOfName(name);
  return type ? type.extensions[0] === "txt" : !PICTURE_TYPES.has(extensionOfName(name));
}

/**
 * `declared` is what the name or the media type says. Without it only a mailbox is recognised, since programs and
 * documents of many kinds are zip files.
 */
export function containerFormatOf(head: Buffer, declared: ContainerFormat | undefined): ContainerFormat | undefined {
  const start = head.toString("latin1", 0, HEAD_BYTES);
  if (FROM_LINE.test(start.replace(MAILBOX_PREFIX, ""))) return "mbox";
  if (declared === undefined) return undefined;
  if (isTar(head)) return "tar";
  // A browser may unpack a download and keep its name.
  return SIGNATURES.find(([, signature]) => start.startsWith(signature))?.[0] ?? declared;
}

export function isTar(head: Buffer): boolean {
  const { text, offset } = TAR_SIGNATURE;
  return head.toString("latin1", offset, offset + text.length) === text;
}

/** The name of what a compressed file holds. */
export function unpackedName(name: string): string {
  return name.replace(/\.t(?:gz|bz2?|xz|zst)$/i, ".tar").replace(/(?<=.)\.(?:gz|bz2|xz|zst)$/i, "");
}
