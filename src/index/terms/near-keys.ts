import { fillRow, firstRows } from "../../base/edit-distance.ts";
import type { SortedTableCursor } from "../table/reader.ts";

/** Stepping over this many keys costs about as much as one seek. */
const STEPS_BEFORE_SEEK = 6;
/** No word has it, and it sorts after all that one may have. */
const OTHER_LETTER = "\uffff";

/**
 * Calls `visit` on each key that starts with `prefix` and is within `maxEdits` of `typed`. The sorted keys are walked as
 * a trie: neighbours share the rows of the edit table, and from a start that is too far it skips to the next that is not.
 */
export function forEachNearKey(
  keys: SortedTableCursor,
  typed: string,
  maxEdits: number,
  range: { from: string; prefix: string },
  visit: () => void,
): void {
  const rows = firstRows(typed);
  const letters = [...new Set(typed.split(""))].sort();
  let filledFor = "";

  /** The least start after `key`'s that is near enough, as in Lucene's fuzzy query. The rows must be filled to `depth`. */
  const nextStart = (key: string, depth: number): string | undefined => {
    for (let at = depth; at >= 0; at--) {
      filledFor = key.slice(0, at);
      const isNear = (letter: string): boolean => fillRow(rows, at, typed, filledFor + letter) <= maxEdits;
      // While an edit is left, any letter may follow. After the last, only one of the typed word's.
      if (at < depth && key[at] < OTHER_LETTER && isNear(OTHER_LETTER))
        return filledFor + String.fromCharCode(key.charCodeAt(at) + 1);
      const letter = letters.find((one) => one > key[at] && isNear(one));
      if (letter !== undefined) return filledFor + letter;
    }
    return undefined;
  };

  for (let more = keys.seek(range.from); more && keys.key.startsWith(range.prefix); ) {
    const { key } = keys;
    let depth = 0;
    while (depth < filledFor.length && key[depth] === filledFor[depth]) depth++;
    while (depth < key.length && fillRow(rows, depth, typed, key) <= maxEdits) depth++;
    filledFor = key.slice(0, depth);
    if (depth === key.length && rows[depth][typed.length] <= maxEdits) visit();
    more = depth === key.length ? keys.next() : skipTo(keys, nextStart(key, depth));
  }
}

function skipTo(keys: SortedTableCursor, start: string | undefined): boolean {
  if (start === undefined) return false;
  for (let step = 0; step < STEPS_BEFORE_SEEK; step++) {
    if (!keys.next()) return false;
    if (keys.key >= start) return true;
  }
  return keys.seek(start);
}
