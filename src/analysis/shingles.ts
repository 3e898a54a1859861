import { HASH_SEED, hashStep, scramble } from "../base/hash.ts";
import { classAt, classOfAscii, DIGIT, MARK, SEPARATOR, UNSPACED } from "./characters.ts";

/** A hash of three words in a row, from a hash of each. */
export function shingleOf(first: number, second: number, third: number): number {
  return scramble(hashStep(hashStep(hashStep(HASH_SEED, first), second), third)) | 0;
}

let words = new Uint32Array();

/** Hashes the first `limit` words of `texts` that contain no digit, without allocating strings. */
export function hashWords(texts: readonly string[], limit: number): Uint32Array {
  if (words.length < limit) words = new Uint32Array(limit);
  let count = 0;
  for (let i = 0; i < texts.length && count < limit; i++) count = addWords(texts[i], words, count, limit);
  return words.slice(0, count);
}

/** Writes word hashes into `hashes` from index `first` on. Returns the new count. */
function addWords(text: string, hashes: Uint32Array, first: number, limit: number): number {
  let count = first;
  let hash = HASH_SEED;
  // The class of the current word's first character, or `DIGIT` once the word contains one.
  let word = SEPARATOR;
  for (let at = 0; at <= text.length && count < limit; at++) {
    const unit = at < text.length ? text.charCodeAt(at) : 0;
    const kind = unit < 0x80 ? classOfAscii(unit) : classAt(text, at);
    if (word >= UNSPACED && (kind < MARK || word === UNSPACED)) {
      if (word !== DIGIT) hashes[count++] = scramble(hash);
      hash = HASH_SEED;
      word = SEPARATOR;
    }
    if (kind < UNSPACED) continue;
    if (word === SEPARATOR || kind === DIGIT) word = kind;
    // This bit is all that tells ASCII capitals from small letters.
    hash = hashStep(hash, unit | 0x20);
  }
  return count;
}

/** For each word, the hash of the three-word shingle that ends with it. */
export function shinglesOf(words: Uint32Array): Uint32Array {
  const shingles = new Uint32Array(words.length);
  for (let i = 0; i < words.length; i++)
    shingles[i] = shingleOf(i > 1 ? words[i - 2] : 0, i > 0 ? words[i - 1] : 0, words[i]);
  return shingles;
}
