import { ByteWriter } from "../../base/bytes.ts";
import { pack } from "./bitpack.ts";
import { BLOCK_SIZE, FEW_POSTINGS, GAP_SHIFT, HAS_COUNT, HAS_MARKS } from "./format.ts";
import { PositionsWriter } from "./positions.ts";
import type { Bm25fFieldWeigher } from "./weights.ts";

const FLOAT = new Float32Array(1);
const FLOAT_BITS = new Uint32Array(FLOAT.buffer);

/** Encodes one term's postings after another. */
export class PostingsWriter {
  /** A posting's positions are written here just after it is added. */
  readonly positions = new PositionsWriter();
  docFrequency = 0;
  readonly #weigher: Bm25fFieldWeigher;
  /** All that comes before the blocks. */
  readonly #head = new ByteWriter();
  readonly #blocks = new ByteWriter();
  readonly #gaps = new Int32Array(BLOCK_SIZE);
  readonly #counts = new Int32Array(BLOCK_SIZE);
  readonly #marks = new Int32Array(BLOCK_SIZE);
  #size = 0;
  #lastDoc = -1;
  #blockPositions = 0;

  constructor(weigher: Bm25fFieldWeigher) {
    this.#weigher = weigher;
  }

  /** Documents must come in rising order. */
  add(doc: number, count: number, marks: number): void {
    if (this.#size === BLOCK_SIZE) this.#writeBlock();
    this.#gaps[this.#size] = doc - this.#lastDoc - 1;
    this.#counts[this.#size] = count - 1;
    this.#marks[this.#size++] = marks;
    this.#lastDoc = doc;
    this.docFrequency++;
  }

  /** The term's encoded postings, with the positions if it has one block. They are valid until `reset`. */
  finish(): ByteWriter {
    const head = this.#head;
    const { positions } = this;
    if (this.docFrequency > BLOCK_SIZE) this.#writeBlock();
    else if (this.docFrequency > FEW_POSTINGS) head.varint(this.#pack());
    else this.#writeFew();
    head.bytes(this.#blocks.buffer, 0, this.#blocks.length);
    positions.align();
    if (this.docFrequency <= BLOCK_SIZE) head.bytes(positions.bytes.buffer, 0, positions.bytes.length);
    return head;
  }

  reset(): void {
    this.positions.bytes.length = this.#head.length = this.#blocks.length = 0;
    this.docFrequency = this.#size = this.#blockPositions = 0;
    this.#lastDoc = -1;
  }

  #writeFew(): void {
    const out = this.#head;
    for (let i = 0; i < this.#size; i++) {
      const count = this.#counts[i];
      const marks = this.#marks[i];
      out.varint((this.#gaps[i] << GAP_SHIFT) | (count > 0 ? HAS_COUNT : 0) | (marks > 0 ? HAS_MARKS : 0));
      if (count > 0) out.varint(count);
      if (marks > 0) out.varint(marks);
    }
  }

  #writeBlock(): void {
    this.#writeSkip(this.#pack());
    this.#size = 0;
    this.positions.align();
    this.#blockPositions = this.positions.bytes.length;
  }

  /** Returns where the block ends. */
  #pack(): number {
    pack(this.#blocks, this.#gaps, this.#size);
    pack(this.#blocks, this.#counts, this.#size);
    pack(this.#blocks, this.#marks, this.#size);
    return this.#blocks.length;
  }

  #writeSkip(blockEnd: number): void {
    let bound = 0;
    for (let i = this.#size - 1, doc = this.#lastDoc; i >= 0; doc -= this.#gaps[i--] + 1)
      bound = Math.max(bound, this.#weigher.weigh(doc, this.#counts[i] + 1, this.#marks[i]));
    FLOAT[0] = bound;
    const out = this.#head;
    out.uint32(this.#lastDoc);
    out.uint32(blockEnd);
    out.uint32(this.#blockPositions);
    // The next float up, in case it was rounded down.
    out.uint32(FLOAT_BITS[0] + 1);
  }
}
