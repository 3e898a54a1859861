import { AMPERSAND, SEMICOLON, SHARP } from "../base/ascii";
import { memoised } from "../base/memo";
import { Text, TextWriter } from "../base/text";
import { isAsciiLetter, isDigit } from "../base/unicode";
import { decodeAttribute, decodeText, referencedPoint } from "./rules";

/** Decodes character references. Text with one that lacks its semicolon, or is unknown, is left to the host. */
export function decodeReferences(text: Text, isAttribute: bool): Text {
  const out = new TextWriter(text.length);
  let copied = 0;
  for (let at = text.find(AMPERSAND); at < text.length; at = text.find(AMPERSAND, at + 1)) {
    let end = at + 1 + i32(text.at(at + 1) === SHARP);
    while (isAsciiLetter(text.at(end)) || isDigit(text.at(end))) end++;
    if (end === at + 1) continue;
    const point = text.at(end) === SEMICOLON ? memoised(referencedPoint, text.slice(at, end + 1)) : 0;
    if (point === 0) return isAttribute ? decodeAttribute(text) : decodeText(text);
    out.write(text.slice(copied, at));
    out.writePoint(point);
    copied = end + 1;
  }
  out.write(text.slice(copied, text.length));
  return out.view();
}
