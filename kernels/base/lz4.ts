/**
 * Compression that is quick to undo, in the manner of LZ4: runs of literal bytes, each followed by a copy of earlier ones.
 *
 *     frame      1: one byte    checksum of the rest: uint32    unpacked size    sequence*
 *     sequence   16 * count of literals + length of the copy, less 4: one byte    (the rest of that count)    literals
 *                how far back the copy starts: uint16    (the rest of its length)
 *
 * A half of the first byte holds up to 15, and then a varint holds the rest. The last sequence ends after its literals.
 */
import { LZ4_FRAME } from "../../src/base/frame-types";
import { ByteReader, ByteWriter } from "./bytes";
import { maskOf, mix } from "./hash";
import { allocate, copyBytes, Span } from "./memory";

const HEADER_BYTES = 5;
const MIN_COPY = 4;
const LONG = 15;
const MAX_DISTANCE = 0xffff;
const TABLE_BITS = 12;
/** By a hash of four bytes, the low 16 bits of the offset at which they were last seen. */
const LAST_SEEN = memory.data(2 << TABLE_BITS, 16);

export function compress(plain: Span): Span {
  const out = new ByteWriter(HEADER_BYTES + plain.size + (plain.size >> 4) + 16);
  out.length = HEADER_BYTES;
  out.varint(plain.size);
  memory.fill(LAST_SEEN, 0, 2 << TABLE_BITS);
  const start = plain.start;
  const end = plain.end;
  let literals = start;
  for (let at = start + 1; at + MIN_COPY <= end; ) {
    const slot = LAST_SEEN + 2 * ((load<u32>(at) * 0x9e3779b1) >> (32 - TABLE_BITS));
    const distance = (at - start - load<u16>(slot)) & MAX_DISTANCE;
    store<u16>(slot, at - start);
    if (distance === 0 || load<u32>(at - distance) !== load<u32>(at)) {
      at++;
      continue;
    }
    while (at > literals && at - distance > start && load<u8>(at - 1) === load<u8>(at - 1 - distance)) at--;
    const length = matchLength(at, distance, end);
    writeLiterals(out, literals, i32(at - literals), length - MIN_COPY);
    out.push(u8(distance));
    out.push(u8(distance >> 8));
    if (length - MIN_COPY >= LONG) out.varint(length - MIN_COPY - LONG);
    literals = at += length;
  }
  writeLiterals(out, literals, i32(end - literals), 0);
  const frame = out.span();
  store<u8>(frame.start, LZ4_FRAME);
  store<u32>(frame.start, checksumOf(frame), 1);
  return frame;
}

/** Null if the frame is damaged. */
export function decompress(frame: Span): Span | null {
  if (frame.size <= HEADER_BYTES || load<u32>(frame.start, 1) !== checksumOf(frame)) return null;
  const reader = new ByteReader(frame.start + HEADER_BYTES);
  const plain = allocate(reader.varint());
  let at = reader.at;
  for (let to = plain.start, end = plain.end; to < end; ) {
    const lengths: i32 = load<u8>(at++);
    let literals = lengths >> 4;
    if (literals === LONG) {
      literals += reader.varintAt(at);
      at = reader.at;
      copyBytes(to, at, literals);
    } else v128.store(to, v128.load(at));
    to += literals;
    if (to >= end) break;
    const from = to - load<u16>(at + literals);
    at += literals + 2;
    let length = MIN_COPY + (lengths & LONG);
    if (length === MIN_COPY + LONG) {
      length += reader.varintAt(at);
      at = reader.at;
    }
    if (to - from < 16) for (let i = 0; i < length; i++) store<u8>(to + i, load<u8>(from + i));
    else if (length > 16) copyBytes(to, from, length);
    else v128.store(to, v128.load(from));
    to += length;
  }
  return plain;
}

function checksumOf(frame: Span): u32 {
  let hash = u64(frame.size - HEADER_BYTES);
  let at = frame.start + HEADER_BYTES;
  for (; at + 8 <= frame.end; at += 8) hash = mix(mix(hash ^ load<u64>(at)));
  return u32(mix(mix(hash ^ (load<u64>(at) & load<u64>(maskOf(i32(frame.end - at)))))));
}

function matchLength(start: usize, distance: usize, end: usize): i32 {
  let at = start;
  for (; at < end; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(at), v128.load(at - distance)));
    if (differing !== 0) return i32(min(end, at + ctz(differing)) - start);
  }
  return i32(end - start);
}

function writeLiterals(out: ByteWriter, start: usize, count: i32, copyLength: i32): void {
  out.push(u8((min(count, LONG) << 4) | min(copyLength, LONG)));
  if (count >= LONG) out.varint(count - LONG);
  out.bytes(start, count);
}
