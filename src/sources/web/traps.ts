import { GenerationalCache } from "../../base/generational-cache.ts";
import { hashText } from "../../base/hash.ts";
import type { ParsedResponse } from "../../formats/parse-response.ts";
import type { Cause, CrawlEntry, DiscoveredUrl, UrlRecord } from "../../storage/visits.ts";
import { lastSegmentOf } from "../../url/parts.ts";
import { namesDate, patternOf } from "../../url/shape.ts";

const FILTER_BITS = 2 ** 25;
/** Past this fill the filter forgets everything, which errs towards following links. */
const MAX_FILL = 0.2;
const NEW_SHINGLES = 10;
const STRAY_WORDS = 2;
const REPETITION = { doubting: 60, most: 70 };
/**
 * How many redundant pages of one URL pattern in a row it takes to cut a link from one such page, or from a chain of
 * them.
 */
const STREAK = { afterOne: 300, afterChain: 30 };
/** A manual may be there in so many versions and languages that all read the same. A calendar repeats every year. */
const MAX_COPIES = { usual: 50, dated: 6 };

/** A Bloom filter, with one hash, of all the words and three-word runs that a crawl has read. */
export class ShingleBloomFilter {
  readonly #bits = new Uint8Array(FILTER_BITS / 8);
  #filled = 0;

  /** How many of `hashes` are new under `salt`. They are not from now on. */
  add(hashes: Uint32Array, salt: number): number {
    if (this.#filled > MAX_FILL * FILTER_BITS) {
      this.#bits.fill(0);
      this.#filled = 0;
    }
    const bits = this.#bits;
    let added = 0;
    // With no branch on what is read, the processor waits for many cache misses at once.
    for (let i = 0; i < hashes.length; i++) {
      const bit = (hashes[i] ^ salt) & (FILTER_BITS - 1);
      const byte = bits[bit >> 3];
      added += (~byte >> (bit & 7)) & 1;
      bits[bit >> 3] = byte | (1 << (bit & 7));
    }
    this.#filled += added;
    return added;
  }
}

/**
 * Cuts one source's crawler traps by their yield. A page is redundant if it says nothing new, numbers aside. A URL is
 * cut when it was found only through redundant pages, and its pattern has lately given nothing else. So a link from a
 * page with something to say, or from a sitemap, is always followed.
 */
export class TrapDetector {
  readonly #seen: ShingleBloomFilter;
  readonly #salt: number;
  readonly #streaks = new GenerationalCache<string, number>(50_000);
  /** By pattern, how many more of its latest pages had no new word than had a stray one. */
  readonly #repetition = new GenerationalCache<string, number>(50_000);
  /** By URL, the pattern of the redundant page that it was found on. */
  readonly #redundantFinders = new GenerationalCache<string, string>(50_000);
  /** By the file name of a page that had something to say, how many copies of it may still be excused. */
  readonly #copiesLeft = new GenerationalCache<string, number>(100_000);

  constructor(seen: ShingleBloomFilter, seed: string) {
    this.#seen = seen;
    this.#salt = hashText(seed);
  }

  isRedundant(url: string, { words, shingles, document }: ParsedResponse, known: UrlRecord | null): boolean {
    // Its text is in its members.
    if (document?.isContainer) return false;
    const [newWords, newShingles] = [this.#seen.add(words, this.#salt), this.#seen.add(shingles, this.#salt)];
    const isDated = namesDate(url);
    // On a dated page, a stray word is most likely the name of a day or a month.
    const seemsNovel = this.#isNovel(patternOf(url), isDated && newWords <= STRAY_WORDS ? 0 : newWords, newShingles);
    // A refresh may read a copy before its original, or never read an original that is unchanged.
    const isNovel = seemsNovel && !(known?.redundant && known.version?.textHash === document?.textHash);
    const name = lastSegmentOf(url);
    if (url.includes("?") || !/[a-z]/i.test(name)) return !isNovel;
    const copiesLeft = this.#copiesLeft.get(name);
    if (isNovel) this.#copiesLeft.set(name, copiesLeft ?? (isDated ? MAX_COPIES.dated : MAX_COPIES.usual));
    else if (copiesLeft) this.#copiesLeft.set(name, copiesLeft - 1);
    return !isNovel && !copiesLeft;
  }

  /** A page with something to say also vouches for the pattern of the list that led to it, however bare that list is. */
  record({ url }: CrawlEntry, redundant: boolean, discovered: readonly DiscoveredUrl[]): void {
    const pattern = patternOf(url);
    this.#streaks.set(pattern, redundant ? (this.#streaks.get(pattern) ?? 0) + 1 : 0);
    if (redundant) for (const link of discovered) this.#redundantFinders.set(link.url, pattern);
    const finder = redundant ? undefined : this.#redundantFinders.get(url);
    if (finder !== undefined) this.#streaks.set(finder, 0);
  }

  refusalOf({ url, redundantRun }: CrawlEntry): Cause | null {
    if (redundantRun === 0) return null;
    const streak = this.#streaks.get(patternOf(url)) ?? 0;
    if (streak < (redundantRun === 1 ? STREAK.afterOne : STREAK.afterChain)) return null;
    return {
      reason: "trap",
      detail: "only pages with no new text lead to it; list it in a sitemap, or give it as a source",
    };
  }

  /** A new word or two make a page, unless most on its pattern have none. Then they are bits of a random token. */
  #isNovel(pattern: string, newWords: number, newShingles: number): boolean {
    const repetition = this.#repetition.get(pattern) ?? 0;
    if (newWords > STRAY_WORDS || newShingles >= NEW_SHINGLES) {
      this.#repetition.set(pattern, 0);
      return true;
    }
    const next = repetition + (newWords > 0 ? -1 : 1);
    this.#repetition.set(pattern, Math.max(0, Math.min(next, REPETITION.most)));
    return newWords > 0 && repetition < REPETITION.doubting;
  }
}
