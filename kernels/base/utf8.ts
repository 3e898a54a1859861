import { ByteWriter } from "./bytes";
import { Span } from "./memory";
import { Text } from "./text";

const REPLACEMENT = 0xfffd;

/** The bytes must be valid UTF-8. */
export function decodeUtf8(bytes: Span): Text {
  const start = heap.alloc(2 * bytes.size + 64);
  const end = bytes.end;
  let to = start;
  for (let at = bytes.start; at < end; ) {
    // All 16 are widened, and those that are ASCII from the first on are kept.
    const next = v128.load(at);
    v128.store(to, i16x8.extend_low_i8x16_u(next));
    v128.store(to, i16x8.extend_high_i8x16_u(next), 16);
    const high = i8x16.bitmask(next);
    if (high === 0 && at + 16 <= end) {
      at += 16;
      to += 32;
      continue;
    }
    const plain = min<usize>(ctz(high), end - at);
    at += plain;
    to += 2 * plain;
    while (at < end && load<u8>(at) >= 0x80) {
      const size = clz(~(i32(load<u8>(at)) << 24));
      let point = i32(load<u8>(at)) & (0x7f >> size);
      for (let i = 1; i < size; i++) point = (point << 6) | (load<u8>(at + i) & 0x3f);
      if (point > 0xffff) {
        store<u16>(to, 0xd800 + ((point - 0x10000) >> 10));
        to += 2;
      }
      store<u16>(to, point > 0xffff ? 0xdc00 + (point & 0x3ff) : point);
      to += 2;
      at += size;
    }
  }
  return new Text(start, to);
}

/** Half a surrogate pair is written as U+FFFD, which is also one unit long. */
export function writeUtf8(out: ByteWriter, text: Text): void {
  out.reserve(3 * text.length);
  let to = out.addressOf(out.length);
  for (let i = 0, length = text.length; i < length; ) {
    const next = v128.load(text.start + 2 * i);
    v128.store(to, i8x16.narrow_i16x8_u(next, next));
    const plain = min(ctz(i16x8.bitmask(i16x8.gt_u(next, i16x8.splat(0x7f))) | 0x100), length - i);
    to += plain;
    for (i += plain; i < length && text[i] > 0x7f; ) {
      const point = text.pointAt(i);
      i += point > 0xffff ? 2 : 1;
      to = writePoint(to, (point & ~0x7ff) === 0xd800 ? REPLACEMENT : point);
    }
  }
  out.length = i32(to - out.data);
}

function writePoint(to: usize, point: i32): usize {
  const size = point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  store<u8>(to, (0xf00 >> size) | (point >> (6 * (size - 1))));
  for (let i = 1; i < size; i++) store<u8>(to + i, 0x80 | ((point >> (6 * (size - 1 - i))) & 0x3f));
  return to + size;
}
