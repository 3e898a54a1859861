import type { IntList } from "../base/int-list.ts";
import { unpack } from "./bitpack.ts";
import type { Span } from "./blobs.ts";
import { gapWidth, type PositionsWriter, readPositions, skipPositions } from "./positions.ts";
import {
  BLOCK_SIZE,
  END,
  SKIP_BLOCK_OFFSET,
  SKIP_BOUND,
  SKIP_BYTES,
  SKIP_POSITIONS_OFFSET,
} from "./postings-format.ts";
import type { Weigher } from "./weigher.ts";

/** Where a cursor gets its bytes. Positions are asked for only if they are read. */
export interface PostingsSource {
  readonly docFrequency: number;
  postings(): Span;
  /** Only of a term that has more than one block. */
  positions(): Span;
  extents(): Uint8Array;
}

/** A frequency for each document of a window, and a bit for each that has one. */
export interface Frequencies {
  values: Float64Array;
  present: Int32Array;
}

// A decoded block is its documents, then its counts less 1, then its marks.
const COUNTS = BLOCK_SIZE;
const MARKS = 2 * BLOCK_SIZE;
const DECODED_SIZE = 3 * BLOCK_SIZE;
const NO_BYTES: DataView = new DataView(new ArrayBuffer(0));
const NO_EXTENTS: Uint8Array = new Uint8Array();

// An array with a buffer of its own takes longer to make than a block takes to decode.
let slab = new Int32Array(0);
let slabUsed = 0;

function newDecoded(): Int32Array {
  if (slabUsed === slab.length) [slab, slabUsed] = [new Int32Array(32 * DECODED_SIZE), 0];
  slabUsed += DECODED_SIZE;
  return slab.subarray(slabUsed - DECODED_SIZE, slabUsed);
}

/** Walks one term's documents in rising order. It starts before the first, and may be opened again on another term. */
export class PostingsCursor {
  doc = -1;
  docFrequency = 0;
  #source: PostingsSource | undefined;
  #bytes = NO_BYTES;
  #skipsStart = 0;
  #blocksStart = 0;
  #blockCount = 0;
  #block = -1;
  #size = 0;
  #index = 0;
  #lastDoc = -1;
  /** The block that the last bound began in. */
  #boundBlock = 0;
  readonly #decoded = newDecoded();
  /** Where the block's counts start until they are decoded, and then where the block ends. */
  #offset = 0;
  #hasCounts = false;
  #positions = NO_BYTES;
  #positionsStart = 0;
  #extents = NO_EXTENTS;
  /** A posting of this block, or -1, and the bit at which its positions start. */
  #positionsIndex = -1;
  #positionsBit = 0;

  open(source: PostingsSource): this {
    const { bytes, offset } = source.postings();
    this.#source = source;
    this.#bytes = bytes;
    this.#positions = NO_BYTES;
    this.docFrequency = source.docFrequency;
    this.#blockCount = Math.ceil(source.docFrequency / BLOCK_SIZE);
    this.#skipsStart = offset;
    this.#blocksStart = offset + (this.#blockCount > 1 ? this.#blockCount * SKIP_BYTES : 0);
    this.#boundBlock = 0;
    this.#load(0);
    this.#index = this.doc = -1;
    return this;
  }

