/**
 * Patched frame of reference (Zukowski and others, 2006), for up to 128 non-negative values. unpack.ts reads it.
 *
 *     width + 32 * min(exceptions, 7): one byte      the low `width` bits of each value, least significant first
 *
 * and if any values are wider than that,
 *
 *     the width of their higher bits: one byte
 *     the index of each as a byte or, if they are 7 or more, a bit for every value      their higher bits
 */
import { BLOCK_SIZE, MANY_EXCEPTIONS, MAX_WIDTH, WIDTH_BITS } from "../../src/index/postings/format";
import { ByteWriter } from "../base/bytes";

/** An int32 for each width. */
const COUNTS_BY_WIDTH = memory.data(4 * 36, 16);
/** For each exception, its index as a byte and its higher bits as an int32. */
const INDEXES = memory.data(BLOCK_SIZE + 16, 16);
const HIGH_BITS = memory.data(4 * BLOCK_SIZE, 16);

function bytesFor(count: i32, width: i32): i32 {
  return (count * width + 7) >> 3;
}

/** `values` are int32. */
export function pack(out: ByteWriter, values: usize, count: i32): void {
  let all = 0;
  for (let i = 0; i < count; i++) all |= load<i32>(values + 4 * i);
  const widest = 32 - clz(all);
  const width = widest === 0 ? 0 : bestWidth(values, count, widest);
  let exceptions = 0;
  for (let i = 0; i < count && width < widest; i++) {
    const high = load<i32>(values + 4 * i) >> width;
    store<u8>(exceptions, i, INDEXES);
    store<i32>(4 * exceptions, high, HIGH_BITS);
    exceptions += i32(high !== 0);
  }
  out.push(u8(width | (min(exceptions, MANY_EXCEPTIONS) << WIDTH_BITS)));
  writeBits(out, values, count, width);
  if (exceptions === 0) return;
  out.push(u8(widest - width));
  if (exceptions < MANY_EXCEPTIONS) out.bytes(INDEXES, exceptions);
  else writeBitmap(out, count, exceptions);
  writeBits(out, HIGH_BITS, exceptions, widest - width);
}

/** The width at which `values` take the least room. */
function bestWidth(values: usize, count: i32, widest: i32): i32 {
  for (let width = 0; width <= widest; width += 4) v128.store(COUNTS_BY_WIDTH + 4 * width, i32x4.splat(0));
  for (let i = 0; i < count; i++) {
    const counter = COUNTS_BY_WIDTH + 4 * (32 - clz(load<i32>(values + 4 * i)));
    store<i32>(counter, load<i32>(counter) + 1);
  }
  let best = MAX_WIDTH;
  let leastBytes = i32.MAX_VALUE;
  for (let width = widest, exceptions = 0; width >= max(0, widest - MAX_WIDTH); width--) {
    const places = exceptions < MANY_EXCEPTIONS ? exceptions : bytesFor(count, 1);
    const bytes = bytesFor(count, width) + (exceptions > 0 ? 1 + places + bytesFor(exceptions, widest - width) : 0);
    if (bytes < leastBytes && width <= MAX_WIDTH) {
      best = width;
      leastBytes = bytes;
    }
    exceptions += load<i32>(COUNTS_BY_WIDTH + 4 * width);
  }
  return best;
}

function writeBits(out: ByteWriter, values: usize, count: i32, width: i32): void {
  if (width === 0) return;
  out.reserve(bytesFor(count, width));
  let at = out.addressOf(out.length);
  let pending: u32 = 0;
  let pendingBits = 0;
  for (let i = 0; i < count; i++) {
    pending |= (load<u32>(values + 4 * i) & ((1 << width) - 1)) << pendingBits;
    pendingBits += width;
    store<u32>(at, pending);
    at += pendingBits >> 3;
    pending >>= pendingBits & ~7;
    pendingBits &= 7;
  }
  out.length += bytesFor(count, width);
}

function writeBitmap(out: ByteWriter, count: i32, exceptions: i32): void {
  out.reserve(16);
  const start = out.addressOf(out.length);
  v128.store(start, i32x4.splat(0));
  for (let i = 0; i < exceptions; i++) {
    const index: i32 = load<u8>(i, INDEXES);
    store<u8>(start + (index >> 3), i32(load<u8>(start + (index >> 3))) | (1 << (index & 7)));
  }
  out.length += bytesFor(count, 1);
}
