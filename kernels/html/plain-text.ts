// These give what `oneLine` and `manyLines` in src/document/plain-text.ts give.
import { CONTROL, WHITE_SPACE } from "../../src/base/character-properties";
import { NEW_LINE, RETURN, SPACE, TAB } from "../base/ascii";
import { SLACK } from "../base/memory";
import { Text } from "../base/text";
import { has, isSpaceOrControl } from "../base/unicode";

/** A copy with each run of white space and control characters as one space, and none at its ends. */
export function oneLine(text: Text): Text {
  const start = heap.alloc(2 * text.length + SLACK);
  let to = start;
  let isAfterSpace = true;
  for (let at = text.start; at < text.end; ) {
    const next = v128.load(at);
    v128.store(to, next);
    const spaces = i16x8.bitmask(i16x8.eq(next, i16x8.splat(i16(SPACE))));
    const unusual = i16x8.bitmask(i16x8.gt_u(i16x8.sub(next, i16x8.splat(i16(SPACE))), i16x8.splat(i16(0x7e - SPACE))));
    const changed = unusual | (spaces & ((spaces << 1) | i32(isAfterSpace)));
    // Printable ASCII with single spaces is kept as it is. A fixed step lets the processor run ahead of the test.
    if (changed === 0 && at + 16 <= text.end) {
      isAfterSpace = spaces >> 7 !== 0;
      at += 16;
      to += 16;
      continue;
    }
    const plain = min<usize>(ctz(changed | 0x100), (text.end - at) >> 1);
    if (plain > 0) {
      isAfterSpace = ((spaces >> i32(plain - 1)) & 1) !== 0;
      at += 2 * plain;
      to += 2 * plain;
      continue;
    }
    const isSpace = isSpaceOrControl(load<u16>(at));
    if (isSpace) store<u16>(to, SPACE);
    if (!(isSpace && isAfterSpace)) to += 2;
    isAfterSpace = isSpace;
    at += 2;
  }
  return new Text(start, to > start && isAfterSpace ? to - 2 : to);
}

/** A copy with line breaks and indentation, and other control characters as spaces. It starts with no blank line. */
export function manyLines(text: Text): Text {
  const copy = text.copy();
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    let unit = text[i];
    if (unit === RETURN && text.at(i + 1) === NEW_LINE) continue;
    if (unit === RETURN) unit = NEW_LINE;
    else if (u32(unit - SPACE) > 0x7e - SPACE && unit !== NEW_LINE && unit !== TAB && has(unit, CONTROL)) unit = SPACE;
    store<u16>(copy.start + 2 * length++, unit);
  }
  while (length > 0 && has(copy[length - 1], WHITE_SPACE)) length--;
  let first = 0;
  for (let i = 0; i < length && has(copy[i], WHITE_SPACE); i++) if (copy[i] === NEW_LINE) first = i + 1;
  return copy.slice(first, length);
}
