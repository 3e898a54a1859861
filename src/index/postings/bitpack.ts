/**
 * Patched frame of reference (Zukowski and others, 2006), for up to 128 non-negative values. kernels/blocks.ts reads it.
 *
 *     width + 32 * min(exceptions, 7): one byte      the low `width` bits of each value, least significant first
 *
 * and if any values are wider than that,
 *
 *     the width of their higher bits: one byte
 *     the index of each as a byte or, if they are 7 or more, a bit for every value      their higher bits
 */
import type { ByteWriter } from "../../base/bytes.ts";
import { BLOCK_SIZE } from "./format.ts";

/** A value and the part of a byte before it must fit 32 bits. */
const MAX_WIDTH = 24;
const WIDTH_BITS = 5;
const MANY_EXCEPTIONS = 7;

const countsByWidth = new Int32Array(33);
const indexes = new Uint8Array(BLOCK_SIZE);
const highBits = new Int32Array(BLOCK_SIZE);

const bytesFor = (count: number, width: number): number => (count * width + 7) >> 3;

export function pack(out: ByteWriter, values: Int32Array, count: number): void {
  let all = 0;
  for (let i = 0; i < count; i++) all |= values[i];
  const widest = 32 - Math.clz32(all);
  const width = widest === 0 ? 0 : bestWidth(values, count, widest);
  let exceptions = 0;
  for (let i = 0; i < count && width < widest; i++) {
    indexes[exceptions] = i;
    highBits[exceptions] = values[i] >> width;
    if (values[i] >> width !== 0) exceptions++;
  }
  out.byte(width | (Math.min(exceptions, MANY_EXCEPTIONS) << WIDTH_BITS));
  writeBits(out, values, count, width);
  if (exceptions === 0) return;
  out.byte(widest - width);
  if (exceptions < MANY_EXCEPTIONS) out.bytes(indexes, 0, exceptions);
  else writeBitmap(out, count, exceptions);
  writeBits(out, highBits, exceptions, widest - width);
}

/** The width at which `values` take the least room. */
function bestWidth(values: Int32Array, count: number, widest: number): number {
  for (let width = 0; width <= widest; width++) countsByWidth[width] = 0;
  for (let i = 0; i < count; i++) countsByWidth[32 - Math.clz32(values[i])]++;
  let best = MAX_WIDTH;
  let leastBytes = Number.POSITIVE_INFINITY;
  const narrowest = Math.max(0, widest - MAX_WIDTH);
  for (let width = widest, exceptions = 0; width >= narrowest; exceptions += countsByWidth[width--]) {
    const places = exceptions < MANY_EXCEPTIONS ? exceptions : bytesFor(count, 1);
    const bytes = bytesFor(count, width) + (exceptions > 0 ? 1 + places + bytesFor(exceptions, widest - width) : 0);
    if (bytes >= leastBytes || width > MAX_WIDTH) continue;
    best = width;
    leastBytes = bytes;
  }
  return best;
}

function writeBits(out: ByteWriter, values: Int32Array, count: number, width: number): void {
  out.reserve(bytesFor(count, width));
  const { buffer } = out;
  const mask = (1 << width) - 1;
  let at = out.length;
  let pending = 0;
  let pendingBits = 0;
  for (let i = 0; i < count && width > 0; i++) {
    pending |= (values[i] & mask) << pendingBits;
    for (pendingBits += width; pendingBits >= 8; pendingBits -= 8) {
      buffer[at++] = pending;
      pending >>>= 8;
    }
  }
  if (pendingBits > 0) buffer[at++] = pending;
  out.length = at;
}

function writeBitmap(out: ByteWriter, count: number, exceptions: number): void {
  const start = out.length;
  for (let i = 0; i < count; i += 8) out.byte(0);
  for (let i = 0; i < exceptions; i++) out.buffer[start + (indexes[i] >> 3)] |= 1 << (indexes[i] & 7);
}
