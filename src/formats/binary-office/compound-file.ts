// The container of Office's binary formats, a file system within a file ([MS-CFB]). The libraries for it follow a
// damaged file's circular chains until memory runs out, and copy every stream, pictures included.
import { damaged } from "../office/zip.ts";

const HEADER = { length: 512, sectorShift: 30, directory: 48, miniTable: 60, nextTableList: 68, tableList: 76 };
const ENTRY = { length: 128, nameLength: 64, type: 66, left: 68, right: 72, child: 76, start: 116, size: 120 };
const STORAGE_TYPE = 1;
const STREAM_TYPE = 2;
/** A shorter stream lies in the mini stream, in small sectors. */
const MINI_STREAM_CUTOFF = 4096;
const MINI_SECTOR_BYTES = 64;

/** Sectors, and a table that has the number of each one's successor. A negative number ends a chain. */
interface Sectors {
  bytes: Buffer;
  size: number;
  table: Buffer;
}

/** What all storages of a file share. */
interface Volume {
  directory: Buffer;
  /** An entry belongs to the first storage that lists it, so a damaged directory cannot form a loop. */
  listed: Set<number>;
  sectorsFor(streamBytes: number): Sectors;
}

/** A folder of streams and further storages. Their names are in lower case. */
export class Storage {
  readonly #volume: Volume;
  readonly #streams = new Map<string, Buffer>();
  readonly #storageEntries = new Map<string, Buffer>();
  #storages: Map<string, Storage> | undefined;

  constructor(volume: Volume, own: Buffer) {
    this.#volume = volume;
    // The list is iterated as it grows.
    const ids = [own.readInt32LE(ENTRY.child)];
    for (const id of ids) {
      const entry = volume.directory.subarray(id * ENTRY.length, (id + 1) * ENTRY.length);
      if (id < 0 || entry.length < ENTRY.length || volume.listed.has(id)) continue;
      volume.listed.add(id);
      ids.push(entry.readInt32LE(ENTRY.left), entry.readInt32LE(ENTRY.right));
      const [name] = entry.toString("utf16le", 0, ENTRY.nameLength).toLowerCase().split("\0", 1);
      if (entry[ENTRY.type] === STREAM_TYPE) this.#streams.set(name, entry);
      else if (entry[ENTRY.type] === STORAGE_TYPE) this.#storageEntries.set(name, entry);
    }
  }

  has(name: string): boolean {
    return this.#streams.has(name.toLowerCase());
  }

  stream(name: string): Buffer {
    const entry = this.#streams.get(name.toLowerCase());
    if (!entry) throw damaged(`its stream ${name} is missing`);
    const size = entry.readUInt32LE(ENTRY.size);
    const bytes = readChain(this.#volume.sectorsFor(size), entry.readInt32LE(ENTRY.start), size);
    if (bytes.length < size) throw damaged("it is cut short");
    return bytes.subarray(0, size);
  }

  streamNames(): Iterable<string> {
    return this.#streams.keys();
  }

  storages(): ReadonlyMap<string, Storage> {
    this.#storages ??= new Map(
      Array.from(this.#storageEntries, ([name, entry]) => [name, new Storage(this.#volume, entry)]),
    );
    return this.#storages;
  }
}

/** The storage at the top of a file. */
export class CompoundFile extends Storage {
  constructor(file: Buffer) {
    const volume = volumeOf(file);
    super(volume, volume.directory);
  }
}

function volumeOf(file: Buffer): Volume {
  if (file.length < HEADER.length) throw damaged("it is cut short");
  const size = 2 ** file.readUInt16LE(HEADER.sectorShift);
  if (size !== 512 && size !== 4096) throw damaged("its header is invalid");
  const bytes = file.subarray(size);
  const sectors = { bytes, size, table: allocationTable(file.subarray(0, HEADER.length), bytes, size) };
  const directory = readChain(sectors, file.readInt32LE(HEADER.directory));
  if (directory.length < ENTRY.length) throw damaged("it is cut short");
  let miniSectors: Sectors | undefined;
  const sectorsFor = (streamBytes: number): Sectors => {
    if (streamBytes >= MINI_STREAM_CUTOFF) return sectors;
    miniSectors ??= {
      bytes: readChain(sectors, directory.readInt32LE(ENTRY.start)),
      size: MINI_SECTOR_BYTES,
      table: readChain(sectors, file.readInt32LE(HEADER.miniTable)),
    };
    return miniSectors;
  };
  return { directory, listed: new Set(), sectorsFor };
}

/** The header lists the table's first sectors. Further lists each end with the number of the next. */
function allocationTable(header: Buffer, bytes: Buffer, size: number): Buffer {
  const sector = (id: number): Buffer => bytes.subarray(id * size, (id + 1) * size);
  const needed = Math.ceil(bytes.length / size / (size / 4));
  const parts: Buffer[] = [];
  let list = header.subarray(HEADER.tableList);
  let next = header.readInt32LE(HEADER.nextTableList);
  while (parts.length < needed) {
    if (list.length === 0) {
      if (next < 0 || sector(next).length < size) break;
      list = sector(next).subarray(0, -4);
      next = sector(next).readInt32LE(size - 4);
    }
    if (list.readInt32LE(0) < 0) break;
    parts.push(sector(list.readInt32LE(0)));
    list = list.subarray(4);
  }
  return Buffer.concat(parts);
}

/** Reads until the chain or the file ends, or `wanted` bytes are read. */
function readChain({ bytes, size, table }: Sectors, start: number, wanted = Number.POSITIVE_INFINITY): Buffer {
  const ids = new Set<number>();
  for (let id = start; id >= 0 && id * size < bytes.length && ids.size * size < wanted; ) {
    if (ids.has(id)) throw damaged("its sectors form a loop");
    ids.add(id);
    id = id * 4 + 4 <= table.length ? table.readInt32LE(id * 4) : -1;
  }
  return Buffer.concat(Array.from(ids, (id) => bytes.subarray(id * size, (id + 1) * size)));
}
