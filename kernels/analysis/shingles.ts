import { DIGIT, MARK, UNSPACED } from "../../src/analysis/character-classes";
import { HASH_SEED, hashStep, maskOf, mix, scramble } from "../base/hash";
import { List } from "../base/list";
import { Text } from "../base/text";
import { classAt } from "./characters";

/** A hash of three words in a row, from a hash of each. */
export function shingleOf(first: u32, second: u32, third: u32): u32 {
  return scramble(hashStep(hashStep(hashStep(HASH_SEED, first), second), third));
}

/** Adds a hash of each word of `text` that contains no digit, until there are `limit`. */
export function hashWords(text: Text, hashes: List<u32>, limit: i32): void {
  for (let at = 0; at < text.length && hashes.length < limit; ) {
    const start = at;
    // The class of the word's first character, or `DIGIT` once it contains one.
    let word = classAt(text, at++);
    if (word < UNSPACED) continue;
    while (word !== UNSPACED) {
      at = endOfAsciiLetters(text, at);
      const kind = classAt(text, at);
      if (kind < MARK) break;
      if (kind === DIGIT) word = DIGIT;
      at++;
    }
    if (word !== DIGIT) hashes.push(hashWithoutCase(text.start + 2 * start, text.start + 2 * at));
  }
}

function endOfAsciiLetters(text: Text, from: i32): i32 {
  for (let at = from; at < text.length; at += 8) {
    const ranks = i16x8.sub(withoutCase(text.start + 2 * at), i16x8.splat(0x61));
    const others = i16x8.bitmask(i16x8.ge_u(ranks, i16x8.splat(26)));
    if (others !== 0) return min(text.length, at + ctz(others));
  }
  return text.length;
}

function hashWithoutCase(start: usize, end: usize): u32 {
  let hash: u64 = 0;
  for (let at = start; at < end; at += 16) {
    const units = v128.and(withoutCase(at), v128.load(maskOf(i32(end - at))));
    hash = mix(mix(hash ^ i64x2.extract_lane(units, 0)) ^ i64x2.extract_lane(units, 1));
  }
  return u32(mix(hash));
}

/** Eight units, with the bit set that is all that tells ASCII capitals from small letters. */
function withoutCase(address: usize): v128 {
  return v128.or(v128.load(address), i16x8.splat(0x20));
}

/** For each word, the hash of the three-word shingle that ends with it. */
export function shinglesOf(words: List<u32>): List<u32> {
  const shingles = new List<u32>(words.length);
  for (let i = 0; i < words.length; i++)
    shingles.push(shingleOf(i > 1 ? words[i - 2] : 0, i > 0 ? words[i - 1] : 0, words[i]));
  return shingles;
}
