// Decodes one block of postings. src/index/bitpack.ts writes them, and has the format.
import { BLOCK_SIZE } from "../src/index/postings-format";

/** More than a block can take, with room for the 16 bytes that each load reads. */
export const ENCODED_BYTES = 16 * BLOCK_SIZE;
export const ENCODED = memory.data(ENCODED_BYTES, 16);
/** Three runs of int32: a block's documents, its counts less 1, and its marks. */
export const DECODED = memory.data(3 * 4 * BLOCK_SIZE, 16);
export const COUNTS = DECODED + 4 * BLOCK_SIZE;
export const MARKS = COUNTS + 4 * BLOCK_SIZE;
const HIGH_BITS = memory.data(4 * BLOCK_SIZE, 16);

const WIDTH_BITS = 5;
const LISTED_EXCEPTIONS = 7;

/** `previous` is the document before the block's first, or -1. */
export function decodeBlock(size: i32, previous: i32): void {
  const afterGaps = unpack(ENCODED, size, DECODED);
  unpack(unpack(afterGaps, size, COUNTS), size, MARKS);
  const zero = i32x4.splat(0);
  let before = i32x4.splat(previous);
  for (let at: usize = DECODED; at < DECODED + 4 * size; at += 16) {
    let sums = i32x4.add(v128.load(at), i32x4.splat(1));
    sums = i32x4.add(sums, i32x4.shuffle(zero, sums, 3, 4, 5, 6));
    sums = i32x4.add(sums, i32x4.shuffle(zero, sums, 2, 3, 4, 5));
    sums = i32x4.add(sums, before);
    v128.store(at, sums);
    before = i32x4.shuffle(sums, sums, 3, 3, 3, 3);
  }
}

/** Returns where the bytes go on. */
function unpack(start: usize, count: i32, values: usize): usize {
  const head: i32 = load<u8>(start);
  const width = head & ((1 << WIDTH_BITS) - 1);
  const listed = head >> WIDTH_BITS;
  const afterLowBits = unpackBits(start + 1, count, width, values);
  if (listed === 0) return afterLowBits;
  const highWidth: i32 = load<u8>(afterLowBits);
  return listed < LISTED_EXCEPTIONS
    ? patchListed(afterLowBits + 1, listed, width, highWidth, values)
    : patchMapped(afterLowBits + 1, count, width, highWidth, values);
}

function patchListed(indexes: usize, exceptions: i32, width: i32, highWidth: i32, values: usize): usize {
  const end = unpackBits(indexes + exceptions, exceptions, highWidth, HIGH_BITS);
  for (let i = 0; i < exceptions; i++) patch(values + 4 * <usize>load<u8>(indexes + i), HIGH_BITS + 4 * i, width);
  return end;
}

function patchMapped(bitmap: usize, count: i32, width: i32, highWidth: i32, values: usize): usize {
  let first = load<u64>(bitmap) & lowBits(count);
  let second = load<u64>(bitmap, 8) & lowBits(count - 64);
  const end = unpackBits(bitmap + ((count + 7) >> 3), <i32>(popcnt(first) + popcnt(second)), highWidth, HIGH_BITS);
  let high = HIGH_BITS;
  for (; first !== 0; first &= first - 1, high += 4) patch(values + 4 * <usize>ctz(first), high, width);
  for (; second !== 0; second &= second - 1, high += 4) patch(values + 4 * (64 + <usize>ctz(second)), high, width);
  return end;
}

function patch(value: usize, high: usize, width: i32): void {
  store<i32>(value, load<i32>(value) | (load<i32>(high) << width));
}

function lowBits(count: i32): u64 {
  return count >= 64 ? -1 : ((<u64>1) << max(count, 0)) - 1;
}

/**
 * Eight values take `width` bytes, and come as two vectors. A swizzle gives each lane the four bytes that hold its
 * value. Lanes cannot be shifted by different amounts, so a product first puts every value at bit 7.
 */
function unpackBits(start: usize, count: i32, width: i32, values: usize): usize {
  const firstBits = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(width));
  const secondBits = i32x4.add(firstBits, i32x4.splat((4 * width) & 7));
  const firstBytes = bytesFrom(firstBits);
  const secondBytes = bytesFrom(secondBits);
  const firstFactors = factorsFor(firstBits);
  const secondFactors = factorsFor(secondBits);
  const mask = i32x4.splat((1 << width) - 1);
  for (let from = start, to = values; to < values + 4 * count; from += width, to += 32) {
    const first = i32x4.mul(i8x16.swizzle(v128.load(from), firstBytes), firstFactors);
    const second = i32x4.mul(i8x16.swizzle(v128.load(from + (width >> 1)), secondBytes), secondFactors);
    v128.store(to, v128.and(i32x4.shr_u(first, 7), mask));
    v128.store(to, v128.and(i32x4.shr_u(second, 7), mask), 16);
  }
  return start + ((count * width + 7) >> 3);
}

/** For each lane, the indexes of the four bytes from the one that holds its bit. */
function bytesFrom(bits: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(bits, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** For each lane, the power of two that moves its bit to bit 7 of its byte. An index past 15 picks 0. */
function factorsFor(bits: v128): v128 {
  const indexes = v128.or(v128.and(bits, i32x4.splat(7)), i32x4.splat(0x10101000));
  return i8x16.swizzle(i8x16(-128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0), indexes);
}
