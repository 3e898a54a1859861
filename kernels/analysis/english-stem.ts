// The English (Porter2) stemmer of Snowball 2. Indexes hold its stems, so no rule may change.
import { isOneOf } from "../base/ascii";
import { Text } from "../base/text";

const A = 0x61;
const I = 0x69;
const Y = 0x79;
/** Stands for a `y` that is a consonant, at the start of a word or after a vowel. */
const CONSONANT_Y = 0x59;
/** A bit for each of a, e, i, o, u and y, by its place in the alphabet. */
const VOWELS = 0x1104111;

// These are pairs of a text and what replaces it. No text comes after one that it ends with.
// biome-ignore format: pairs
const EXCEPTIONS: StaticArray<string> = [
  "skis", "ski",  "skies", "sky",  "dying", "die",  "lying", "lie",  "tying", "tie",  "idly", "idl",
  "gently", "gentl",  "ugly", "ugli",  "early", "earli",  "only", "onli",  "singly", "singl",  "sky", "sky",
  "news", "news",  "howe", "howe",  "atlas", "atlas",  "cosmos", "cosmos",  "bias", "bias",  "andes", "andes",
];
// biome-ignore format: pairs
const STEP_2: StaticArray<string> = [
  "ational", "ate",  "tional", "tion",  "enci", "ence",  "anci", "ance",  "abli", "able",  "entli", "ent",
  "izer", "ize",  "ization", "ize",  "ation", "ate",  "ator", "ate",  "alism", "al",  "aliti", "al",  "alli", "al",
  "fulness", "ful",  "ousli", "ous",  "ousness", "ous",  "iveness", "ive",  "iviti", "ive",  "biliti", "ble",
  "bli", "ble",  "fulli", "ful",  "lessli", "less",  "ogi", "og",  "li", "",
];
// biome-ignore format: pairs
const STEP_3: StaticArray<string> = [
  "ational", "ate",  "tional", "tion",  "alize", "al",  "icate", "ic",  "iciti", "ic",  "ical", "ic",  "ful", "",
  "ness", "",  "ative", "",
];

// biome-ignore format: a list
const STEP_4: StaticArray<string> = [
  "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ism", "ate", "iti", "ous", "ive",
  "ize", "ion",
];
const PARTICIPLES: StaticArray<string> = ["eedly", "eed", "edly", "ed", "ingly", "ing"];
// biome-ignore format: a list
const NO_PARTICIPLES: StaticArray<string> = [
  "inning", "outing", "canning", "herring", "earring", "proceed", "exceed", "succeed",
];
/** R1 starts after these. */
const PREFIXES: StaticArray<string> = ["gener", "commun", "arsen"];

/** The stem of a word in lower case that has no apostrophe. */
export function englishStem(word: Text): Text {
  if (word.length < 3) return word;
  for (let i = 0; i < EXCEPTIONS.length; i += 2) if (word.is(EXCEPTIONS[i])) return Text.of(EXCEPTIONS[i + 1]);
  return new Stemmer(word.copy()).run();
}

@unmanaged
class Stemmer {
  /** Where the regions R1 and R2 start. Most suffixes go only if they lie in one. */
  private r1: i32 = 0;
  private r2: i32 = 0;

  /** The word is changed in place, and never grows past its first length. */
  constructor(private readonly word: Text) {}

  run(): Text {
    const word = this.word;
    for (let i = 0; i < word.length; i++)
      if (word[i] === Y && (i === 0 || this.isVowel(i - 1))) this.set(i, CONSONANT_Y);
    this.markRegions();
    this.removePlural();
    if (!this.isAmong(NO_PARTICIPLES)) {
      this.removeParticiple();
      const last = word.length - 1;
      if (last > 1 && (word[last] === Y || word[last] === CONSONANT_Y) && !this.isVowel(last - 1)) this.set(last, I);
      this.replaceSuffix(STEP_2);
      this.replaceSuffix(STEP_3);
      this.removeSuffix();
      this.removeLastLetter();
    }
    for (let i = 0; i < word.length; i++) if (word[i] === CONSONANT_Y) this.set(i, Y);
    return word;
  }

  private markRegions(): void {
    this.r1 = this.regionAfter(0);
    for (let i = 0; i < PREFIXES.length; i++) if (this.word.hasAt(0, PREFIXES[i])) this.r1 = PREFIXES[i].length;
    this.r2 = this.regionAfter(this.r1);
  }

