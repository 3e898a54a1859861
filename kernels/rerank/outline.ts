// src/index/outline-format.ts has the format.
import { IS_NAME, KIND_BITS, LENGTH_SHIFT, LONG_GAP } from "../../src/index/outline-format";
import { ByteReader } from "../base/bytes";
import { List } from "../base/list";
import { Span } from "../base/memory";

/** Labels lie side by side in a list of 16-byte items. */
@unmanaged
export class Label {
  position: i32;
  end: i32;
  block: i32;
  kind: u16;
  /** Of the name of several parts that the label is, or 0. */
  nameHash: u16;
}

export const LABEL_BYTES = 16;

export function readLabels(encoded: Span, labels: List<v128>): void {
  labels.length = 0;
  labels.reserve(encoded.size >> 1);
  const reader = new ByteReader(encoded.start);
  for (let position = 0, block = 0; reader.at < encoded.end; ) {
    const start = reader.varint();
    const extent = reader.varint();
    const blocks = extent & LONG_GAP;
    position += start >>> KIND_BITS;
    block += blocks < LONG_GAP ? blocks : blocks + reader.varint();
    const nameHash = extent & IS_NAME ? reader.varint() : 0;
    const kind = start & ((1 << KIND_BITS) - 1);
    labels[labels.length++] = i32x4(position, position + (extent >> LENGTH_SHIFT), block, kind | (nameHash << 16));
  }
}
