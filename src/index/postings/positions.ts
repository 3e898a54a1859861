/**
 * One posting's positions, as gaps in a Rice code whose two halves lie apart:
 *
 *     the low `width` bits of each gap      the rest of each gap, as that many 0 bits and then a 1
 *
 * The width follows from the count and the document's extent, so it is not stored and a merge copies the bits as they
 * are. To pass over a posting is to leap the first half and count the 1 bits of the second.
 */
import { ByteWriter, countOnes, lowestOne } from "../../base/bytes.ts";
import type { IntList } from "../../base/int-list.ts";
import { LENGTHS } from "../fields.ts";

const CHUNK_BITS = 24;
const CHUNK_MASK = (1 << CHUNK_BITS) - 1;

/** The whole part of log2(extent / (count + 1)), without a division. `extentCode` is a length code. */
export function gapWidth(extentCode: number, count: number): number {
  const extent = LENGTHS[extentCode];
  const most = Math.clz32(count + 1) - Math.clz32(extent);
  return most <= 0 ? 0 : most - Number((count + 1) << most > extent);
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

export class PositionsWriter {
  readonly bytes = new ByteWriter();
  #pending = 0;
  #pendingBits = 0;

  /** Writes `count` positions from index `first` on. They must not fall. */
  add(positions: Int32Array, first: number, count: number, width: number): void {
    const end = first + count;
    const mask = (1 << width) - 1;
    this.bytes.reserve(((count * (width + 1) + (positions[end - 1] >> width)) >> 3) + 2);
    for (let i = first, previous = 0; i < end; previous = positions[i++])
      this.#write((positions[i] - previous) & mask, width);
    for (let i = first, previous = 0; i < end; previous = positions[i++]) {
      let zeros = (positions[i] - previous) >> width;
      for (; zeros >= CHUNK_BITS; zeros -= CHUNK_BITS) this.#write(0, CHUNK_BITS);
      this.#write(1 << zeros, zeros + 1);
    }
  }

  /** Writes the bits from `start` up to `end` as they are. */
  copy(bytes: DataView, start: number, end: number): void {
    this.bytes.reserve(((end - start) >>> 3) + 2);
    for (let bit = start; bit < end; bit += CHUNK_BITS) {
      const width = Math.min(CHUNK_BITS, end - bit);
      this.#write(chunkAt(bytes, bit) & ((1 << width) - 1), width);
    }
  }

  /** Fills the last byte. */
  align(): void {
    if (this.#pendingBits > 0) this.bytes.byte(this.#pending);
    this.#pending = this.#pendingBits = 0;
  }

  #write(value: number, width: number): void {
    const { bytes } = this;
    let pending = this.#pending | (value << this.#pendingBits);
    let bits = this.#pendingBits + width;
    for (; bits >= 8; bits -= 8, pending >>>= 8) bytes.buffer[bytes.length++] = pending;
    this.#pending = pending;
    this.#pendingBits = bits;
  }
}
