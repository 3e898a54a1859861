/**
 * Patched frame of reference (Zukowski and others, 2006), for up to 256 non-negative values:
 *
 *     width + 32 * min(exceptions, 7): one byte   (exceptions: one byte, if there are 7 or more)
 *     the low `width` bits of each value, least significant first
 *     (index: one byte, the higher bits: varint) for each exception
 */
import type { ByteWriter } from "../base/bytes.ts";

/** A value and the part of a byte before it must fit 32 bits. */
export const MAX_WIDTH = 24;
/** Readers load 32 bits at a time, so this many bytes must follow the last that they need. */
export const READ_AHEAD = 3;
const WIDTH_BITS = 5;
const MANY_EXCEPTIONS = 7;

const countsByWidth = new Int32Array(33);

/** The width at which `values` take the least room. */
function bestWidth(values: Int32Array, count: number): number {
  let all = 0;
  for (let i = 0; i < count; i++) all |= values[i];
  const widest = 32 - Math.clz32(all);
  if (widest === 0 || (count === 1 && widest <= MAX_WIDTH)) return widest;
  for (let width = 0; width <= widest; width++) countsByWidth[width] = 0;
  for (let i = 0; i < count; i++) countsByWidth[32 - Math.clz32(values[i])]++;
  let best = MAX_WIDTH;
  let leastBytes = Number.POSITIVE_INFINITY;
  for (let width = widest, exceptions = 0; width >= 0; exceptions += countsByWidth[width--]) {
    const bytes = ((count * width + 7) >> 3) + exceptions * (widest - width > 7 ? 3 : 2);
    if (bytes >= leastBytes || width > MAX_WIDTH) continue;
    best = width;
    leastBytes = bytes;
  }
  return best;
}

export function pack(out: ByteWriter, values: Int32Array, count: number): void {
  const width = bestWidth(values, count);
  const mask = (1 << width) - 1;
  let exceptions = 0;
  for (let i = 0; i < count; i++) if (values[i] > mask) exceptions++;
  out.reserve(3 + ((count * width) >> 3));
  const { buffer } = out;
  let at = out.length;
  buffer[at++] = width | (Math.min(exceptions, MANY_EXCEPTIONS) << WIDTH_BITS);
  if (exceptions >= MANY_EXCEPTIONS) buffer[at++] = exceptions;
  let pending = 0;
  let pendingBits = 0;
  for (let i = 0; i < count; i++) {
    pending |= (values[i] & mask) << pendingBits;
    for (pendingBits += width; pendingBits >= 8; pendingBits -= 8) {
      buffer[at++] = pending;
      pending >>>= 8;
    }
  }
  if (pendingBits > 0) buffer[at++] = pending;
  out.length = at;
  for (let i = 0; exceptions > 0; i++) {
    if (values[i] <= mask) continue;
    out.byte(i);
    out.varint(values[i] >> width);
    exceptions--;
  }
}

/** Reads `count` values into `values` from index `first` on, and returns the offset after them. */
export function unpack(bytes: DataView, offset: number, values: Int32Array, first: number, count: number): number {
  let at = offset;
  const head = bytes.getUint8(at++);
  const width = head & ((1 << WIDTH_BITS) - 1);
  let exceptions = head >> WIDTH_BITS;
  if (exceptions === MANY_EXCEPTIONS) exceptions = bytes.getUint8(at++);
  const mask = (1 << width) - 1;
  const end = first + count;
  let i = first;
  let bit = 0;
  // Four narrow values come with one load. Postings are mostly so.
  for (; width <= 6 && i + 4 <= end; i += 4, bit += 4 * width) {
    const four = width === 0 ? 0 : bytes.getInt32(at + (bit >> 3), true) >> (bit & 7);
    values[i] = four & mask;
    values[i + 1] = (four >> width) & mask;
    values[i + 2] = (four >> (2 * width)) & mask;
    values[i + 3] = (four >> (3 * width)) & mask;
  }
  for (; i < end; i++, bit += width)
    values[i] = width === 0 ? 0 : (bytes.getInt32(at + (bit >> 3), true) >> (bit & 7)) & mask;
  for (at += (bit + 7) >> 3; exceptions > 0; exceptions--) {
    const index = first + bytes.getUint8(at++);
    for (let shift = width, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = bytes.getUint8(at++);
      values[index] |= (byte & 0x7f) << shift;
    }
  }
  return at;
}
