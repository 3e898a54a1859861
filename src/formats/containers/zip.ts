import { crc32 } from "node:zlib";
import { fromRandomAccessReaderPromise, RandomAccessReader, type Entry as ZipEntry, type ZipFile } from "yauzl";
import { messageOf } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { damaged, encrypted } from "../office/zip.ts";
import { ByteStream, chunksOf, type RandomAccess } from "./bytes.ts";
import { decompress, inflateAtOnce } from "./decompress.ts";
import { asDamage, type Entry } from "./entry.ts";
import type { Expansion } from "./expansion.ts";
import { namesOf } from "./zip-names.ts";

/** The "end of central directory" record, whose last two bytes give the length of the comment after it. */
const END_RECORD = { signature: Buffer.from("PK\x05\x06", "latin1"), length: 22, searched: 2 ** 17 };
const STORED = 0;
const SMALL_BYTES = 2 ** 18;
const METHODS: Record<number, Parameters<typeof decompress>[0]> = { 8: "deflate", 12: "bzip2", 93: "zstd", 95: "xz" };
/** The upper half of an entry's attributes is its Unix mode. */
const MODE = { shift: 16, typeMask: 0o170000, link: 0o120000 };

export async function* zipEntries(bytes: RandomAccess, expansion: Expansion): AsyncGenerator<Entry> {
  const { file, entries } = await directoryOf(bytes, expansion);
  const names = namesOf(entries);
  for (const [i, entry] of entries.entries()) {
    const isLink = ((entry.externalFileAttributes >>> MODE.shift) & MODE.typeMask) === MODE.link;
    if (isLink || names[i].endsWith("/")) continue;
    const content = new ByteStream(expansion.counting(contentOf(bytes, file, entry)));
    // A writer with no clock leaves the date at zero.
    const date = entry.lastModFileDate === 0 ? null : entry.getLastModDate().getTime();
    yield { name: names[i], date, size: entry.uncompressedSize, content };
  }
}

async function directoryOf(bytes: RandomAccess, expansion: Expansion): Promise<{ file: ZipFile; entries: ZipEntry[] }> {
  try {
    // If yauzl decoded the names, it would refuse the archive for one like `../a`. Nothing here is written to disk.
    const options = { decodeStrings: false, validateEntrySizes: false, autoClose: false };
    const file = await fromRandomAccessReaderPromise(new Reader(bytes), await endOf(bytes), options);
    const entries: ZipEntry[] = [];
    for await (const entry of file.eachEntry()) {
      expansion.addMembers(1);
      entries.push(entry);
    }
    return { file, entries };
  } catch (error) {
    if (messageOf(error).includes("strong encryption")) throw encrypted();
    const isZip = (await bytes.read(0, 2)).toString() === "PK";
    throw asDamage(error, isZip ? "its zip archive is cut short" : "it is no zip archive");
  }
}

/** Download scripts often append a newline or a page's markup, which yauzl would refuse. */
async function endOf(bytes: RandomAccess): Promise<number> {
  const start = Math.max(0, bytes.size - END_RECORD.searched);
  const tail = await bytes.read(start, END_RECORD.searched);
  const end = tail.lastIndexOf(END_RECORD.signature) + END_RECORD.length;
  return Math.min(start + end + tail.readUInt16LE(end - 2), bytes.size);
}

async function* contentOf(bytes: RandomAccess, file: ZipFile, entry: ZipEntry): AsyncGenerator<Buffer> {
  const { compressionMethod, compressedSize, uncompressedSize } = entry;
  const method = METHODS[compressionMethod];
  if (entry.isEncrypted()) throw encrypted();
  if (!method && compressionMethod !== STORED)
    throw new UnreadableDocumentError("unreadable", `it is packed by method ${compressionMethod}; zip it again`);
  const { fileDataStart } = await file
    .readLocalFileHeaderPromise(entry, { minimal: true })
    .catch((error) => Promise.reject(asDamage(error, "it is not where its archive says")));
  const packed = chunksOf(bytes, fileDataStart, fileDataStart + compressedSize);
  const isSmall = method === "deflate" && Math.max(compressedSize, uncompressedSize) <= SMALL_BYTES;
  const unpacked =
    !method || compressedSize === 0
      ? packed
      : isSmall
        ? inflateAtOnce(packed, SMALL_BYTES)
        : decompress(method, packed);
  let [size, checksum] = [0, 0];
  for await (const chunk of unpacked) {
    size += chunk.length;
    if (size > uncompressedSize) throw damaged("it unpacks to more than it declares");
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== entry.crc32) throw damaged("its checksum is wrong");
}

class Reader extends RandomAccessReader {
  readonly #bytes: RandomAccess;

  constructor(bytes: RandomAccess) {
    super();
    this.#bytes = bytes;
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    callback: (error: Error | null, bytesRead?: number) => void,
  ): void {
    this.#bytes
      .read(position, length)
      .then((read) => callback(null, read.copy(buffer, offset)))
      .catch(callback);
  }
}