  next(): number {
    if (++this.#index >= this.#size) {
      if (this.#block + 1 >= this.#blockCount) return this.#finish();
      this.#load(this.#block + 1);
    }
    this.doc = this.#decoded[this.#index];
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
    const docs = this.#decoded;
    let index = Math.max(0, this.#index);
    while (index + 8 < this.#size && docs[index + 8] < target) index += 8;
    while (docs[index] < target) index++;
    this.#index = index;
    this.doc = docs[index];
    return this.doc;
  }

  get count(): number {
    if (!this.#hasCounts) this.#decodeCounts();
    return this.#decoded[COUNTS + this.#index] + 1;
  }

  get marks(): number {
    if (!this.#hasCounts) this.#decodeCounts();
    return this.#decoded[MARKS + this.#index];
  }

  /** Raises the frequency of each document in `[from, to]` to its own, and moves past them. */
  weighAll(from: number, to: number, weigher: Weigher, { values, present }: Frequencies): void {
    const decoded = this.#decoded;
    for (this.seek(from); this.doc <= to; this.next()) {
      if (!this.#hasCounts) this.#decodeCounts();
      let i = this.#index;
      for (const size = this.#size; i < size && decoded[i] <= to; i++) {
        const frequency = weigher.weigh(decoded[i], decoded[COUNTS + i] + 1, decoded[MARKS + i]);
        const slot = decoded[i] - from;
        if (frequency > values[slot]) values[slot] = frequency;
        present[slot >> 5] |= 1 << slot;
      }
      this.#index = i - 1;
    }
  }

  /** Appends this document's positions, in rising order. */
  readPositions(out: IntList): void {
    const start = this.#findPositions();
    const { count } = this;
    this.#positionsBit = readPositions(this.#positions, start, count, gapWidth(this.#extents[this.doc], count), out);
    this.#positionsIndex++;
  }

  copyPositions(out: PositionsWriter): void {
    const start = this.#findPositions();
    const { count } = this;
    this.#positionsBit = skipPositions(this.#positions, start, count, gapWidth(this.#extents[this.doc], count));
    this.#positionsIndex++;
    out.copy(this.#positions, start, this.#positionsBit);
  }

  /** No document in `[from, to]` that the cursor has yet to pass weighs more. It does not move, and `from` must not fall. */
  weightBound(from: number, to: number, weigher: Weigher): number {
    if (this.doc > to) return 0;
    let bound = 0;
    if (this.#blockCount === 1) {
      if (!this.#hasCounts) this.#decodeCounts();
      const decoded = this.#decoded;
      for (let i = Math.max(0, this.#index); i < this.#size && decoded[i] <= to; i++) {
        if (decoded[i] >= from)
          bound = Math.max(bound, weigher.weigh(decoded[i], decoded[COUNTS + i] + 1, decoded[MARKS + i]));
      }
      return bound;
    }
    this.#boundBlock = this.#blockOf(from, this.#boundBlock);
    for (let block = this.#boundBlock; block < this.#blockCount; block++) {
      bound = Math.max(bound, this.#bytes.getFloat32(this.#skipsStart + block * SKIP_BYTES + SKIP_BOUND, true));
      if (this.#skipField(block, 0) >= to) break;
    }
    return bound * weigher.boundFactor;
  }

  #finish(): number {
    this.#index = this.#size;
    this.#block = this.#blockCount - 1;
    this.doc = END;
    return END;
  }

  /** Field 0 is the block's last document. */
  #skipField(block: number, field: number): number {
    return this.#bytes.getInt32(this.#skipsStart + block * SKIP_BYTES + field, true);
  }

  /** The first block from `first` on that reaches `target`, or the count of blocks. */
  #blockOf(target: number, first: number): number {
    let low = first;
    let high = first;
    for (let step = 1; high < this.#blockCount && this.#skipField(high, 0) < target; step *= 2) {
      low = high + 1;
      high = Math.min(this.#blockCount, high + step);
    }
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#skipField(middle, 0) < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #load(block: number): void {
    const docs = this.#decoded;
    const size = Math.min(BLOCK_SIZE, this.docFrequency - block * BLOCK_SIZE);
    const start = this.#blocksStart + (block > 0 ? this.#skipField(block, SKIP_BLOCK_OFFSET) : 0);
    this.#offset = unpack(this.#bytes, start, docs, 0, size);
    let doc = block > 0 ? this.#skipField(block - 1, 0) : -1;
    for (let i = 0; i < size; i++) {
      doc = (doc + docs[i] + 1) | 0;
      docs[i] = doc;
    }
    this.#lastDoc = doc;
    this.#block = block;
    this.#size = size;
    this.#index = 0;
    this.#positionsIndex = -1;
    this.#hasCounts = false;
  }

  #decodeCounts(): void {
    const marksOffset = unpack(this.#bytes, this.#offset, this.#decoded, COUNTS, this.#size);
    this.#offset = unpack(this.#bytes, marksOffset, this.#decoded, MARKS, this.#size);
    this.#hasCounts = true;
  }

  /** The bit at which this document's positions start. */
  #findPositions(): number {
    if (this.#positionsIndex < 0 || this.#positionsIndex > this.#index) this.#rewindPositions();
    const decoded = this.#decoded;
    let bit = this.#positionsBit;
    for (let i = this.#positionsIndex; i < this.#index; i++) {
      const count = decoded[COUNTS + i] + 1;
      bit = skipPositions(this.#positions, bit, count, gapWidth(this.#extents[decoded[i]], count));
    }
    this.#positionsIndex = this.#index;
    return bit;
  }

  #rewindPositions(): void {
    if (!this.#hasCounts) this.#decodeCounts();
    if (this.#positions === NO_BYTES) {
      const source = this.#source as PostingsSource;
      const span = this.#blockCount > 1 ? source.positions() : { bytes: this.#bytes, offset: this.#offset };
      this.#positions = span.bytes;
      this.#positionsStart = span.offset;
      this.#extents = source.extents();
    }
    this.#positionsIndex = 0;
    this.#positionsBit =
      8 * (this.#positionsStart + (this.#block > 0 ? this.#skipField(this.#block, SKIP_POSITIONS_OFFSET) : 0));
  }
}
