/**
 * What template detection needs of a document: two uint32 for each block, and two more for the description. The first
 * is a hash of the text. The second holds, from the top bit down, the flow (12 bits), length (18) and flags (2).
 */
import { readUint32, unpackUint32s } from "../base/bytes.ts";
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
  const values = unpackUint32s(bytes);
  const summaries: BlockSummary[] = [];
  for (let i = 0; i < values.length; i += 2) {
    const packed = values[i + 1];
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

/** The text hash of each block, cut to 31 bits so that V8 stores it as a small integer. */
export function blockHashesOf(bytes: Uint8Array): number[] {
  const hashes: number[] = [];
  for (let at = 0; at < bytes.length; at += 8) hashes.push(readUint32(bytes, at) >> 1);
  return hashes;
}
