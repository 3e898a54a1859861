import type { ByteWriter } from "../base/bytes.ts";

/** Widths past this are stored as whole 32-bit numbers, so that a value and a part byte always fit one register. */
const MAX_PACKED_WIDTH = 24;

/** Writes one byte of bit width, then `count` non-negative values at that width, least significant bit first. */
export function pack(out: ByteWriter, values: Int32Array, count: number): void {
  let all = 0;
  for (let i = 0; i < count; i++) all |= values[i];
  const width = 32 - Math.clz32(all);
  if (width > MAX_PACKED_WIDTH) {
    out.byte(32);
    for (let i = 0; i < count; i++) out.uint32(values[i]);
    return;
  }
  out.reserve(2 + ((count * width) >> 3));
  const { buffer } = out;
  let at = out.length;
  buffer[at++] = width;
  let pending = 0;
  let pendingBits = 0;
  for (let i = 0; i < count; i++) {
    pending |= values[i] << pendingBits;
    for (pendingBits += width; pendingBits >= 8; pendingBits -= 8) {
      buffer[at++] = pending;
      pending >>>= 8;
    }
  }
  if (pendingBits > 0) buffer[at++] = pending;
  out.length = at;
}

/** Reads what `pack` wrote at `offset` into `values`, and returns the offset after it. */
export function unpack(bytes: Uint8Array, offset: number, values: Int32Array, count: number): number {
  const width = bytes[offset];
  let at = offset + 1;
  if (width > MAX_PACKED_WIDTH) {
    for (let i = 0; i < count; i++, at += 4) {
      values[i] = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    }
    return at;
  }
  const mask = (1 << width) - 1;
  let pending = 0;
  let pendingBits = 0;
  for (let i = 0; i < count; i++) {
    for (; pendingBits < width; pendingBits += 8) pending |= bytes[at++] << pendingBits;
    values[i] = pending & mask;
    pending >>>= width;
    pendingBits -= width;
  }
  return at;
}
