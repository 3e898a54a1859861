import { type Entry, fromBufferPromise, type ZipFile } from "yauzl";
import { messageOf } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { MAX_UNPACKED_BYTES, MIB } from "../limits.ts";
import { namesStream } from "./stream-names.ts";

/** The "end of central directory" record, whose last two bytes give the length of the comment after it. */
const END_RECORD = { signature: Buffer.from("PK\x05\x06", "latin1"), length: 22 };
/** Office wraps an encrypted document in the container of its old binary formats. */
const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");
const MAX_DEPTH = 10;

export function damaged(how: string): UnreadableDocumentError {
  return new UnreadableDocumentError("unreadable", `it is damaged: ${how}`);
}

export function encrypted(): UnreadableDocumentError {
  return new UnreadableDocumentError("unreadable", "it is encrypted, and needs a password");
}

/** A zip archive whose parts are streamed within the size limit. Names are case-insensitive, as in Office. */
export class ZipArchive {
  readonly #file: ZipFile;
  readonly #entries = new Map<string, Entry>();
  /** Shared with the archives within this one. */
  #unpacked = { bytes: 0 };
  #depth = 0;

  private constructor(file: ZipFile) {
    this.#file = file;
  }

  static async open(bytes: Buffer): Promise<ZipArchive> {
    const isCompound = bytes.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE);
    if (isCompound && namesStream(bytes, "EncryptedPackage")) throw encrypted();
    try {
      // If yauzl decoded the names, it would refuse the archive for one like `../a`. Nothing here is written to disk.
      const options = { decodeStrings: false, validateEntrySizes: false };
      const zip = new ZipArchive(await fromBufferPromise(withoutTrailingBytes(bytes), options));
      for await (const entry of zip.#file.eachEntry())
        zip.#entries.set(entry.fileNameRaw.toString().replaceAll("\\", "/").toLowerCase(), entry);
      return zip;
    } catch (error) {
      if (messageOf(error).includes("strong encryption")) throw encrypted();
      throw damaged(bytes.toString("latin1", 0, 2) === "PK" ? "its zip archive is cut short" : "it is no zip archive");
    }
  }

  /** Opens an archive that is a part of this one. Both count against one limit. */
  async openInner(bytes: Buffer): Promise<ZipArchive> {
    if (this.#depth >= MAX_DEPTH)
      throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_DEPTH} documents`);
    const inner = await ZipArchive.open(bytes);
    inner.#unpacked = this.#unpacked;
    inner.#depth = this.#depth + 1;
    return inner;
  }

  has(name: string): boolean {
    return this.#entries.has(name.toLowerCase());
  }

  /** Every call counts towards the limit, so an archive cannot evade it by referring to one part many times. */
  async *chunks(name: string): AsyncGenerator<Buffer> {
    const entry = this.#entries.get(name.toLowerCase());
    if (!entry) throw damaged(`its part ${name} is missing`);
    if (entry.isEncrypted()) throw encrypted();
    this.#unpacked.bytes += entry.uncompressedSize;
    if (this.#unpacked.bytes > MAX_UNPACKED_BYTES)
      throw new UnreadableDocumentError("too-large", `it unpacks to more than ${MAX_UNPACKED_BYTES / MIB} MiB`);
    let size = 0;
    try {
      for await (const chunk of await this.#file.openReadStreamPromise(entry)) {
        size += chunk.length;
        if (size > entry.uncompressedSize)
          throw new UnreadableDocumentError("too-large", `its part ${name} unpacks to more than it declares`);
        yield chunk;
      }
    } catch (error) {
      throw error instanceof UnreadableDocumentError ? error : damaged(`its part ${name} cannot be unpacked`);
    }
  }
}

/** Download scripts often append a newline or a page's markup, which yauzl would refuse. */
function withoutTrailingBytes(bytes: Buffer): Buffer {
  const end = bytes.lastIndexOf(END_RECORD.signature) + END_RECORD.length;
  return bytes.subarray(0, end + bytes.readUInt16LE(end - 2));
}
