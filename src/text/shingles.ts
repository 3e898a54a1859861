import { HASH_SEED, hashStep, scramble } from "../base/hash.ts";
import { classAt, DIGIT, MARK, UNSPACED } from "./characters.ts";

/** A hash of three words in a row, from a hash of each. */
export function shingleOf(first: number, second: number, third: number): number {
  return scramble(hashStep(hashStep(hashStep(HASH_SEED, first), second), third)) | 0;
}

/** A hash of each of the first `limit` words of `texts` that hold no digit. It makes no strings. */
export function hashWords(texts: Iterable<string>, limit: number): Uint32Array {
  const words = new Uint32Array(limit);
  let count = 0;
  for (const text of texts) {
    for (let at = 0; at < text.length; ) {
      let kind = classAt(text, at);
      if (kind < UNSPACED) {
        at++;
        continue;
      }
      let word = HASH_SEED;
      let hasDigit = false;
      const standsAlone = kind === UNSPACED;
      do {
        hasDigit ||= kind === DIGIT;
        // This bit is all that tells ASCII capitals from small letters.
        word = hashStep(word, text.charCodeAt(at++) | 0x20);
        kind = classAt(text, at);
      } while (kind >= MARK && !standsAlone);
      if (!hasDigit) words[count++] = scramble(word);
      if (count === limit) return words;
    }
  }
  return words.slice(0, count);
}

/** A hash of the run of three words that each word ends. */
export function shinglesOf(words: Uint32Array): Uint32Array {
  const shingles = new Uint32Array(words.length);
  for (let i = 0; i < words.length; i++)
    shingles[i] = shingleOf(i > 1 ? words[i - 2] : 0, i > 0 ? words[i - 1] : 0, words[i]);
  return shingles;
}
