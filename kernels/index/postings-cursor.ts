// src/index/postings/format.ts has the format.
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
} from "../../src/index/postings/format";
import { ByteReader } from "../base/bytes";
import { gapWidth, skipPositions } from "./positions";
import { COUNTS, DECODED_BYTES, MARKS, unpackBlock } from "./unpack";

/** Walks one term's documents in rising order. It may be opened again on another term. */
@unmanaged
export class PostingsCursor {
  doc: i32 = -1;
  /** The bytes that hold this block's positions. */
  positions: usize = 0;
  private readonly decoded: usize = heap.alloc(DECODED_BYTES + 32);
  private readonly reader: ByteReader = new ByteReader(0);
  private start: usize = 0;
  private allPositions: usize = 0;
  private docFrequency: i32 = 0;
  private block: i32 = -1;
  /** The addresses among the decoded documents of this posting, and after the block's last. */
  private posting: usize = 0;
  private blockEnd: usize = 0;
  /** The first posting whose positions have not been passed over, and the bit at which they start. */
  private unpassed: usize = 0;
  private bit: u32 = 0;

  /** `extents` has an int32 for each document. Only positions need it. */
  constructor(private readonly extents: usize) {}

  /** `positions` is for a term that has them, and more than one block. */
  open(start: usize, docFrequency: i32, positions: usize): void {
    this.start = start;
    this.docFrequency = docFrequency;
    this.allPositions = positions;
    this.doc = this.block = -1;
    this.posting = this.blockEnd = 0;
  }

  @inline get count(): i32 {
    return load<i32>(this.posting, COUNTS) + 1;
  }

  @inline get marks(): i32 {
    return load<i32>(this.posting, MARKS);
  }

  @inline get width(): i32 {
    return this.widthOf(this.posting);
  }

  @inline next(): i32 {
    this.posting += 4;
    this.doc = this.posting < this.blockEnd || this.load(this.block + 1) ? load<i32>(this.posting) : END;
    return this.doc;
  }

  /** The bit of `positions` at which this document's start. */
  positionsStart(): u32 {
    for (; this.unpassed < this.posting; this.unpassed += 4)
      this.bit = skipPositions(
        this.positions,
        this.bit,
        load<i32>(this.unpassed, COUNTS) + 1,
        this.widthOf(this.unpassed),
      );
    return this.bit;
  }

  /** Passes over this document's positions, and returns the bit after them. `positionsStart` comes first. */
  passPositions(): u32 {
    this.bit = skipPositions(this.positions, this.bit, this.count, this.width);
    this.unpassed += 4;
    return this.bit;
  }

  @inline private widthOf(posting: usize): i32 {
    return gapWidth(load<i32>(this.extents + 4 * load<i32>(posting)), load<i32>(posting, COUNTS) + 1);
  }

  @inline private skipField(block: i32, field: i32): i32 {
    return load<i32>(this.start + block * SKIP_BYTES + field);
  }

  /** False if there is no such block. */
  private load(block: i32): bool {
    const size = min(BLOCK_SIZE, this.docFrequency - block * BLOCK_SIZE);
    if (size <= 0) return false;
    if (this.docFrequency > BLOCK_SIZE) {
      const blocks = this.start + ((this.docFrequency + BLOCK_SIZE - 1) / BLOCK_SIZE) * SKIP_BYTES;
      const offset = block > 0 ? this.skipField(block - 1, SKIP_BLOCK_END) : 0;
      unpackBlock(blocks + offset, size, block > 0 ? this.skipField(block - 1, SKIP_LAST_DOC) : -1, this.decoded);
      this.positions = this.allPositions + this.skipField(block, SKIP_POSITIONS_OFFSET);
    } else this.positions = this.decodeOnlyBlock();
    this.block = block;
    this.posting = this.unpassed = this.decoded;
    this.blockEnd = this.decoded + 4 * size;
    this.bit = 0;
    return true;
  }

  /** Returns the address after it. */
  private decodeOnlyBlock(): usize {
    const reader = this.reader;
    reader.at = this.start;
    if (this.docFrequency > FEW_POSTINGS) {
      const size = reader.varint();
      unpackBlock(reader.at, this.docFrequency, -1, this.decoded);
      return reader.at + size;
    }
    for (let at = this.decoded, doc = -1; at < this.decoded + 4 * this.docFrequency; at += 4) {
      const head = reader.varint();
      doc += 1 + (head >> GAP_SHIFT);
      store<i32>(at, doc);
      store<i32>(at, head & HAS_COUNT ? reader.varint() : 0, COUNTS);
      store<i32>(at, head & HAS_MARKS ? reader.varint() : 0, MARKS);
    }
    return reader.at;
  }
}
