// What a page's quality is judged by.
import { CODE } from "../../src/document/block-format";
import { hashWords } from "../analysis/shingles";
import { TAB } from "../base/ascii";
import { List } from "../base/list";
import { Block } from "../document/block";

const SAMPLE_LENGTH = 6000;
const SAMPLE_WORDS = 1000;
const MIN_SAMPLED_BLOCK = 20;
/** A uint16 for each value of a hash's high half. Two words share one too seldom to matter. */
const COUNTERS = memory.data(2 << 16, 16);

/** src/index/layout.ts reads the fields where they lie, in this order. */
@unmanaged
export class TextMeasures {
  length: i32 = 0;
  linkedLength: i32 = 0;
  codeLength: i32 = 0;
  /** How many words a sample of the prose has, and how often the commonest of them comes. */
  sampledWords: i32 = 0;
  commonestCount: i32 = 0;
}

export function measure(blocks: List<Block>, hashes: List<u32>): TextMeasures {
  const measures = new TextMeasures();
  hashes.length = 0;
  for (let i = 0, sampled = 0; i < blocks.length; i++) {
    const block = blocks[i];
    const text = block.text;
    measures.length += text.length;
    if (block.isLinked) measures.linkedLength += text.length;
    if (block.kind === CODE) measures.codeLength += text.length;
    // Code and the rows of a sheet repeat themselves for good reasons.
    if (sampled >= SAMPLE_LENGTH || block.kind === CODE || text.length < MIN_SAMPLED_BLOCK) continue;
    if (block.hasCell && text.find(TAB) < text.length) continue;
    hashWords(text.slice(0, min(text.length, SAMPLE_LENGTH)), hashes, SAMPLE_WORDS);
    sampled += text.length;
  }
  measures.sampledWords = hashes.length;
  measures.commonestCount = commonestCount(hashes);
  return measures;
}

function commonestCount(hashes: List<u32>): i32 {
  let most = 0;
  for (let i = 0; i < hashes.length; i++) {
    const counter = COUNTERS + 2 * (hashes[i] >> 16);
    store<u16>(counter, load<u16>(counter) + 1);
    most = max(most, i32(load<u16>(counter)));
  }
  for (let i = 0; i < hashes.length; i++) store<u16>(COUNTERS + 2 * (hashes[i] >> 16), 0);
  return most;
}
