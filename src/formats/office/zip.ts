/**
 * Reads parts of a zip file by its central directory (APPNOTE 4.3.12 to 4.3.16). fflate finds parts by name only if it
 * unpacks them whole, and does not stop at one that is larger than it says. Here they stream, and are cut off.
 */
import { createInflateRaw } from "node:zlib";
import { Unreadable } from "../../document/document.ts";
import { MAX_UNPACKED_BYTES, MIB } from "../limits.ts";

const END_SIGNATURE = Buffer.from("PK\x05\x06", "latin1");
const ENTRY_SIGNATURE = 0x02014b50;
const ZIP64_FIELD = 1;
/** Stands for a number that is kept in a Zip64 field. */
const OVERFLOW = 0xffffffff;
const ENCRYPTED_FLAG = 1;
const STORED = 0;
const CHUNK_BYTES = 256 * 1024;
/** Office wraps an encrypted document in the container of its old binary formats. */
const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");

interface Entry {
  flags: number;
  method: number;
  size: number;
  packedSize: number;
  offset: number;
}

export function damaged(how: string): Unreadable {
  return new Unreadable("unreadable", `it is damaged: ${how}`);
}

export function encrypted(): Unreadable {
  return new Unreadable("unreadable", "it is encrypted, and needs a password");
}

/** Names are matched in any letter case, as Office does. */
export class Zip {
  readonly #bytes: Buffer;
  readonly #entries: Map<string, Entry>;
  #unpacked = 0;

  constructor(bytes: Buffer) {
    if (bytes.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE)) {
      if (bytes.includes("EncryptedPackage", 0, "utf16le")) throw encrypted();
      throw new Unreadable("unreadable", "it is in Office's old binary format; save it in the current one");
    }
    this.#bytes = bytes;
    try {
      this.#entries = readDirectory(bytes);
    } catch {
      throw damaged(bytes.toString("latin1", 0, 2) === "PK" ? "its zip archive is cut short" : "it is no zip archive");
    }
  }

  has(name: string): boolean {
    return this.#entries.has(name.toLowerCase());
  }

  /** Every reading counts towards the limit, so a part that is named many times cannot get round it. */
  async *chunks(name: string): AsyncGenerator<Buffer> {
    const entry = this.#entries.get(name.toLowerCase());
    if (!entry) throw damaged(`its part ${name} is missing`);
    if (entry.flags & ENCRYPTED_FLAG) throw encrypted();
    this.#unpacked += entry.size;
    if (this.#unpacked > MAX_UNPACKED_BYTES)
      throw new Unreadable("too-large", `it unpacks to more than ${MAX_UNPACKED_BYTES / MIB} MiB`);
    let size = 0;
    try {
      for await (const chunk of this.#unpack(entry)) {
        size += chunk.length;
        if (size > entry.size) throw new Unreadable("too-large", `its part ${name} unpacks to more than it declares`);
        yield chunk;
      }
    } catch (error) {
      throw error instanceof Unreadable ? error : damaged(`its part ${name} cannot be unpacked`);
    }
  }

  #unpack({ offset, packedSize, method }: Entry): AsyncIterable<Buffer> | Buffer[] {
    const bytes = this.#bytes;
    const start = offset + 30 + bytes.readUInt16LE(offset + 26) + bytes.readUInt16LE(offset + 28);
    const packed = bytes.subarray(start, start + packedSize);
    return method === STORED ? [packed] : createInflateRaw({ chunkSize: CHUNK_BYTES }).end(packed);
  }
}

/** Throws a RangeError where the file ends too soon. */
function readDirectory(bytes: Buffer): Map<string, Entry> {
  const wide = (at: number): number => Number(bytes.readBigUInt64LE(at));
  const end = bytes.lastIndexOf(END_SIGNATURE);
  if (end < 0) throw new RangeError("no directory");
  let at = bytes.readUInt32LE(end + 16);
  if (at === OVERFLOW) at = wide(wide(end - 12) + 48);
  const entries = new Map<string, Entry>();
  while (bytes.readUInt32LE(at) === ENTRY_SIGNATURE) {
    const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
    const fieldsEnd = nameEnd + bytes.readUInt16LE(at + 30);
    let field = nameEnd;
    while (field + 4 <= fieldsEnd && bytes.readUInt16LE(field) !== ZIP64_FIELD)
      field += 4 + bytes.readUInt16LE(field + 2);
    let overflows = 0;
    const [size, packedSize, offset] = [24, 20, 42]
      .map((position) => bytes.readUInt32LE(at + position))
      .map((value) => (value === OVERFLOW ? wide(field + 4 + 8 * overflows++) : value));
    const name = bytes
      .toString("utf8", at + 46, nameEnd)
      .replaceAll("\\", "/")
      .toLowerCase();
    entries.set(name, {
      flags: bytes.readUInt16LE(at + 8),
      method: bytes.readUInt16LE(at + 10),
      size,
      packedSize,
      offset,
    });
    at = fieldsEnd + bytes.readUInt16LE(at + 32);
  }
  return entries;
}
