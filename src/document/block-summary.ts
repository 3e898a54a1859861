/**
 * What template detection needs of a document: two uint32 for each block, and two more for the description. The first
 * is a hash of the text. The second holds, from the top bit down, the flow (12 bits), length (18) and flags (2).
 */
import { readUint32 } from "../base/bytes.ts";
import { FLOW_SHIFT, MAX_SUMMARY_LENGTH, SUMMARY_LABEL, SUMMARY_LENGTH_SHIFT, SUMMARY_LINKED } from "./block-format.ts";

/** Reads the summaries where they lie, as an object for each block would cost more than all that is done with it. */
export class BlockSummaries {
  /** The description counts as one more block. */
  readonly count: number;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.count = bytes.length >> 3;
    this.#bytes = bytes;
  }

  /** Of the block's text, cut to 31 bits so that V8 stores it as a small integer. */
  hashOf(block: number): number {
    return readUint32(this.#bytes, 8 * block) >> 1;
  }

  lengthOf(block: number): number {
    return (readUint32(this.#bytes, 8 * block + 4) >>> SUMMARY_LENGTH_SHIFT) & MAX_SUMMARY_LENGTH;
  }

  /** Paragraphs of one container share this number. It is 0 for other blocks. */
  flowOf(block: number): number {
    return readUint32(this.#bytes, 8 * block + 4) >>> FLOW_SHIFT;
  }

  /** Anything but plain text: a heading, a term, a lead or code. */
  isLabel(block: number): boolean {
    return (this.#bytes[8 * block + 4] & SUMMARY_LABEL) !== 0;
  }

  isLinked(block: number): boolean {
    return (this.#bytes[8 * block + 4] & SUMMARY_LINKED) !== 0;
  }
}
