import { type ByteWriter, readUint32 } from "../base/bytes.ts";
import type { IntList } from "../base/int-list.ts";
import { unpack } from "./bitpack.ts";
import { FIELD_COUNT, LENGTHS } from "./fields.ts";
import {
  BLOCK_SIZE,
  END,
  SKIP_BLOCK_OFFSET,
  SKIP_BYTES,
  SKIP_IMPACTS,
  SKIP_POSITIONS_OFFSET,
  UNBOUNDED_COUNT,
} from "./postings-format.ts";

/** Where a cursor gets its bytes. Positions are asked for only if they are read. */
export interface PostingsSource {
  readonly docFrequency: number;
  postings(): Uint8Array;
  positions(): Uint8Array;
}

/** Turns counts into one weighted frequency. */
export interface Weigher {
  weigh(doc: number, count: number, marks: number): number;
  /** The most that a field can add, given its greatest count and its least length per occurrence. */
  bound(field: number, greatestCount: number, leastRatio: number): number;
}

const NO_BYTES: Uint8Array = new Uint8Array();

/** Walks one term's documents in rising order. It starts before the first, and may be opened again on another term. */
export class PostingsCursor {
  doc = -1;
  docFrequency = 0;

  #source: PostingsSource | undefined;
  #bytes = NO_BYTES;
  #blockCount = 0;
  #blocksStart = 0;

  #block = -1;
  #size = 0;
  #index = 0;
  #lastDoc = -1;
  // Plain arrays of small integers would be cheaper to make, but slower to fill.
  readonly #buffer = new Int32Array(3 * BLOCK_SIZE);
  readonly #docs = this.#buffer.subarray(0, BLOCK_SIZE);
  readonly #counts = this.#buffer.subarray(BLOCK_SIZE, 2 * BLOCK_SIZE);
  readonly #marks = this.#buffer.subarray(2 * BLOCK_SIZE);
  /** Where the block's counts start, or -1 once they are decoded. */
  #countsOffset = -1;

  #positions = NO_BYTES;
  #positionsIndex = 0;
  #positionsOffset = 0;

  open(source: PostingsSource): this {
    this.#source = source;
    this.#bytes = source.postings();
    this.#positions = NO_BYTES;
    this.docFrequency = source.docFrequency;
    this.#blockCount = Math.ceil(source.docFrequency / BLOCK_SIZE);
    this.#blocksStart = this.#blockCount > 1 ? this.#blockCount * SKIP_BYTES : 0;
    this.#load(0);
    this.#index = this.doc = -1;
    return this;
  }

