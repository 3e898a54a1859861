import { HASH_SEED, hashStep, scramble } from "../base/hash.ts";
import { classAt, DIGIT, MARK, UNSPACED } from "./characters.ts";

/** Hears the hash of each word, and of the run of three words that it ends. */
export type ShingleSink = (word: number, shingle: number) => void;

/** Hashes the words of `texts`, making no strings. With `skipNumbers`, words that hold a digit are passed over. */
export function hashWords(texts: Iterable<string>, skipNumbers: boolean, sink: ShingleSink): void {
  let previous = 0;
  let beforePrevious = 0;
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
      if (hasDigit && skipNumbers) continue;
      sink(scramble(word), scramble(hashStep(hashStep(hashStep(HASH_SEED, beforePrevious), previous), word)));
      beforePrevious = previous;
      previous = word;
    }
  }
}
