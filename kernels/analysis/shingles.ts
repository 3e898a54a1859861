import { DIGIT, MARK, UNSPACED } from "../../src/analysis/character-classes";
import { HASH_SEED, hashStep, scramble } from "../base/hash";
import { List } from "../base/list";
import { Text } from "../base/text";
import { isAsciiLetter } from "../base/unicode";
import { classAt } from "./characters";

/** A hash of three words in a row, from a hash of each. */
export function shingleOf(first: u32, second: u32, third: u32): u32 {
  return scramble(hashStep(hashStep(hashStep(HASH_SEED, first), second), third));
}

/** Adds a hash of each word of `text` that contains no digit, until there are `limit`. */
export function hashWords(text: Text, hashes: List<u32>, limit: i32): void {
  for (let at = 0; at < text.length && hashes.length < limit; ) {
    // The class of the word's first character, or `DIGIT` once it contains one.
    let word = classAt(text, at);
    if (word < UNSPACED) {
      at++;
      continue;
    }
    // This bit is all that tells ASCII capitals from small letters.
    let hash = hashStep(HASH_SEED, text[at++] | 0x20);
    for (; word !== UNSPACED && at < text.length; hash = hashStep(hash, text[at++] | 0x20)) {
      if (isAsciiLetter(text[at])) continue;
      const kind = classAt(text, at);
      if (kind < MARK) break;
      if (kind === DIGIT) word = DIGIT;
    }
    if (word !== DIGIT) hashes.push(scramble(hash));
  }
}

/** For each word, the hash of the three-word shingle that ends with it. */
export function shinglesOf(words: List<u32>): List<u32> {
  const shingles = new List<u32>(words.length);
  for (let i = 0; i < words.length; i++)
    shingles.push(shingleOf(i > 1 ? words[i - 2] : 0, i > 0 ? words[i - 1] : 0, words[i]));
  return shingles;
}
