// The Unicode properties of a character. The host looks each up once, with its regular expressions.
import { CONTROL, KNOWN, LOWER_CASE_SHIFT, WHITE_SPACE } from "../../src/base/character-properties";
import { Text } from "./text";

declare function lookUpProperties(point: i32): i32;

const PROPERTIES = memory.data(4 * 0x110000, 16);

export function propertiesOf(point: i32): i32 {
  if ((load<i32>(4 * point, PROPERTIES) & KNOWN) === 0) store<i32>(4 * point, lookUpProperties(point), PROPERTIES);
  return load<i32>(4 * point, PROPERTIES);
}

/** Whether the character has any of these properties. */
export function has(point: i32, properties: i32): bool {
  return (propertiesOf(point) & properties) !== 0;
}

export function lowerCaseOf(unit: i32): i32 {
  return propertiesOf(unit) >>> LOWER_CASE_SHIFT;
}

/** How many units the character takes. */
export function widthOf(point: i32): i32 {
  return point > 0xffff ? 2 : 1;
}

/** The end of the run of characters from `from` on that each have one of these properties. */
export function skipAll(text: Text, from: i32, properties: i32): i32 {
  let at = from;
  while (at < text.length && has(text.pointAt(at), properties)) at += widthOf(text.pointAt(at));
  return at;
}

/** The index of the first character from `from` on that has one of these properties, or the text's length. */
export function findAny(text: Text, from: i32, properties: i32): i32 {
  let at = from;
  while (at < text.length && !has(text.pointAt(at), properties)) at += widthOf(text.pointAt(at));
  return at;
}

export function isBlank(text: Text): bool {
  for (let i = 0; i < text.length; i++) if (!has(text[i], WHITE_SPACE)) return false;
  return true;
}

export function isSpaceOrControl(unit: i32): bool {
  return unit <= 0x20 || (unit >= 0x7f && has(unit, WHITE_SPACE | CONTROL));
}

export function isDigit(unit: i32): bool {
  return u32(unit - 0x30) < 10;
}

export function isCapital(unit: i32): bool {
  return u32(unit - 0x41) < 26;
}

export function isSmall(unit: i32): bool {
  return u32(unit - 0x61) < 26;
}

export function isAsciiLetter(unit: i32): bool {
  return isSmall(unit | 0x20);
}

/** As `\w` in a regular expression. */
export function isWordUnit(unit: i32): bool {
  return isAsciiLetter(unit) || isDigit(unit) || unit === 0x5f;
}
