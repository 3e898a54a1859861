import { MAX_TOKEN_LENGTH } from "../../src/analysis/token-kinds";
import { DEFINITION_LABEL, ID_LABEL, LEAD_LABEL, NAME_HASHES, NAME_LABEL } from "../../src/index/outline-format";
import { isOneOf, LOW_LINE } from "../base/ascii";
import { HASH_SEED, hashStep, scramble } from "../base/hash";
import { EMPTY, Text } from "../base/text";
import { isCapital, isSmall, isWordUnit } from "../base/unicode";

/** As `nameHashOf` in src/index/outline.ts, of the name of several parts that a label is about. Without one it is 0. */
export function nameHashIn(label: Text, kind: i32): i32 {
  const name = nameIn(label, kind);
  if (!hasParts(name)) return 0;
  let hash = HASH_SEED;
  for (let i = 0; i < min(name.length, MAX_TOKEN_LENGTH); i++)
    hash = hashStep(hash, isCapital(name[i]) ? name[i] | 0x20 : name[i]);
  return 1 + (scramble(hash) % NAME_HASHES);
}

/** The name ends an id, starts a definition, and is all of a title or a heading. */
function nameIn(label: Text, kind: i32): Text {
  if (kind === NAME_LABEL) return EMPTY;
  if (kind === ID_LABEL) {
    let start = label.length;
    while (isWordUnit(label.at(start - 1))) start--;
    return label.slice(start, label.length);
  }
  let end = 0;
  while (isWordUnit(label.at(end))) end++;
  const isTerm = kind === DEFINITION_LABEL || kind === LEAD_LABEL;
  return end === label.length || (isTerm && !isOneOf(label[end], ".:-")) ? label.slice(0, end) : EMPTY;
}

/** As `max_size`, `maxSize` and `HTTPServer` have. */
function hasParts(name: Text): bool {
  for (let i = 0; i < name.length; i++) {
    if (name[i] === LOW_LINE || (isSmall(name[i]) && isCapital(name.at(i + 1)))) return true;
    if (isCapital(name[i]) && isCapital(name.at(i + 1)) && isSmall(name.at(i + 2)) && isSmall(name.at(i + 3)))
      return true;
  }
  return false;
}
