import { ByteReader, readUint32, stringOf } from "../../base/bytes.ts";
import { partitionPoint } from "../../base/collections.ts";
import type { BlobReader } from "../blobs.ts";
import { LONG_LENGTH, RESTART_INTERVAL } from "./format.ts";

interface Leaf {
  firstKey: string;
  blob: number;
  firstRow: number;
  endRow: number;
}

/** Reads a table. Only the root is kept in memory, and not before it is needed. */
export class SortedTableReader {
  readonly #read: BlobReader;
  readonly #rootBlob: number;
  #leaves: Leaf[] | undefined;

  constructor(read: BlobReader, rootBlob: number) {
    this.#read = read;
    this.#rootBlob = rootBlob;
  }

  /** A reader at the start of the value of `key`. It compares keys where they lie, and makes no string of any. */
  get(key: string): ByteReader | undefined {
    this.#leaves ??= readRoot(this.#read(this.#rootBlob));
    const leaf = this.#leaves[leafOf(this.#leaves, key)];
    if (leaf === undefined) return undefined;
    const reader = new ByteReader(this.#read(leaf.blob));
    const restarts = Math.ceil((leaf.endRow - leaf.firstRow) / RESTART_INTERVAL);
    const restart = restartBefore(reader, restarts, key);
    const rows = Math.min(RESTART_INTERVAL, leaf.endRow - leaf.firstRow - restart * RESTART_INTERVAL);
    for (let row = 0, matched = 0; row < rows; row++) {
      const lengths = reader.byte();
      const shared = readLength(reader, lengths >> 4);
      const end = shared + readLength(reader, lengths & 15);
      // A key that keeps more of the one before than matched is still too low, and one that keeps less is too high.
      if (shared < matched) return undefined;
      if (shared === matched) matched = matchSuffix(reader, key, shared, end);
      else skipUnits(reader, end - shared);
      if (matched === PAST) return undefined;
      const length = reader.varint();
      if (matched === EQUAL) return reader;
      reader.offset += length;
    }
    return undefined;
  }

  /** A cursor that is on no row until it is moved. */
  cursor(): SortedTableCursor {
    this.#leaves ??= readRoot(this.#read(this.#rootBlob));
    return new SortedTableCursor(this.#read, this.#leaves);
  }
}

const EQUAL = -1;
const PAST = -2;

/** The last restart of a leaf that is not past `key`. It leaves the reader there. The first is known not to be. */
function restartBefore(reader: ByteReader, restarts: number, key: string): number {
  const { buffer } = reader;
  const offsets = buffer.length - 4 * (1 + restarts);
  let low = 0;
  for (let high = restarts - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    reader.offset = readUint32(buffer, offsets + 4 * middle);
    if (matchSuffix(reader, key, 0, readLength(reader, reader.byte())) === PAST) high = middle - 1;
    else low = middle;
  }
  reader.offset = readUint32(buffer, offsets + 4 * low);
  return low;
}

/** The last leaf that does not start past `key`, or -1. */
function leafOf(leaves: readonly Leaf[], key: string): number {
  return partitionPoint(leaves.length, (i) => leaves[i].firstKey <= key) - 1;
}

/** `start` is the half of a key's first byte that begins this length. */
function readLength(reader: ByteReader, start: number): number {
  return start < LONG_LENGTH ? start : start + reader.varint();
}

function skipUnits(reader: ByteReader, count: number): void {
  const { buffer } = reader;
  let { offset } = reader;
  // Each unit ends in a byte below 128.
  for (let left = count; left > 0; offset++) if (!(buffer[offset] >= 0x80)) left--;
  reader.offset = offset;
}

/** Reads a row's key from unit `shared`, before which it is as `key`. If it is below `key`, says how many units match. */
function matchSuffix(reader: ByteReader, key: string, shared: number, end: number): number {
  for (let at = shared; at < end; at++) {
    const difference = at < key.length ? reader.varint() - key.charCodeAt(at) : 1;
    if (difference > 0) return PAST;
    if (difference === 0) continue;
    skipUnits(reader, end - at - 1);
    return at;
  }
  return end === key.length ? EQUAL : end;
}

function readRoot(bytes: Uint8Array): Leaf[] {
  const leaves: Leaf[] = [];
  let firstRow = 0;
  for (const reader = new ByteReader(bytes); !reader.done; ) {
    const leaf = { firstKey: reader.string(), blob: reader.varint(), firstRow, endRow: firstRow + reader.varint() };
    leaves.push(leaf);
    firstRow = leaf.endRow;
  }
  return leaves;
}

export class SortedTableCursor {
  row = -1;
  /** The key as UTF-16 units. Most rows are only passed over, so it is made a string when it is asked for. */
  readonly #units: number[] = [];
  #keyLength = 0;
  #key: string | undefined = "";
  readonly #read: BlobReader;
  readonly #leaves: readonly Leaf[];
  readonly #reader = new ByteReader(new Uint8Array());
  #leaf = -1;
  #valueOffset = 0;

  constructor(read: BlobReader, leaves: readonly Leaf[]) {
    this.#read = read;
    this.#leaves = leaves;
  }

  get key(): string {
    this.#key ??= stringOf(this.#units, this.#keyLength);
    return this.#key;
  }

  /** It makes no string of the key. */
  startsWith(prefix: string): boolean {
    if (prefix.length > this.#keyLength) return false;
    for (let at = 0; at < prefix.length; at++) if (this.#units[at] !== prefix.charCodeAt(at)) return false;
    return true;
  }

  /** The offset after this row's value. */
  get valueEnd(): number {
    return this.#reader.offset;
  }

  /** A reader at the start of this row's value. */
  value(): ByteReader {
    return new ByteReader(this.#reader.buffer, this.#valueOffset);
  }

  valueBytes(): Uint8Array {
    return this.#reader.buffer.subarray(this.#valueOffset, this.#reader.offset);
  }

  next(): boolean {
    if (this.#leaf < 0 || this.row + 1 === this.#leaves[this.#leaf].endRow) {
      if (this.#leaf + 1 === this.#leaves.length) return false;
      this.#enter(this.#leaf + 1);
      this.#reader.offset = 0;
    }
    this.#readRow();
    return true;
  }

  /** Moves to the first key that is not below `key`. False if there is none. */
  seek(key: string): boolean {
    const leaves = this.#leaves;
    if (leaves.length === 0) return false;
    this.#enter(Math.max(0, leafOf(leaves, key)));
    const after = partitionPoint(this.#restartCount(), (restart) => {
      this.#restartAt(restart);
      return this.key <= key;
    });
    this.#restartAt(Math.max(0, after - 1));
    while (this.key < key) if (!this.next()) return false;
    return true;
  }

  /** Moves to `key`, if the table has it. */
  find(key: string): boolean {
    return this.seek(key) && this.key === key;
  }

  /** `row` must exist. Rows asked for in rising order are cheapest. */
  moveTo(row: number): this {
    if (this.row < 0 || row < this.row || row - this.row > RESTART_INTERVAL / 2) {
      const leaves = this.#leaves;
      this.#enter(partitionPoint(leaves.length, (i) => leaves[i].endRow <= row));
      this.#restartAt(Math.floor((row - leaves[this.#leaf].firstRow) / RESTART_INTERVAL));
    }
    while (this.row < row && this.next());
    return this;
  }

  #enter(leaf: number): void {
    if (leaf !== this.#leaf) this.#reader.buffer = this.#read(this.#leaves[leaf].blob);
    this.#leaf = leaf;
  }

  #restartCount(): number {
    return readUint32(this.#reader.buffer, this.#reader.buffer.length - 4);
  }

  #restartAt(restart: number): void {
    const { buffer } = this.#reader;
    this.#reader.offset = readUint32(buffer, buffer.length - 4 * (1 + this.#restartCount() - restart));
    this.row = this.#leaves[this.#leaf].firstRow + restart * RESTART_INTERVAL - 1;
    this.#readRow();
  }

  #readRow(): void {
    const reader = this.#reader;
    const units = this.#units;
    const lengths = reader.byte();
    let at = readLength(reader, lengths >> 4);
    const end = at + readLength(reader, lengths & 15);
    if (at > units.length || end - at > reader.buffer.length)
      throw new RangeError("a key runs past the end of its leaf");
    const { buffer } = reader;
    let { offset } = reader;
    // Most keys are ASCII, whose units are single bytes.
    for (; at < end && buffer[offset] < 0x80; at++) units[at] = buffer[offset++];
    for (reader.offset = offset; at < end; at++) units[at] = reader.varint();
    this.#keyLength = end;
    this.#key = undefined;
    const length = reader.varint();
    this.#valueOffset = reader.offset;
    reader.offset += length;
    this.row++;
  }
}
