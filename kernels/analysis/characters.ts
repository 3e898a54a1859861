// The tokeniser's class of each character. src/analysis/characters.ts has the rules, and is asked once for each.
import { MARK, SEPARATOR } from "../../src/analysis/character-classes";
import { Text } from "../base/text";

declare function lookUpClass(point: i32): i32;

const CLASSES = memory.data(0x110000);

export function classOf(point: i32): i32 {
  if (load<u8>(point, CLASSES) === 0) store<u8>(point, lookUpClass(point), CLASSES);
  return load<u8>(point, CLASSES);
}

/** The class of the character that starts at `index`. The second half of a surrogate pair counts as a mark. */
export function classAt(text: Text, index: i32): i32 {
  if (u32(index) >= u32(text.length)) return SEPARATOR;
  const unit = text[index];
  if ((unit & 0xf800) !== 0xd800) return classOf(unit);
  return unit >= 0xdc00 ? MARK : classOf(text.pointAt(index));
}
