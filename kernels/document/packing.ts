// What a host needs to pack a list of blocks. src/document/packed-blocks.ts calls these in any kernel that has them.
import { TEXT } from "../../src/document/block-format";
import { List } from "../base/list";
import { Span } from "../base/memory";
import { EMPTY } from "../base/text";
import { Block } from "./block";

export { shinglesOf } from "../analysis/shingles";
export { allocate, reset } from "../base/memory";
export { decodeUtf8 } from "../base/utf8";
export { writeChunks } from "./chunks";
export { languageSample, stableWords } from "./samples";
export { summarise, unlinkedLengthOf, wordHashesOf } from "./summaries";

export function newBlocks(): List<Block> {
  return new List<Block>();
}

/** The host fills in its fields. */
export function addBlock(blocks: List<Block>): Block {
  blocks.push(new Block(EMPTY, TEXT));
  return blocks.last;
}

/** The bytes of any list of 32-bit items, such as hashes or the addresses of blocks. */
export function spanOf(list: List<u32>): Span {
  return list.span();
}
