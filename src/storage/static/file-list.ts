/**
 * Every visitor downloads the names of all files, so they are packed tightly.
 *
 *     list   count of files   first key*   name*
 *
 * A name is the bytes of a hash. A word shares its start with the one before, and a `blockKey` is its document's gap from
 * the one before, and its block.
 */
import { ByteReader, ByteWriter } from "../../base/bytes.ts";
import { partitionPoint } from "../../base/collections.ts";

export const NAME_BYTES = 5;
export const BLOCKS_PER_DOC = 2 ** 24;

/** Files that share out some sorted rows. Each has the rows from its own first key up to the next file's. */
export interface FileList<Key> {
  firstKeys: Key[];
  /** In hexadecimal, as some file systems ignore case. */
  names: string[];
}

interface KeyCodec<Key> {
  write(out: ByteWriter, key: Key, before?: Key): void;
  read(reader: ByteReader, before?: Key): Key;
}

/** It sorts blocks by their documents, and then by their places in those. */
export function blockKey(doc: number, block = 0): number {
  return doc * BLOCKS_PER_DOC + block;
}

export function docOf(key: number): number {
  return Math.floor(key / BLOCKS_PER_DOC);
}

export const WORD_KEYS: KeyCodec<string> = {
  write: (out, key, before) => out.string(key, before),
  read: (reader, before) => reader.string(before),
};

export const BLOCK_KEYS: KeyCodec<number> = {
  write(out, key, before = 0) {
    out.varint(docOf(key) - docOf(before));
    out.varint(key % BLOCKS_PER_DOC);
  },
  read: (reader, before = 0) => blockKey(docOf(before) + reader.varint(), reader.varint()),
};

export function packFileList<Key>({ firstKeys, names }: FileList<Key>, codec: KeyCodec<Key>): Uint8Array {
  const out = new ByteWriter();
  out.varint(names.length);
  for (const [i, key] of firstKeys.entries()) codec.write(out, key, firstKeys[i - 1]);
  for (const digits of names.join("").match(/../g) ?? []) out.byte(Number.parseInt(digits, 16));
  return out.view();
}

export function unpackFileList<Key>(bytes: Uint8Array, codec: KeyCodec<Key>): FileList<Key> {
  const reader = new ByteReader(bytes);
  const firstKeys: Key[] = [];
  for (const count = reader.varint(); firstKeys.length < count; ) firstKeys.push(codec.read(reader, firstKeys.at(-1)));
  const digitsOf = (byte: number): string => byte.toString(16).padStart(2, "0");
  return { firstKeys, names: firstKeys.map(() => Array.from(reader.bytes(NAME_BYTES), digitsOf).join("")) };
}

/** The index of the file that would have `key`. */
export function fileOf<Key extends string | number>({ firstKeys }: FileList<Key>, key: Key): number {
  return Math.max(0, partitionPoint(firstKeys.length, (i) => firstKeys[i] <= key) - 1);
}
