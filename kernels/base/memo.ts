// A site uses the same tags, classes and link texts on all its pages. So the host's rules for them, which are regular
// expressions, run once for each distinct text. The answers outlast the heap.
import { hashBytes, mix } from "./hash";
import { Text } from "./text";

// A slot is a 64-bit hash of a rule and a text, and the answer. A later answer takes the place of an earlier one.
const SLOT_BYTES = 16;
const ANSWER = 8;
const SLOT_COUNT = 1 << 15;
const SLOTS = memory.data(SLOT_BYTES * SLOT_COUNT, 16);

export function memoised(rule: (text: Text) => i32, text: Text): i32 {
  return memoisedBy(hashBytes(text.start, text.end), rule, text);
}

/** `key` stands for the text. */
export function memoisedBy(key: u64, rule: (text: Text) => i32, text: Text): i32 {
  const hash = mix(mix(key) + rule.index) | 1;
  const slot = SLOTS + SLOT_BYTES * (i32(hash >> 32) & (SLOT_COUNT - 1));
  if (load<u64>(slot) !== hash) {
    store<i32>(slot, rule(text), ANSWER);
    store<u64>(slot, hash);
  }
  return load<i32>(slot, ANSWER);
}
