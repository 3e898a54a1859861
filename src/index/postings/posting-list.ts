import { blockKernel } from "#kernels";
import type { Span } from "../blobs.ts";
import {
  BLOCK_SIZE,
  END,
  FEW_POSTINGS,
  GAP_SHIFT,
  HAS_COUNT,
  HAS_MARKS,
  SKIP_BLOCK_END,
  SKIP_BYTES,
  SKIP_LAST_DOC,
  SKIP_POSITIONS_OFFSET,
} from "./format.ts";

/** Where a list gets its bytes. Positions are asked for only if they are read. */
export interface PostingsSource {
  readonly docFrequency: number;
  postings(): Span;
  /** Undefined if they follow the postings, which they may only if those are one block. */
  positions(): Span | undefined;
  extents(): Uint8Array;
}

// A decoded block is its documents, then its counts less 1, then its marks.
export const COUNTS = BLOCK_SIZE;
export const MARKS = 2 * BLOCK_SIZE;
export const DECODED_SIZE = 3 * BLOCK_SIZE;

const { decodeBlock } = blockKernel;
const ENCODED = new Int32Array(
  blockKernel.memory.buffer,
  blockKernel.ENCODED.value,
  blockKernel.ENCODED_BYTES.value / 4,
);
/** Where the kernel puts a decoded block. */
export const DECODED = new Int32Array(blockKernel.memory.buffer, blockKernel.DECODED.value, DECODED_SIZE);

/** One term's postings in one segment, as blocks that can be read in any order. */
export class PostingList {
  readonly source: PostingsSource;
  readonly docFrequency: number;
  readonly blockCount: number;
  readonly #bytes: DataView;
  readonly #start: number;
  /** After the last byte that was read. */
  #offset = 0;

  constructor(source: PostingsSource) {
    const { bytes, offset } = source.postings();
    this.source = source;
    this.docFrequency = source.docFrequency;
    this.blockCount = Math.ceil(source.docFrequency / BLOCK_SIZE);
    this.#bytes = bytes;
    this.#start = offset;
  }

  /** No document of the block is past this one. */
  lastDocOf(block: number): number {
    return block < 0 ? -1 : this.blockCount > 1 ? this.#skipField(block, SKIP_LAST_DOC) : END;
  }

  /** The first block from `first` on that may reach `target`, or the count of blocks. */
  blockOf(target: number, first: number): number {
    let low = first;
    let high = first;
    for (let step = 1; high < this.blockCount && this.lastDocOf(high) < target; step *= 2) {
      low = high + 1;
      high = Math.min(this.blockCount, high + step);
    }
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.lastDocOf(middle) < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Returns how many postings the block has. */
  decode(block: number, decoded: Int32Array): number {
    const size = Math.min(BLOCK_SIZE, this.docFrequency - block * BLOCK_SIZE);
    this.#offset = this.#start;
    if (this.docFrequency <= FEW_POSTINGS) {
      this.#decodeFew(decoded);
      return size;
    }
    if (this.blockCount === 1) {
      const length = this.#varint();
      this.#hand(this.#offset, this.#offset + length);
    } else {
      const blocks = this.#start + this.blockCount * SKIP_BYTES;
      const start = block > 0 ? this.#skipField(block - 1, SKIP_BLOCK_END) : 0;
      this.#hand(blocks + start, blocks + this.#skipField(block, SKIP_BLOCK_END));
    }
    decodeBlock(size, this.lastDocOf(block - 1));
    if (decoded !== DECODED) decoded.set(DECODED);
    return size;
  }

  /** All the bytes of a term that has more than one block. */
  skipsAndBlocks(): Uint8Array {
    const { buffer, byteOffset } = this.#bytes;
    const length = this.blockCount * SKIP_BYTES + this.#skipField(this.blockCount - 1, SKIP_BLOCK_END);
    return new Uint8Array(buffer, byteOffset + this.#start, length);
  }

  /** Where the positions of all blocks lie. A block must have been decoded. */
  positions(): Span {
    return this.source.positions() ?? { bytes: this.#bytes, offset: this.#offset };
  }

  /** Where those of one block start among them. */
  positionsOffsetOf(block: number): number {
    return block > 0 ? this.#skipField(block, SKIP_POSITIONS_OFFSET) : 0;
  }

  #skipField(block: number, field: number): number {
    return this.#bytes.getInt32(this.#start + block * SKIP_BYTES + field, true);
  }

  /** Copies a block to the kernel. For so few bytes a loop is quicker than making a view of them. */
  #hand(start: number, end: number): void {
    const bytes = this.#bytes;
    for (let at = start, i = 0; at < end; at += 4) ENCODED[i++] = bytes.getInt32(at, true);
    this.#offset = end;
  }

  #decodeFew(decoded: Int32Array): void {
    for (let i = 0, doc = -1; i < this.docFrequency; i++) {
      const head = this.#varint();
      doc += 1 + (head >> GAP_SHIFT);
      decoded[i] = doc;
      decoded[COUNTS + i] = head & HAS_COUNT ? this.#varint() : 0;
      decoded[MARKS + i] = head & HAS_MARKS ? this.#varint() : 0;
    }
  }

  #varint(): number {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = this.#bytes.getUint8(this.#offset++);
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }
}
