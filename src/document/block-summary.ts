/**
 * What template detection needs of a document: two uint32 for each block, and two more for the description. The first
 * is a hash of the text. The second holds, from the top bit down, the flow (12 bits), length (18) and flags (2).
 */
import { packUint32s, readUint32, unpackUint32s } from "../base/bytes.ts";
import { hashText } from "../base/hash.ts";
import type { Block, Document } from "./document.ts";

const LABEL = 1;
const LINKED = 2;
const LENGTH_SHIFT = 2;
const MAX_LENGTH = 2 ** 18 - 1;
const FLOW_SHIFT = 20;
const MAX_FLOW = 2 ** 12 - 1;

export interface BlockSummary {
  length: number;
  /** Paragraphs of one container share this number. It is 0 for other blocks. */
  flow: number;
  /** Anything but plain text: a heading, a term, a lead or code. */
  isLabel: boolean;
  isLinked: boolean;
}

export function encodeBlockSummaries({ blocks, description }: Document): Uint8Array {
  const all: Block[] = [...blocks, { kind: "text", text: description }];
  const values = new Uint32Array(all.length * 2);
  for (const [i, { kind, text, linked, flow }] of all.entries()) {
    const flags = (linked ? LINKED : 0) | (kind === "text" ? 0 : LABEL);
    values[2 * i] = hashText(text);
    values[2 * i + 1] =
      ((flow === undefined ? 0 : 1 + (flow % MAX_FLOW)) << FLOW_SHIFT) |
      (Math.min(text.length, MAX_LENGTH) << LENGTH_SHIFT) |
      flags;
  }
  return packUint32s(values);
}

export function decodeBlockSummaries(bytes: Uint8Array): BlockSummary[] {
  const values = unpackUint32s(bytes);
  const summaries: BlockSummary[] = [];
  for (let i = 0; i < values.length; i += 2) {
    const packed = values[i + 1];
    const length = (packed >>> LENGTH_SHIFT) & MAX_LENGTH;
    summaries.push({
      length,
      flow: packed >>> FLOW_SHIFT,
      isLabel: (packed & LABEL) !== 0,
      isLinked: (packed & LINKED) !== 0,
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
