// src/index/postings/format.ts has the format.
import { BLOCK_SIZE, FEW_POSTINGS, GAP_SHIFT, HAS_COUNT, HAS_MARKS } from "../../src/index/postings/format";
import { ByteWriter } from "../base/bytes";
import { List, zeros } from "../base/list";
import { weigh } from "./marks";
import { pack } from "./pack";
import { PositionsWriter } from "./positions";

/** Encodes one term's postings after another. */
@unmanaged
export class PostingsWriter {
  /** A posting's positions are written here just after it is added. */
  readonly positions: PositionsWriter = new PositionsWriter();
  docFrequency: i32 = 0;
  /** All that comes before the blocks. */
  private readonly head: ByteWriter = new ByteWriter();
  private readonly blocks: ByteWriter = new ByteWriter();
  private readonly gaps: List<i32> = zeros<i32>(BLOCK_SIZE);
  private readonly counts: List<i32> = zeros<i32>(BLOCK_SIZE);
  private readonly marks: List<i32> = zeros<i32>(BLOCK_SIZE);
  private size: i32 = 0;
  private lastDoc: i32 = -1;
  private blockPositions: i32 = 0;

  /** The two tables are those that `weigh` takes. */
  constructor(
    private readonly lengths: usize,
    private readonly worths: usize,
  ) {}

  /** Documents must come in rising order. */
  @inline add(doc: i32, count: i32, marks: i32): void {
    if (this.size === BLOCK_SIZE) this.writeBlock();
    this.gaps[this.size] = doc - this.lastDoc - 1;
    this.counts[this.size] = count - 1;
    this.marks[this.size++] = marks;
    this.lastDoc = doc;
    this.docFrequency++;
  }

  /** The term's encoded postings, with the positions if it has one block. They are valid until `reset`. */
  finish(): ByteWriter {
    const head = this.head;
    if (this.docFrequency > BLOCK_SIZE) this.writeBlock();
    else if (this.docFrequency > FEW_POSTINGS) head.varint(this.pack());
    else this.writeFew();
    head.append(this.blocks);
    this.positions.align();
    if (this.docFrequency <= BLOCK_SIZE) head.append(this.positions.bytes);
    return head;
  }

  reset(): void {
    this.positions.bytes.length = this.head.length = this.blocks.length = 0;
    this.docFrequency = this.size = this.blockPositions = 0;
    this.lastDoc = -1;
  }

  private writeFew(): void {
    for (let i = 0; i < this.size; i++) {
      const count = this.counts[i];
      const marks = this.marks[i];
      this.head.varint((this.gaps[i] << GAP_SHIFT) | (count > 0 ? HAS_COUNT : 0) | (marks > 0 ? HAS_MARKS : 0));
      if (count > 0) this.head.varint(count);
      if (marks > 0) this.head.varint(marks);
    }
  }

  private writeBlock(): void {
    this.writeSkip(this.pack());
    this.size = 0;
    this.positions.align();
    this.blockPositions = this.positions.bytes.length;
  }

  /** Returns where the block ends. */
  private pack(): i32 {
    pack(this.blocks, this.gaps.data, this.size);
    pack(this.blocks, this.counts.data, this.size);
    pack(this.blocks, this.marks.data, this.size);
    return this.blocks.length;
  }

  private writeSkip(blockEnd: i32): void {
    let bound: f64 = 0;
    for (let i = this.size - 1, doc = this.lastDoc; i >= 0; doc -= this.gaps[i--] + 1) {
      const weight = weigh(this.lengths, this.worths, doc, this.counts[i] + 1, this.marks[i]);
      if (weight > bound) bound = weight;
    }
    this.head.uint32(this.lastDoc);
    this.head.uint32(blockEnd);
    this.head.uint32(this.blockPositions);
    // The next float up, in case it was rounded down.
    this.head.uint32(reinterpret<u32>(f32(bound)) + 1);
  }
}
