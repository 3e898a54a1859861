import { fillRow, firstRows } from "../../base/edit-distance.ts";
import type { SortedTableCursor } from "../table/reader.ts";

/** Stepping over this many keys costs about as much as one seek. */
const STEPS_BEFORE_SEEK = 6;

/**
 * Calls `visit` on each key that starts with `prefix` and is within `maxEdits` of `typed`. The sorted keys are walked as
 * a trie: neighbours share the rows of the edit table, and a start that is already too far is skipped with all below it.
 */
export function forEachNearKey(
  keys: SortedTableCursor,
  typed: string,
  maxEdits: number,
  range: { from: string; prefix: string },
  visit: () => void,
): void {
  const rows = firstRows(typed);
  let filledFor = "";
  for (let more = keys.seek(range.from); more && keys.key.startsWith(range.prefix); ) {
    const { key } = keys;
    let depth = 0;
    while (depth < filledFor.length && key[depth] === filledFor[depth]) depth++;
    while (depth < key.length && fillRow(rows, depth, typed, key) <= maxEdits) depth++;
    filledFor = key.slice(0, depth);
    if (depth === key.length && rows[depth][typed.length] <= maxEdits) visit();
    more = depth === key.length ? keys.next() : skipPast(keys, key.slice(0, depth + 1));
  }
}

function skipPast(keys: SortedTableCursor, start: string): boolean {
  for (let step = 0; step < STEPS_BEFORE_SEEK; step++) {
    if (!keys.next()) return false;
    if (!keys.key.startsWith(start)) return true;
  }
  return keys.seek(`${start}\uffff`);
}