  /** It starts after the first consonant that follows a vowel. */
  private regionAfter(start: i32): i32 {
    let at = this.firstVowel(start);
    while (this.isVowel(at)) at++;
    return min(at + 1, this.word.length);
  }

  /** Step 1a. */
  private removePlural(): void {
    const length = this.word.length;
    if (this.endsWith("sses")) this.replace(2, "");
    else if (this.endsWith("ies") || this.endsWith("ied")) this.replace(length > 4 ? 2 : 1, "");
    else if (this.endsWith("s") && !isOneOf(this.word[length - 2], "us") && this.firstVowel(0) < length - 2)
      this.replace(1, "");
  }

  /** Step 1b. */
  private removeParticiple(): void {
    const found = this.findSuffix(PARTICIPLES, 1);
    if (found < 0) return;
    const word = this.word;
    const size = PARTICIPLES[found].length;
    const end = word.length - size;
    if (word.hasAt(end, "eed")) {
      if (end >= this.r1) this.replace(size, "ee");
    } else if (this.firstVowel(0) < end) {
      this.replace(size, "");
      if (this.endsWith("at") || this.endsWith("bl") || this.endsWith("iz")) this.replace(0, "e");
      else if (word[end - 1] === word.at(end - 2) && isOneOf(word[end - 1], "bdfgmnprt")) this.replace(1, "");
      else if (end <= this.r1 && this.isShortSyllableBefore(end)) this.replace(0, "e");
    }
  }

  /** Steps 2 and 3. */
  private replaceSuffix(pairs: StaticArray<string>): void {
    const found = this.findSuffix(pairs, 2);
    if (found < 0) return;
    const start = this.word.length - pairs[found].length;
    const suffix = Text.of(pairs[found]);
    const before = this.word.at(start - 1);
    const region = suffix.is("ative") ? this.r2 : this.r1;
    if (start < region) return;
    if ((suffix.is("ogi") && !isOneOf(before, "l")) || (suffix.is("li") && !isOneOf(before, "cdeghkmnrt"))) return;
    this.replace(suffix.length, pairs[found + 1]);
  }

  /** Step 4. */
  private removeSuffix(): void {
    const found = this.findSuffix(STEP_4, 1);
    if (found < 0) return;
    const start = this.word.length - STEP_4[found].length;
    if (start >= this.r2 && (!this.endsWith("ion") || isOneOf(this.word[start - 1], "st")))
      this.replace(STEP_4[found].length, "");
  }

  /** Step 5. */
  private removeLastLetter(): void {
    const last = this.word.length - 1;
    const isSilent = this.endsWith("e") && (last >= this.r2 || (last >= this.r1 && !this.isShortSyllableBefore(last)));
    if (isSilent || (this.endsWith("ll") && last >= this.r2)) this.replace(1, "");
  }

  private isShortSyllableBefore(end: i32): bool {
    if (!this.isVowel(end - 2) || this.isVowel(end - 1)) return false;
    return end === 2 || !(this.isVowel(end - 3) || isOneOf(this.word[end - 1], "wxY"));
  }

  /** The index of the first that the word ends with, of every `stride`th text. Otherwise -1. */
  private findSuffix(texts: StaticArray<string>, stride: i32): i32 {
    const last = this.word[this.word.length - 1];
    for (let i = 0; i < texts.length; i += stride)
      if (texts[i].charCodeAt(texts[i].length - 1) === last && this.endsWith(texts[i])) return i;
    return -1;
  }

  private isAmong(texts: StaticArray<string>): bool {
    for (let i = 0; i < texts.length; i++) if (this.word.is(texts[i])) return true;
    return false;
  }

  private endsWith(suffix: string): bool {
    return suffix.length <= this.word.length && this.word.hasAt(this.word.length - suffix.length, suffix);
  }

  /** Its index, or the word's length. */
  private firstVowel(from: i32): i32 {
    let at = from;
    while (at < this.word.length && !this.isVowel(at)) at++;
    return at;
  }

  /** False outside the word. */
  private isVowel(index: i32): bool {
    const place = u32(this.word.at(index) - A);
    return place < 26 && ((VOWELS >> place) & 1) !== 0;
  }

  private set(index: i32, unit: i32): void {
    store<u16>(this.word.start + 2 * index, unit);
  }

  /** Replaces the last `count` units. */
  private replace(count: i32, ending: string): void {
    const start = this.word.length - count;
    for (let i = 0; i < ending.length; i++) this.set(start + i, ending.charCodeAt(i));
    this.word.end = this.word.start + 2 * (start + ending.length);
  }
}
