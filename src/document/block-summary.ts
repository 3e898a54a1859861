/**
 * What template detection needs of a document: two uint32 for each block, and two more for the description. The first
 * is a hash of the text. The second holds, from the top bit down, the flow (12 bits), length (18) and flags (2).
 */
import { readUint32 } from "../base/bytes.ts";
import { FLOW_SHIFT, MAX_SUMMARY_LENGTH, SUMMARY_LABEL, SUMMARY_LENGTH_SHIFT, SUMMARY_LINKED } from "./block-format.ts";

export interface BlockSummary {
  length: number;
  /** Paragraphs of one container share this number. It is 0 for other blocks. */
  flow: number;
  /** Anything but plain text: a heading, a term, a lead or code. */
  isLabel: boolean;
  isLinked: boolean;
}

export function decodeBlockSummaries(bytes: Uint8Array): BlockSummary[] {
  const summaries: BlockSummary[] = [];
  for (let at = 4; at < bytes.length; at += 8) {
    const packed = readUint32(bytes, at) | 0;
    const length = (packed >>> SUMMARY_LENGTH_SHIFT) & MAX_SUMMARY_LENGTH;
    summaries.push({
      length,
      flow: packed >>> FLOW_SHIFT,
      isLabel: (packed & SUMMARY_LABEL) !== 0,
      isLinked: (packed & SUMMARY_LINKED) !== 0,
    });
  }
  return summaries;
}

/** The description counts as one more block. */
export function blockCountOf(bytes: Uint8Array): number {
  return bytes.length >> 3;
}

/** The hash of a block's text, cut to 31 bits so that V8 stores it as a small integer. */
export function blockHashOf(bytes: Uint8Array, block: number): number {
  return readUint32(bytes, 8 * block) >> 1;
}