  next(): number {
    if (++this.#index >= this.#size) {
      if (this.#block + 1 >= this.#blockCount) return this.#finish();
      this.#load(this.#block + 1);
    }
    this.doc = this.#docs[this.#index];
    return this.doc;
  }

  /** Moves to the first document at or after `target`, and never back. */
  seek(target: number): number {
    if (target <= this.doc) return this.doc;
    if (target > this.#lastDoc) {
      const block = this.#blockOf(target, this.#block + 1);
      if (block >= this.#blockCount) return this.#finish();
      this.#load(block);
    }
    const docs = this.#docs;
    let index = Math.max(0, this.#index);
    while (docs[index] < target) index++;
    this.#index = index;
    this.doc = docs[index];
    return this.doc;
  }

  get count(): number {
    if (this.#countsOffset >= 0) this.#decodeCounts();
    return this.#counts[this.#index] + 1;
  }

  get marks(): number {
    if (this.#countsOffset >= 0) this.#decodeCounts();
    return this.#marks[this.#index];
  }

  /** Appends this document's positions, in rising order. */
  readPositions(out: IntList): void {
    let at = this.#findPositions();
    const bytes = this.#positions;
    let position = 0;
    for (let left = this.count; left > 0; left--) {
      let byte = bytes[at++];
      let gap = byte & 0x7f;
      for (let shift = 7; byte >= 0x80; shift += 7) {
        byte = bytes[at++];
        gap |= (byte & 0x7f) << shift;
      }
      position += gap;
      out.push(position);
    }
  }

  /** Appends this document's positions as they are encoded, if the term has any. */
  copyPositions(out: ByteWriter): void {
    const start = this.#findPositions();
    if (this.#positions.length === 0) return;
    this.#positionsOffset = skipVarints(this.#positions, start, this.count);
    this.#positionsIndex++;
    out.bytes(this.#positions, start, this.#positionsOffset);
  }

  /** No document in `[from, to]` that the cursor has yet to pass weighs more than this. It does not move. */
  weightBound(from: number, to: number, weigher: Weigher): number {
    if (this.doc > to) return 0;
    let bound = 0;
    if (this.#blockCount === 1) {
      if (this.#countsOffset >= 0) this.#decodeCounts();
      for (let i = Math.max(0, this.#index); i < this.#size && this.#docs[i] <= to; i++) {
        if (this.#docs[i] >= from)
          bound = Math.max(bound, weigher.weigh(this.#docs[i], this.#counts[i] + 1, this.#marks[i]));
      }
      return bound;
    }
    for (let block = this.#blockOf(from, this.#block); block < this.#blockCount; block++) {
      bound = Math.max(bound, this.#blockBound(block, weigher));
      if (this.#lastDocOf(block) >= to) break;
    }
    return bound;
  }

  #blockBound(block: number, weigher: Weigher): number {
    let bound = 0;
    for (let field = 0, at = block * SKIP_BYTES + SKIP_IMPACTS; field < FIELD_COUNT; field++, at += 2) {
      const count = this.#bytes[at];
      if (count > 0)
        bound += weigher.bound(field, count === UNBOUNDED_COUNT ? END : count, LENGTHS[this.#bytes[at + 1]]);
    }
    return bound;
  }

  #finish(): number {
    this.#index = this.#size;
    this.#block = this.#blockCount - 1;
    this.doc = END;
    return END;
  }

  #lastDocOf(block: number): number {
    return readUint32(this.#bytes, block * SKIP_BYTES);
  }

  /** The first block from `first` on that reaches `target`, or the count of blocks. */
  #blockOf(target: number, first: number): number {
    let low = first;
    let high = this.#blockCount;
    if (low < high && this.#lastDocOf(low) >= target) return low;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#lastDocOf(middle) < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #load(block: number): void {
    const bytes = this.#bytes;
    const docs = this.#docs;
    const size = Math.min(BLOCK_SIZE, this.docFrequency - block * BLOCK_SIZE);
    const skip = block * SKIP_BYTES;
    const start = this.#blocksStart + (block > 0 ? readUint32(bytes, skip + SKIP_BLOCK_OFFSET) : 0);
    this.#countsOffset = unpack(bytes, start, docs, size);
    let doc = block > 0 ? this.#lastDocOf(block - 1) : -1;
    for (let i = 0; i < size; i++) {
      doc += docs[i] + 1;
      docs[i] = doc;
    }
    this.#lastDoc = doc;
    this.#block = block;
    this.#size = size;
    this.#index = this.#positionsIndex = 0;
    this.#positionsOffset = block > 0 ? readUint32(bytes, skip + SKIP_POSITIONS_OFFSET) : 0;
  }

  #decodeCounts(): void {
    const bytes = this.#bytes;
    const marks = this.#marks;
    let at = unpack(bytes, this.#countsOffset, this.#counts, this.#size);
    for (let i = 0; i < this.#size; i++) marks[i] = 0;
    for (let marked = bytes[at++]; marked > 0; marked--) {
      const index = bytes[at++];
      let byte = 0x80;
      for (let shift = 0; byte >= 0x80; shift += 7) {
        byte = bytes[at++];
        marks[index] |= (byte & 0x7f) << shift;
      }
    }
    this.#countsOffset = -1;
  }

  #findPositions(): number {
    if (this.#positions === NO_BYTES && this.#source) this.#positions = this.#source.positions();
    if (this.#countsOffset >= 0) this.#decodeCounts();
    let passed = 0;
    for (; this.#positionsIndex < this.#index; this.#positionsIndex++) passed += this.#counts[this.#positionsIndex] + 1;
    this.#positionsOffset = skipVarints(this.#positions, this.#positionsOffset, passed);
    return this.#positionsOffset;
  }
}

function skipVarints(bytes: Uint8Array, offset: number, count: number): number {
  let at = offset;
  for (let left = count; left > 0 && at < bytes.length; ) left -= 1 - (bytes[at++] >> 7);
  return at;
}
