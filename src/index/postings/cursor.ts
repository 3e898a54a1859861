import type { IntList } from "../../base/int-list.ts";
import { END } from "./format.ts";
import { gapWidth, readPositions, skipPositions } from "./positions.ts";
import { COUNTS, DECODED_SIZE, MARKS, type PostingList } from "./posting-list.ts";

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
  list!: PostingList;
  #block = -1;
  #size = 0;
  #index = 0;
  #lastDoc = -1;
  /** The block that it is in. */
  readonly decoded = newDecoded();
  #positions = NO_BYTES;
  #positionsStart = 0;
  #extents = NO_EXTENTS;
  /** A posting of this block, or -1, and the bit at which its positions start. */
  #positionsIndex = -1;
  #positionsBit = 0;

  open(list: PostingList): this {
    this.list = list;
    this.#positions = NO_BYTES;
    this.#size = 0;
    this.doc = this.#block = this.#lastDoc = -1;
    return this;
  }

  next(): number {
    if (++this.#index >= this.#size && !this.#load(this.#block + 1)) return END;
    this.doc = this.decoded[this.#index];
    return this.doc;
  }

  /** Moves to the first document at or after `target`, and never back. */
  seek(target: number): number {
    if (target <= this.doc) return this.doc;
    while (target > this.#lastDoc) if (!this.#load(this.list.blockOf(target, this.#block + 1))) return END;
    const docs = this.decoded;
    let index = this.#index;
    while (index + 8 < this.#size && docs[index + 8] < target) index += 8;
    while (docs[index] < target) index++;
    this.#index = index;
    this.doc = docs[index];
    return this.doc;
  }

  get block(): number {
    return this.#block;
  }

  get lastDocOfBlock(): number {
    return this.#lastDoc;
  }

  /** Which of the block's postings it is on. */
  get posting(): number {
    return this.#index;
  }

  get count(): number {
    return this.decoded[COUNTS + this.#index] + 1;
  }

  get marks(): number {
    return this.decoded[MARKS + this.#index];
  }

  /** Appends this document's positions, in rising order. */
  readPositions(out: IntList): void {
    const start = this.#findPositions();
    const { count } = this;
    this.#positionsBit = readPositions(this.#positions, start, count, gapWidth(this.#extents[this.doc], count), out);
    this.#positionsIndex++;
  }

  /** The offset after this document's positions, in the bytes of its list's `positions`. */
  endOfPositions(): number {
    const { count } = this;
    const start = this.#findPositions();
    return Math.ceil(skipPositions(this.#positions, start, count, gapWidth(this.#extents[this.doc], count)) / 8);
  }

  /** The bytes that start with this block's positions. */
  blockPositions(): Uint8Array {
    this.#rewindPositions();
    const { list } = this;
    const { buffer, byteOffset, byteLength } = this.#positions;
    const start = this.#positionsStart + list.positionsOffsetOf(this.#block);
    const isLast = this.#block === list.blockCount - 1;
    const end = isLast ? byteLength : this.#positionsStart + list.positionsOffsetOf(this.#block + 1);
    return new Uint8Array(buffer, byteOffset + start, end - start);
  }

  /** False if there is no such block, and the cursor has run out. */
  #load(block: number): boolean {
    if (block >= this.list.blockCount) {
      this.#size = 0;
      this.#block = block;
      this.doc = END;
      return false;
    }
    this.#size = this.list.decode(block, this.decoded);
    this.#lastDoc = this.decoded[this.#size - 1];
    this.#block = block;
    this.#index = 0;
    this.#positionsIndex = -1;
    return true;
  }

  /** The bit at which this document's positions start. */
  #findPositions(): number {
    if (this.#positionsIndex < 0 || this.#positionsIndex > this.#index) this.#rewindPositions();
    const decoded = this.decoded;
    let bit = this.#positionsBit;
    for (let i = this.#positionsIndex; i < this.#index; i++) {
      const count = decoded[COUNTS + i] + 1;
      bit = skipPositions(this.#positions, bit, count, gapWidth(this.#extents[decoded[i]], count));
    }
    this.#positionsIndex = this.#index;
    this.#positionsBit = bit;
    return bit;
  }

  #rewindPositions(): void {
    const { list } = this;
    if (this.#positions === NO_BYTES) {
      const span = list.positions();
      this.#positions = span.bytes;
      this.#positionsStart = span.offset;
      this.#extents = list.source.extents();
    }
    this.#positionsIndex = 0;
    this.#positionsBit = 8 * (this.#positionsStart + list.positionsOffsetOf(this.#block));
  }
}
