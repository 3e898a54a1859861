// Applies the rules for secrets to a file on disk.

import { open } from "node:fs/promises";
import { maildirPathOf } from "../../formats/containers/maildir.ts";
import { SAMPLE_BYTES, secretIn as secretInContent } from "../../formats/secrets/secret-files.ts";
import { type BytePath, onDisk, SAFE_READ_FLAGS } from "./paths.ts";

/** Opening a large one of these could make a synced folder download it. */
const MEDIA =
  /\.(?:jpe?g|png|gif|heic|tiff?|webp|cr[23]|nef|dng|psd|mp[34]|m4[av]|mov|mkv|avi|webm|wav|flac|iso|dmg)$/i;
/** Closing one of these would drop the locks of a program that has it open, and uses itsy as a library. */
const DATABASE = /\.(?:db3?|sqlite3?)$|-(?:wal|shm|journal|lock)$/i;

/** Why a file with this path and content is a secret, or null. A Maildir's message is judged as any other message is. */
export function secretIn(path: BytePath, content: Uint8Array): string | null {
  return secretInContent(maildirPathOf(path) === null ? path : "message.eml", content);
}

/** Why the file at `path` is a secret, or null. One that cannot be read goes by its name. */
export async function secretInFile(path: BytePath, name = path): Promise<string | null> {
  return secretIn(name, await sampleOf(path).catch(() => new Uint8Array()));
}

export function isBestUnopened(path: BytePath, size: number): boolean {
  return DATABASE.test(path) || (size > SAMPLE_BYTES && MEDIA.test(path));
}

async function sampleOf(path: BytePath): Promise<Uint8Array> {
  if (DATABASE.test(path)) return new Uint8Array();
  const handle = await open(onDisk(path), SAFE_READ_FLAGS);
  try {
    const { size } = await handle.stat();
    if (isBestUnopened(path, size)) return new Uint8Array();
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(Math.min(size, SAMPLE_BYTES)));
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}
