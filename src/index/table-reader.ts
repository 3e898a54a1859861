import { ByteReader, readUint32 } from "../base/bytes.ts";
import { partitionPoint } from "../base/collections.ts";
import type { BlobReader } from "./blobs.ts";
import { RESTART_INTERVAL } from "./table-writer.ts";

interface Leaf {
  firstKey: string;
  blob: number;
  firstRow: number;
  endRow: number;
}

/** Reads what a `TableWriter` wrote. Only the root is kept in memory, and not before it is needed. */
export class Table {
  readonly #read: BlobReader;
  readonly #rootBlob: number;
  #leaves: Leaf[] | undefined;

  constructor(read: BlobReader, rootBlob: number) {
    this.#read = read;
    this.#rootBlob = rootBlob;
  }

  /** A cursor that is on no row until it is moved. */
  cursor(): TableCursor {
    this.#leaves ??= readRoot(this.#read(this.#rootBlob));
    return new TableCursor(this.#read, this.#leaves);
  }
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

export class TableCursor {
  key = "";
  row = -1;
  readonly #read: BlobReader;
  readonly #leaves: readonly Leaf[];
  readonly #reader = new ByteReader(new Uint8Array());
  #leaf = -1;
  #valueOffset = 0;

  constructor(read: BlobReader, leaves: readonly Leaf[]) {
    this.#read = read;
    this.#leaves = leaves;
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
    this.#enter(Math.max(0, partitionPoint(leaves.length, (i) => leaves[i].firstKey <= key) - 1));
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
    this.key = reader.string(this.key);
    const length = reader.varint();
    this.#valueOffset = reader.offset;
    reader.offset += length;
    this.row++;
  }
}
