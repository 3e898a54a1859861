import { ByteWriter } from "../base/bytes.ts";
import { pack } from "./bitpack.ts";
import { countIn, FIELD_COUNT, LENGTHS, lengthCode } from "./fields.ts";
import { BLOCK_SIZE, UNBOUNDED_COUNT } from "./postings-format.ts";

/** Encodes one term's postings after another. */
export class PostingsWriter {
  /** A posting's positions are written here just after it is added. */
  readonly positions = new ByteWriter();
  docFrequency = 0;

  readonly #lengths: Uint8Array;
  readonly #skips = new ByteWriter();
  readonly #blocks = new ByteWriter();
  readonly #docs = new Int32Array(BLOCK_SIZE);
  readonly #counts = new Int32Array(BLOCK_SIZE);
  readonly #marks = new Int32Array(BLOCK_SIZE);
  readonly #scratch = new Int32Array(BLOCK_SIZE);
  #size = 0;
  #lastDocBefore = -1;
  #blockPositions = 0;

  /** `lengths` holds the length code of each field of each document. */
  constructor(lengths: Uint8Array) {
    this.#lengths = lengths;
  }

  /** Documents must come in rising order. */
  add(doc: number, count: number, marks: number): void {
    if (this.#size === BLOCK_SIZE) this.#writeBlock(true);
    this.#docs[this.#size] = doc;
    this.#counts[this.#size] = count;
    this.#marks[this.#size++] = marks;
    this.docFrequency++;
  }

  /** The term's encoded postings. They are valid until `reset`. */
  finish(): ByteWriter {
    const hasSkips = this.docFrequency > BLOCK_SIZE;
    this.#writeBlock(hasSkips);
    if (!hasSkips) return this.#blocks;
    this.#skips.bytes(this.#blocks.view());
    return this.#skips;
  }

  reset(): void {
    this.positions.length = this.#skips.length = this.#blocks.length = 0;
    this.docFrequency = this.#size = this.#blockPositions = 0;
    this.#lastDocBefore = -1;
  }

  #writeBlock(withSkip: boolean): void {
    if (withSkip) this.#writeSkip();
    const size = this.#size;
    const out = this.#blocks;
    const scratch = this.#scratch;
    for (let i = 0; i < size; i++) {
      scratch[i] = this.#docs[i] - this.#lastDocBefore - 1;
      this.#lastDocBefore = this.#docs[i];
    }
    pack(out, scratch, size);
    let marked = 0;
    for (let i = 0; i < size; i++) {
      scratch[i] = this.#counts[i] - 1;
      if (this.#marks[i] !== 0) marked++;
    }
    pack(out, scratch, size);
    out.byte(marked);
    for (let i = 0; i < size; i++) {
      if (this.#marks[i] === 0) continue;
      out.byte(i);
      out.varint(this.#marks[i]);
    }
    this.#size = 0;
    this.#blockPositions = this.positions.length;
  }

  #writeSkip(): void {
    const out = this.#skips;
    out.uint32(this.#docs[this.#size - 1]);
    out.uint32(this.#blocks.length);
    out.uint32(this.#blockPositions);
    for (let field = 0; field < FIELD_COUNT; field++) {
      let greatestCount = 0;
      let leastRatio = LENGTHS[255];
      for (let i = 0; i < this.#size; i++) {
        const count = countIn(field, this.#counts[i], this.#marks[i]);
        if (count === 0) continue;
        greatestCount = Math.max(greatestCount, count);
        leastRatio = Math.min(leastRatio, LENGTHS[this.#lengths[this.#docs[i] * FIELD_COUNT + field]] / count);
      }
      out.byte(Math.min(greatestCount, UNBOUNDED_COUNT));
      out.byte(greatestCount === 0 ? 0 : lengthCode(leastRatio));
    }
  }
}
