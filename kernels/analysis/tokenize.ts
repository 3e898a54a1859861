// Splits text into tokens. src/analysis/tokenize.ts describes their kinds.
import { DIGIT, LETTER, MARK, PICTURE, SIGNS, UNDERSCORE, UNSPACED, UPPER } from "../../src/analysis/character-classes";
import {
  CHARACTER,
  COMPOUND,
  INFIX,
  MAX_TOKEN_LENGTH,
  NAME,
  OPERATOR,
  PAIR,
  PART,
  SIGNED,
  WORD,
} from "../../src/analysis/token-kinds";
import { APOSTROPHE, COLON, DOT, HYPHEN, isOneOf, PLUS, SHARP, SPACE, ZERO } from "../base/ascii";
import { List } from "../base/list";
import { Text } from "../base/text";
import { isCapital } from "../base/unicode";
import { classAt } from "./characters";

/** Whether the character is an emoji when a variation selector follows it. */
declare function mayBeEmoji(unit: i32): bool;
/** Whether the text starts with the groups of digits that follow a thousands separator. */
declare function startsWithDigitGroups(text: Text): bool;

/** A longer run of signs is a rule or a drawing. */
const MAX_SIGNS = 4;
/** A shorter number with a leading zero is a part of a date, a time or a longer number. */
const MIN_PADDED_LENGTH = 4;
const MAX_DIGIT_GROUPS_LENGTH = 32;
const EMOJI_SELECTOR = 0xfe0f;
const HYPHENS_AND_APOSTROPHES = "\u2010\u2011'\u2019";
const THOUSANDS_SEPARATORS = ",\u00a0\u066c\u2009\u202f";

const IS_SIGN = memory.data(0x80);
for (let i = 0; i < SIGNS.length; i++) store<bool>(IS_SIGN + SIGNS.charCodeAt(i), true);

export function isSign(unit: i32): bool {
  return unit < 0x80 && load<bool>(IS_SIGN + unit);
}

function startsName(kind: i32): bool {
  return kind >= DIGIT || kind === UNDERSCORE;
}

/** A range of the text. Tokens lie side by side in memory, where the host also reads them. */
@unmanaged
export class Token {
  start: i32;
  end: i32;
  position: i32;
  kind: i32;
}

@unmanaged
export class Tokenizer {
  /** After the last word. */
  position: i32 = 0;
  /** A token comes after those that it is made of, except that parts come last. */
  readonly tokens: List<v128> = new List<v128>(512);
  private text: Text = new Text(0, 0);

  @inline tokenAt(index: i32): Token {
    return changetype<Token>(this.tokens.addressOf(index));
  }

  /** Replaces the tokens with those of `text`, whose words are numbered from `firstPosition`. */
  run(text: Text, firstPosition: i32): void {
    this.position = firstPosition;
    this.tokens.length = 0;
    this.addRange(text, 0, text.length);
  }

  /** Adds the tokens of a range that lies between spaces, or the text's ends. No token has a space. */
  addRange(text: Text, from: i32, to: i32): void {
    this.text = text;
    for (let at = from, length = text.length; at < to; ) {
      // Most words are plain letters before a space, and need none of the rules below.
      const end = endOfSmallLetters(text, at + i32(isCapital(text[at])));
      if (end === length || text[end] === SPACE) {
        if (end > at) this.add(at, end, this.position++, WORD);
        at = end + 1;
        continue;
      }
      const kind = classAt(text, at);
      if (startsName(kind)) at = this.compound(at);
      else if (kind === UNSPACED) at = this.unspacedRun(at);
      else if (kind === PICTURE || (text.at(at + 1) === EMOJI_SELECTOR && mayBeEmoji(text[at])))
        at = this.character(at, WORD);
      else at = this.signs(at);
    }
  }

  @inline private add(start: i32, end: i32, position: i32, kind: i32): void {
    this.tokens.push(i32x4(start, end, position, kind));
  }

  // The methods below that return a number return the index at which tokenising goes on.

