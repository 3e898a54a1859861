// The tokeniser's class of each character. src/analysis/characters.ts has the rules, and is asked once for each.
import { MARK, SEPARATOR } from "../../src/analysis/character-classes";
import { Text } from "../base/text";

declare function lookUpClass(point: i32): i32;

const CLASSES = memory.data(0x110000);

/** The class of the character that starts at `index`. The second half of a surrogate pair counts as a mark. */
export function classAt(text: Text, index: i32): i32 {
  if (u32(index) >= u32(text.length)) return SEPARATOR;
  const known = load<u8>(text[index], CLASSES);
  return known !== 0 ? known : rareClassAt(text, index);
}

/** A surrogate's class depends on its other half, so it is never in the table. */
function rareClassAt(text: Text, index: i32): i32 {
  if ((text[index] & 0xfc00) === 0xdc00) return MARK;
  const point = text.pointAt(index);
  if ((point & ~0x7ff) === 0xd800) return SEPARATOR;
  if (load<u8>(point, CLASSES) === 0) store<u8>(point, lookUpClass(point), CLASSES);
  return load<u8>(point, CLASSES);
}
