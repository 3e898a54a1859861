// The Rice code of positions. src/index/postings/positions.ts has the format.
import { ByteWriter } from "../base/bytes";

/** So many bits can be read or written at any bit with one 64-bit access. */
export const CHUNK_BITS = 56;

/** The whole part of log2(extent / (count + 1)), without a division. */
export function gapWidth(extent: i32, count: i32): i32 {
  const most = clz(count + 1) - clz(extent);
  return max(0, most - i32((count + 1) << most > extent));
}

export function chunkAt(bytes: usize, bit: u32): u64 {
  return (load<u64>(bytes + (bit >> 3)) >> (bit & 7)) & ((u64(1) << CHUNK_BITS) - 1);
}

/** The bit after the posting that starts at bit `start`. */
export function skipPositions(bytes: usize, start: u32, count: i32, width: i32): u32 {
  let bit = start + count * width;
  let left = count;
  let chunk = chunkAt(bytes, bit);
  while (i32(popcnt(chunk)) < left) {
    left -= i32(popcnt(chunk));
    bit += CHUNK_BITS;
    chunk = chunkAt(bytes, bit);
  }
  // Four ones are cleared at a time, as the end of a loop over each one would mostly be mispredicted.
  do {
    chunk &= chunk - u64(left > 1);
    chunk &= chunk - u64(left > 2);
    chunk &= chunk - u64(left > 3);
    chunk &= chunk - u64(left > 4);
    left -= 4;
  } while (left > 1);
  return bit + u32(ctz(chunk)) + 1;
}

@unmanaged
export class PositionsWriter {
  readonly bytes: ByteWriter = new ByteWriter();
  /** The bits of the byte that is not full yet. */
  private pending: u64 = 0;
  private pendingBits: i32 = 0;

  /** Writes the `count` int32 at `first`. They must not fall. */
  add(first: usize, count: i32, width: i32): void {
    const end = first + 4 * count;
    this.bytes.reserve(((count * (width + 1) + (load<i32>(end - 4) >> width)) >> 3) + 2);
    for (let at = first, previous = 0; at < end; previous = load<i32>(at), at += 4)
      this.write((load<i32>(at) - previous) & ((1 << width) - 1), width);
    for (let at = first, previous = 0; at < end; previous = load<i32>(at), at += 4) {
      let zeros = (load<i32>(at) - previous) >> width;
      for (; zeros >= CHUNK_BITS; zeros -= CHUNK_BITS) this.write(0, CHUNK_BITS);
      this.write(u64(1) << zeros, zeros + 1);
    }
  }

  /** Writes the bits from `start` up to `end` as they are. */
  copy(bytes: usize, start: u32, end: u32): void {
    this.bytes.reserve(((end - start) >> 3) + 2);
    for (let bit = start; bit < end; bit += CHUNK_BITS) {
      const width = min<i32>(CHUNK_BITS, end - bit);
      this.write(chunkAt(bytes, bit) & ((u64(1) << width) - 1), width);
    }
  }

  /** Fills the last byte. */
  align(): void {
    if (this.pendingBits > 0) this.bytes.push(u8(this.pending));
    this.pending = this.pendingBits = 0;
  }

  @inline private write(value: u64, width: i32): void {
    const pending = this.pending | (value << this.pendingBits);
    const bits = this.pendingBits + width;
    store<u64>(this.bytes.addressOf(this.bytes.length), pending);
    this.bytes.length += bits >> 3;
    this.pending = pending >> (bits & ~7);
    this.pendingBits = bits & 7;
  }
}