  /** Takes the run of signs at `start`, if there is one, and a word that it stands before. */
  private signs(start: i32): i32 {
    const text = this.text;
    let end = start;
    while (isSign(text.at(end))) end++;
    if (end === start) return start + 1;
    if (end - start > MAX_SIGNS) return end;
    const followsWord = classAt(text, start - 1) >= UNSPACED || isOneOf(text.at(start - 1), "_)]}");
    if (!startsName(classAt(text, end))) {
      if (!(followsWord && (end - start === 1 || this.isPunctuation(start, end))))
        this.operator(start, end, followsWord || text.at(start - 1) === APOSTROPHE ? INFIX : OPERATOR);
      return end;
    }
    const dashes = this.optionDashes(start, end);
    const isDoubleDash = end - start === 2 && text.hasAt(start, "--");
    if (end - start > 1 && dashes === 0 && !isDoubleDash) this.operator(start, end, INFIX);
    if (followsWord && dashes === 0) return end;
    const first = this.position;
    const wordEnd = this.compound(end);
    if (this.position > first && wordEnd - start <= MAX_TOKEN_LENGTH)
      this.add(dashes > 0 ? end - dashes : start, wordEnd, first, SIGNED);
    return wordEnd;
  }

  private isPunctuation(start: i32, end: i32): bool {
    for (let at = start; at < end; at++) if (!isOneOf(this.text[at], ".!?:")) return false;
    return true;
  }

  /** In `[-h|--help]` the dashes alone belong to the option. This counts them, at the end of a run of signs. */
  private optionDashes(start: i32, end: i32): i32 {
    let dashes = 0;
    while (dashes < 2 && end - dashes > start && this.text[end - dashes - 1] === HYPHEN) dashes++;
    return end - dashes > start && isOneOf(this.text[end - dashes - 1], "[{|/") ? dashes : 0;
  }

  private operator(start: i32, end: i32, kind: i32): void {
    const last = this.text[end - 1];
    if (end - start > 1 || !isOneOf(last, "-.:[{")) this.add(start, end, this.position, kind);
    // Its last sign may only end the sentence.
    if (end - start > 2 && isOneOf(last, ".:?") && last !== this.text[end - 2])
      this.add(start, end - 1, this.position, kind);
  }

  private compound(start: i32): i32 {
    const first = this.position;
    const firstEnd = this.name(start);
    let end = firstEnd;
    for (let next = this.afterJoiner(end); next > 0; next = this.afterJoiner(end)) {
      if (next > end + 1) this.operator(end, next, INFIX);
      end = this.name(next);
    }
    if (end > firstEnd && this.position > first + 1 && end - start <= MAX_TOKEN_LENGTH)
      this.add(start, end, first, COMPOUND);
    return end;
  }

  /** If a dot, a hyphen, an apostrophe, `::` or a number's comma at `at` joins on another name, its start. Otherwise 0. */
  private afterJoiner(at: i32): i32 {
    const text = this.text;
    if (at + 1 >= text.length || text[at] === SPACE) return 0;
    const unit = text[at];
    let next = at + 1;
    if (unit === COLON && text[next] === COLON) next++;
    else if (unit !== DOT && unit !== HYPHEN && !isOneOf(unit, HYPHENS_AND_APOSTROPHES)) {
      if (classAt(text, at - 1) !== DIGIT || classAt(text, next) !== DIGIT) return 0;
      const rest = text.slice(next, min(text.length, next + MAX_DIGIT_GROUPS_LENGTH));
      return isOneOf(unit, THOUSANDS_SEPARATORS) && startsWithDigitGroups(rest) ? next : 0;
    }
    return startsName(classAt(text, next)) ? next : 0;
  }

  private name(start: i32): i32 {
    const first = this.position;
    let hasUnderscore = false;
    let end = start;
    for (let kind = classAt(this.text, end); startsName(kind); kind = classAt(this.text, end)) {
      if (kind === UNDERSCORE) hasUnderscore = true;
      end = kind === UNDERSCORE ? end + 1 : this.word(end);
    }
    if (hasUnderscore && this.position > first && end - start <= MAX_TOKEN_LENGTH) this.add(start, end, first, NAME);
    return end;
  }

