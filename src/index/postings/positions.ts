/**
 * One posting's positions, as gaps in a Rice code whose two halves lie apart:
 *
 *     the low `width` bits of each gap      the rest of each gap, as that many 0 bits and then a 1
 *
 * The width follows from the count and the document's extent, so it is not stored and a merge copies the bits as they
 * are. To pass over a posting is to leap the first half and count the 1 bits of the second.
 */
import { countOnes, lowestOne } from "../../base/bytes.ts";
import type { IntList } from "../../base/int-list.ts";
import { LENGTHS } from "../fields.ts";

const CHUNK_BITS = 24;
const CHUNK_MASK = (1 << CHUNK_BITS) - 1;

/** The whole part of log2(extent / (count + 1)), or else 0, with no division and no branch. `extentCode` is a length code. */
export function gapWidth(extentCode: number, count: number): number {
  const extent = LENGTHS[extentCode];
  const most = Math.clz32(count + 1) - Math.clz32(extent);
  const width = most + ((extent - ((count + 1) << most)) >> 31);
  return width & ~(width >> 31);
}

/** The 24 bits from `bit` on. */
function chunkAt(bytes: DataView, bit: number): number {
  return (bytes.getInt32(bit >>> 3, true) >> (bit & 7)) & CHUNK_MASK;
}

/** The bit after the posting that starts at `start`. */
export function skipPositions(bytes: DataView, start: number, count: number, width: number): number {
  for (let bit = start + count * width, left = count; ; bit += CHUNK_BITS) {
    let chunk = chunkAt(bytes, bit);
    const ones = countOnes(chunk);
    if (ones < left) {
      left -= ones;
      continue;
    }
    for (; left > 1; left--) chunk &= chunk - 1;
    return bit + lowestOne(chunk) + 1;
  }
}

/** Appends the posting's positions to `out`, and returns the bit after it. */
export function readPositions(bytes: DataView, start: number, count: number, width: number, out: IntList): number {
  const values = out.reserve(count);
  const mask = (1 << width) - 1;
  let low = start;
  let next = start + count * width;
  let chunkStart = next;
  let chunk = chunkAt(bytes, chunkStart);
  let position = 0;
  for (let i = out.length, end = i + count; i < end; i++, low += width) {
    while (chunk === 0) {
      chunkStart += CHUNK_BITS;
      chunk = chunkAt(bytes, chunkStart);
    }
    const one = chunkStart + lowestOne(chunk);
    chunk &= chunk - 1;
    position += ((one - next) << width) | (chunkAt(bytes, low) & mask);
    values[i] = position;
    next = one + 1;
  }
  out.length += count;
  return next;
}
