import { HAS_ANCHOR, HAS_CELL, KIND_MASK, LEVEL_MASK, LEVEL_SHIFT, LINKED } from "../../src/document/block-format";
import { EMPTY, Text } from "../base/text";

/** A block of a document. src/document/packed-blocks.ts reads and writes the fields where they lie, in this order. */
@unmanaged
export class Block {
  text: Text;
  anchor: Text = EMPTY;
  /** src/document/block-format.ts has them. They also say whether it has an anchor, a page and a cell. */
  bits: i32;
  /** The index of its section's block, or -1. */
  section: i32 = -1;
  /** Paragraphs of one container share this number. Other blocks have -1. */
  flow: i32 = -1;
  page: i32 = 0;
  table: i32 = 0;
  row: i32 = 0;
  column: i32 = 0;
  /** Its place in its document, if it was read from a chunk. */
  index: i32 = 0;

  constructor(text: Text, bits: i32) {
    this.text = text;
    this.bits = bits;
  }

  @inline get kind(): i32 {
    return this.bits & KIND_MASK;
  }

  @inline get level(): i32 {
    return (this.bits >> LEVEL_SHIFT) & LEVEL_MASK;
  }

  @inline get isLinked(): bool {
    return (this.bits & LINKED) !== 0;
  }

  @inline get hasAnchor(): bool {
    return (this.bits & HAS_ANCHOR) !== 0;
  }

  @inline get hasCell(): bool {
    return (this.bits & HAS_CELL) !== 0;
  }
}
