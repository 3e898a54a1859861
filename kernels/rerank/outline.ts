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
  const reader = new ByteReader(0);
  let to = labels.data;
  for (let at = encoded.start, end = encoded.end, position = 0, block = 0; at < end; to += LABEL_BYTES) {
    // Most labels start with a varint of one or two bytes and one of a single byte, which need no loop.
    const bytes = load<i32>(at);
    const more = (bytes >> 7) & 1;
    let start = (bytes & 0x7f) | ((bytes >> 1) & 0x3f80 & -more);
    let extent = (bytes >> (8 + 8 * more)) & 0xff;
    if (extent >= 0x80 || (more & (bytes >> 15)) !== 0) {
      start = reader.varintAt(at);
      extent = reader.varint();
      at = reader.at;
    } else at += 2 + more;
    position += start >>> KIND_BITS;
    block += extent & LONG_GAP;
    if ((extent & LONG_GAP) === LONG_GAP) {
      block += reader.varintAt(at);
      at = reader.at;
    }
    const isName = i32((extent & IS_NAME) !== 0);
    const kindAndHash = (start & ((1 << KIND_BITS) - 1)) | ((i32(load<u8>(at)) * isName) << 16);
    at += isName;
    v128.store(to, i32x4(position, position + (extent >> LENGTH_SHIFT), block, kindAndHash));
  }
  labels.length = i32(to - labels.data) / LABEL_BYTES;
}