  private word(start: i32): i32 {
    const text = this.text;
    let hasInnerCapital = false;
    let isInDigits = classAt(text, start) === DIGIT;
    // Where digits meet letters, or -1 if they do so twice, as in a hash.
    let seam = 0;
    let end = isInDigits ? start + 1 : endOfSmallLetters(text, start + 1);
    for (let kind = classAt(text, end); kind >= MARK; kind = classAt(text, end)) {
      if (kind === UPPER) hasInnerCapital = true;
      if (kind !== MARK && (kind === DIGIT) !== isInDigits) {
        isInDigits = !isInDigits;
        seam = seam === 0 ? end : -1;
      }
      end = isInDigits ? end + 1 : endOfSmallLetters(text, end + 1);
    }
    const suffix = this.suffixLength(start, end);
    this.add(start, end + suffix, this.position, WORD);
    if (suffix > 0 && end - start > 1) this.add(start, end, this.position, PART);
    else if ((hasInnerCapital || seam > 0) && end - start <= MAX_TOKEN_LENGTH) this.parts(start, end, seam);
    else if (isInDigits && seam === 0 && text[start] === ZERO && end - start >= MIN_PADDED_LENGTH)
      this.unpadded(start, end);
    this.position++;
    return end + suffix;
  }

  /** The symbols that are part of the word in `C++`, `Notepad++` and `C#`. */
  private suffixLength(start: i32, end: i32): i32 {
    const text = this.text;
    const unit = text.at(end);
    if (unit === PLUS) return text.at(end + 1) === PLUS && classAt(text, end - 1) !== DIGIT ? 2 : 0;
    return i32(unit === SHARP && end - start === 1 && classAt(text, start) !== DIGIT && classAt(text, end + 1) < DIGIT);
  }

  /** `01742` is also 1742. */
  private unpadded(start: i32, end: i32): void {
    let first = start;
    while (first < end && this.text[first] === ZERO) first++;
    if (first < end) this.add(first, end, this.position, PART);
  }

  /** Splits `addFruit` by its capitals, and `32GB` at `seam`. */
  private parts(start: i32, end: i32, seam: i32): void {
    const text = this.text;
    let partStart = start;
    // A seam may lie before a small letter, which is otherwise never the start of a part.
    for (let at = start + 1; at < end; at = at < seam ? at + 1 : endOfSmallLetters(text, at + 1)) {
      if (at !== seam && classAt(text, at) !== UPPER) continue;
      // `HTTPServer` splits before `S`. One lower-case letter after capitals, as in `URLs` or `IPv6`, does not split.
      const startsWord = at + 2 < end && classAt(text, at + 1) === LETTER && classAt(text, at + 2) === LETTER;
      if (at !== seam && classAt(text, at - 1) !== LETTER && !startsWord) continue;
      this.add(partStart, at, this.position, PART);
      partStart = at;
    }
    if (partStart > start) this.add(partStart, end, this.position, PART);
  }

  private character(start: i32, kind: i32): i32 {
    let end = start + 1;
    while (classAt(this.text, end) === MARK) end++;
    this.add(start, end, this.position++, kind);
    return end;
  }

  private unspacedRun(start: i32): i32 {
    let previous = start;
    let at = this.character(start, CHARACTER);
    while (classAt(this.text, at) === UNSPACED) {
      const end = this.character(at, CHARACTER);
      this.add(previous, end, this.position - 2, PAIR);
      previous = at;
      at = end;
    }
    return at;
  }
}

/** Where the run of `a` to `z` that starts at `from` ends. */
function endOfSmallLetters(text: Text, from: i32): i32 {
  for (let at = from; at < text.length; at += 8) {
    const ranks = i16x8.sub(v128.load(text.start + 2 * at), i16x8.splat(0x61));
    const others = i16x8.bitmask(i16x8.ge_u(ranks, i16x8.splat(26)));
    if (others !== 0) return min(text.length, at + ctz(others));
  }
  return text.length;
}
