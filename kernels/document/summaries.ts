// What is kept of a document's blocks besides their text.
import {
  FLOW_SHIFT,
  MAX_FLOW,
  MAX_SUMMARY_LENGTH,
  SUMMARY_LABEL,
  SUMMARY_LENGTH_SHIFT,
  SUMMARY_LINKED,
  TEXT,
} from "../../src/document/block-format";
import { hashWords } from "../analysis/shingles";
import { hashText } from "../base/hash";
import { List } from "../base/list";
import { Span } from "../base/memory";
import { Text } from "../base/text";
import { Block } from "./block";

/** src/document/block-summary.ts has the format. */
export function summarise(blocks: List<Block>, description: Text): Span {
  const summaries = new List<u32>(2 * blocks.length + 2);
  for (let i = 0; i <= blocks.length; i++) {
    const block = i < blocks.length ? blocks[i] : new Block(description, TEXT);
    const flow = block.flow < 0 ? 0 : 1 + (block.flow % MAX_FLOW);
    const flags = (block.isLinked ? SUMMARY_LINKED : 0) | (block.kind === TEXT ? 0 : SUMMARY_LABEL);
    summaries.push(hashText(block.text));
    summaries.push((flow << FLOW_SHIFT) | (min(block.text.length, MAX_SUMMARY_LENGTH) << SUMMARY_LENGTH_SHIFT) | flags);
  }
  return summaries.span();
}

/** The hashes of the first `limit` words of the title and the blocks. */
export function wordHashesOf(title: Text, blocks: List<Block>, limit: i32): List<u32> {
  const hashes = new List<u32>(1024);
  hashWords(title, hashes, limit);
  for (let i = 0; i < blocks.length && hashes.length < limit; i++) hashWords(blocks[i].text, hashes, limit);
  return hashes;
}

/** The length of the blocks that are not mostly links. */
export function unlinkedLengthOf(blocks: List<Block>): i32 {
  let length = 0;
  for (let i = 0; i < blocks.length; i++) if (!blocks[i].isLinked) length += blocks[i].text.length;
  return length;
}
