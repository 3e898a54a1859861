// Decodes one block of postings. pack.ts writes them, and has the format.
import { BLOCK_SIZE, MANY_EXCEPTIONS, MAX_WIDTH, WIDTH_BITS } from "../../src/index/postings/format";

// A decoded block is three runs of int32: its documents, its counts less 1, and its marks.
export const COUNTS = 4 * BLOCK_SIZE;
export const MARKS = 2 * COUNTS;
export const DECODED_BYTES = 3 * COUNTS;
const HIGH_BITS = memory.data(4 * BLOCK_SIZE, 16);

/** By width, and for each half of eight values: which bytes each lane takes, and what it multiplies them by. */
const RECIPE_BYTES = 64;
const RECIPES = memory.data(RECIPE_BYTES * (MAX_WIDTH + 1), 16);
for (let width = 1; width <= MAX_WIDTH; width++) {
  for (let value = 0; value < 8; value++) {
    const lane = RECIPES + RECIPE_BYTES * width + 32 * (value >> 2) + 4 * (value & 3);
    const bit = value * width - (value < 4 ? 0 : 8 * (width >> 1));
    store<i32>(lane, (bit >> 3) * 0x01010101 + 0x03020100);
    store<i32>(lane, 0x80 >> (bit & 7), 16);
  }
}

/** `previous` is the document before the block's first, or -1. */
export function unpackBlock(encoded: usize, size: i32, previous: i32, decoded: usize): void {
  unpackCountsAndMarks(unpackDocs(encoded, size, previous, decoded), size, decoded);
}

export function unpackCountsAndMarks(afterGaps: usize, size: i32, decoded: usize): void {
  unpack(unpack(afterGaps, size, decoded + COUNTS), size, decoded + MARKS);
}

/** Returns where the block's bytes go on. */
export function unpackDocs(encoded: usize, size: i32, previous: i32, decoded: usize): usize {
  const afterGaps = unpack(encoded, size, decoded);
  const zero = i32x4.splat(0);
  let before = i32x4.splat(previous);
  for (let at = decoded; at < decoded + 4 * size; at += 16) {
    let sums = i32x4.add(v128.load(at), i32x4.splat(1));
    sums = i32x4.add(sums, i32x4.shuffle(zero, sums, 3, 4, 5, 6));
    sums = i32x4.add(sums, i32x4.shuffle(zero, sums, 2, 3, 4, 5));
    sums = i32x4.add(sums, before);
    v128.store(at, sums);
    before = i32x4.shuffle(sums, sums, 3, 3, 3, 3);
  }
  return afterGaps;
}

/** Returns where the bytes go on. */
function unpack(start: usize, count: i32, values: usize): usize {
  const head: i32 = load<u8>(start);
  const width = head & ((1 << WIDTH_BITS) - 1);
  const listed = head >> WIDTH_BITS;
  const afterLowBits = unpackBits(start + 1, count, width, values);
  if (listed === 0) return afterLowBits;
  const highWidth: i32 = load<u8>(afterLowBits);
  return listed < MANY_EXCEPTIONS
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
  const end = values + 4 * count;
  if (width === 0) {
    for (let to = values; to < end; to += 16) v128.store(to, i32x4.splat(0));
    return start;
  }
  const recipe = RECIPES + RECIPE_BYTES * width;
  const firstBytes = v128.load(recipe);
  const firstFactors = v128.load(recipe, 16);
  const secondBytes = v128.load(recipe, 32);
  const secondFactors = v128.load(recipe, 48);
  const mask = i32x4.splat((1 << width) - 1);
  for (let from = start, to = values; to < end; from += width, to += 32) {
    const first = i32x4.mul(i8x16.swizzle(v128.load(from), firstBytes), firstFactors);
    const second = i32x4.mul(i8x16.swizzle(v128.load(from + (width >> 1)), secondBytes), secondFactors);
    v128.store(to, v128.and(i32x4.shr_u(first, 7), mask));
    v128.store(to, v128.and(i32x4.shr_u(second, 7), mask), 16);
  }
  return start + ((count * width + 7) >> 3);
}
