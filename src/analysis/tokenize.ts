import { classAt, DIGIT, endOfSigns, LETTER, MARK, PICTURE, UNDERSCORE, UNSPACED, UPPER } from "./characters.ts";

/**
 * Only a `word` or a `character` takes a position. The other kinds lie over them, at the position of their first one:
 *
 *     Basket.addFruit_now   word       Basket (0)  addFruit (1)  now (2)
 *                           part       add (1)  Fruit (1)
 *                           name       addFruit_now (1)
 *                           compound   Basket.addFruit_now (0)
 *     新幹線                 character  新 (0)  幹 (1)  線 (2)
 *                           pair       新幹 (0)  幹線 (1)
 *     ->> --all a:=b        word       all (0)  a (1)  b (2)
 *                           operator   ->> (0)
 *                           signed     --all (0)
 *                           infix      := (2)
 *
 * Positions never depend on letter case, so "postgresql server" finds the phrase "PostgreSQL server".
 */
export type TokenKind = "word" | "part" | "name" | "compound" | "character" | "pair" | SignKind;
type SignKind = "operator" | "infix" | "signed";

/** Receives each token as a UTF-16 range. A token comes after those it is made of, except that parts come last. */
type TokenSink = (start: number, end: number, position: number, kind: TokenKind) => void;

/** Longer words are indexed by their start, and longer names and compounds by their words alone. */
export const MAX_TOKEN_LENGTH = 80;

/** A longer run of signs is a rule or a drawing. */
const MAX_SIGNS = 4;
/** A shorter number with a leading zero is a part of a date, a time or a longer number. */
const MIN_PADDED_LENGTH = 4;

const SPACE = 0x20;
const CAPITAL_A = 0x41;
const CAPITAL_Z = 0x5a;
const SMALL_A = 0x61;
const SMALL_Z = 0x7a;
const HYPHEN = 0x2d;
const DOT = 0x2e;
const COLON = 0x3a;
const PLUS = 0x2b;
const SHARP = 0x23;
const EMOJI_SELECTOR = 0xfe0f;
const HYPHENS_AND_APOSTROPHES = "\u2010\u2011'\u2019";
const THOUSANDS_SEPARATORS = ",\u00a0\u066c\u2009\u202f";
/** What follows such a separator. In India all groups but the last have two digits. */
const DIGIT_GROUPS = /(?:\p{Nd}{2},){0,4}\p{Nd}{3}(?!\p{Nd})/uy;

function startsName(kind: number): boolean {
  return kind >= DIGIT || kind === UNDERSCORE;
}

/** Splits `text`, numbering its words from `firstPosition`. Returns the position after the last. */
export function tokenize(text: string, firstPosition: number, sink: TokenSink): number {
  const tokenizer = new Tokenizer(text, firstPosition, sink);
  tokenizer.run();
  return tokenizer.position;
}

class Tokenizer {
  position: number;
  readonly #text: string;
  readonly #sink: TokenSink;

  constructor(text: string, position: number, sink: TokenSink) {
    this.#text = text;
    this.position = position;
    this.#sink = sink;
  }

  run(): void {
    const text = this.#text;
    for (let at = 0; at < text.length; ) {
      // Most words are plain letters before a space, and need none of the rules below.
      let end = at;
      let unit = text.charCodeAt(end);
      if (unit >= CAPITAL_A && unit <= CAPITAL_Z) unit = SMALL_A;
      while (unit >= SMALL_A && unit <= SMALL_Z) unit = ++end < text.length ? text.charCodeAt(end) : SPACE;
      if (unit === SPACE) {
        if (end > at) this.#sink(at, end, this.position++, "word");
        at = end + 1;
        continue;
      }
      const kind = classAt(text, at);
      if (startsName(kind)) at = this.#compound(at);
      else if (kind === UNSPACED) at = this.#unspacedRun(at);
      else if (kind === PICTURE || this.#isEmojiBySelector(at)) at = this.#character(at, "word");
      else at = this.#signs(at);
    }
  }

  #isEmojiBySelector(at: number): boolean {
    const text = this.#text;
    return text.charCodeAt(at + 1) === EMOJI_SELECTOR && /[^#*\P{Emoji}]/u.test(text[at]);
  }

  /** Takes the run of signs at `start`, if there is one, and a word that it stands before. */
  #signs(start: number): number {
    const text = this.#text;
    const end = endOfSigns(text, start);
    if (end === start) return start + 1;
    if (end - start > MAX_SIGNS) return end;
    const run = text.slice(start, end);
    const followsWord = start > 0 && (classAt(text, start - 1) >= UNSPACED || "_)]}".includes(text[start - 1]));
    const kind = followsWord || text[start - 1] === "'" ? "infix" : "operator";
    if (!startsName(classAt(text, end))) {
      if (!(followsWord && (run.length === 1 || /^[.!?:]+$/.test(run)))) this.#operator(start, end, kind);
      return end;
    }
    // In `[-h|--help]` the dashes alone belong to the option.
    const dashes = run.endsWith("-") ? (/[[{|/](--?)$/.exec(run)?.[1].length ?? 0) : 0;
    if (run.length > 1 && dashes === 0 && run !== "--") this.#operator(start, end, "infix");
    if (followsWord && dashes === 0) return end;
    const first = this.position;
    const wordEnd = this.#compound(end);
    if (this.position > first && wordEnd - start <= MAX_TOKEN_LENGTH)
      this.#sink(dashes > 0 ? end - dashes : start, wordEnd, first, "signed");
    return wordEnd;
  }

  #operator(start: number, end: number, kind: SignKind): void {
    const run = this.#text.slice(start, end);
    if (run.length > 1 || !"-.:[{".includes(run)) this.#sink(start, end, this.position, kind);
    // Its last sign may only end the sentence.
    if (run.length > 2 && ".:?".includes(run[run.length - 1]) && run.at(-1) !== run.at(-2))
      this.#sink(start, end - 1, this.position, kind);
  }

  #compound(start: number): number {
    const first = this.position;
    const firstEnd = this.#name(start);
    let end = firstEnd;
    for (let next = this.#afterJoiner(end); next > 0; next = this.#afterJoiner(end)) {
      if (next > end + 1) this.#operator(end, next, "infix");
      end = this.#name(next);
    }
    if (end > firstEnd && this.position > first + 1 && end - start <= MAX_TOKEN_LENGTH) {
      this.#sink(start, end, first, "compound");
    }
    return end;
  }

  /** If a dot, a hyphen, an apostrophe, `::` or a number's comma at `at` joins on another name, its start. Otherwise 0. */
  #afterJoiner(at: number): number {
    const text = this.#text;
    if (at + 1 >= text.length) return 0;
    const unit = text.charCodeAt(at);
    let next = at + 1;
    if (unit === COLON && text.charCodeAt(next) === COLON) next++;
    else if (unit !== DOT && unit !== HYPHEN && !HYPHENS_AND_APOSTROPHES.includes(text[at])) {
      DIGIT_GROUPS.lastIndex = next;
      const isInNumber = classAt(text, at - 1) === DIGIT && THOUSANDS_SEPARATORS.includes(text[at]);
      return isInNumber && DIGIT_GROUPS.test(text) ? next : 0;
    }
    return startsName(classAt(text, next)) ? next : 0;
  }

  #name(start: number): number {
    const first = this.position;
    let hasUnderscore = false;
    let end = start;
    for (let kind = classAt(this.#text, end); startsName(kind); kind = classAt(this.#text, end)) {
      if (kind === UNDERSCORE) hasUnderscore = true;
      end = kind === UNDERSCORE ? end + 1 : this.#word(end);
    }
    if (hasUnderscore && this.position > first && end - start <= MAX_TOKEN_LENGTH)
      this.#sink(start, end, first, "name");
    return end;
  }

  #word(start: number): number {
    const text = this.#text;
    let hasInnerCapital = false;
    let isInDigits = classAt(text, start) === DIGIT;
    // Where digits meet letters, or -1 if they do so twice, as in a hash.
    let seam = 0;
    let end = start + 1;
    for (let kind = classAt(text, end); kind >= MARK; kind = classAt(text, ++end)) {
      if (kind === UPPER) hasInnerCapital = true;
      if (kind === MARK || (kind === DIGIT) === isInDigits) continue;
      isInDigits = !isInDigits;
      seam = seam === 0 ? end : -1;
    }
    const suffix = this.#suffixLength(start, end);
    this.#sink(start, end + suffix, this.position, "word");
    if (suffix > 0 && end - start > 1) this.#sink(start, end, this.position, "part");
    else if ((hasInnerCapital || seam > 0) && end - start <= MAX_TOKEN_LENGTH) this.#parts(start, end, seam);
    else if (isInDigits && seam === 0 && text[start] === "0" && end - start >= MIN_PADDED_LENGTH)
      this.#unpadded(start, end);
    this.position++;
    return end + suffix;
  }

  /** The symbols that are part of the word in `C++`, `Notepad++` and `C#`. */
  #suffixLength(start: number, end: number): number {
    const text = this.#text;
    if (end >= text.length) return 0;
    const unit = text.charCodeAt(end);
    if (unit === PLUS) return text.charCodeAt(end + 1) === PLUS && classAt(text, end - 1) !== DIGIT ? 2 : 0;
    return unit === SHARP && end - start === 1 && classAt(text, start) !== DIGIT && classAt(text, end + 1) < DIGIT
      ? 1
      : 0;
  }

  /** `01742` is also 1742. */
  #unpadded(start: number, end: number): void {
    let first = start;
    while (first < end && this.#text[first] === "0") first++;
    if (first < end) this.#sink(first, end, this.position, "part");
  }

  /** Splits `addFruit` by its capitals, and `32GB` at `seam`. */
  #parts(start: number, end: number, seam: number): void {
    const text = this.#text;
    let partStart = start;
    for (let at = start + 1; at < end; at++) {
      if (at !== seam && classAt(text, at) !== UPPER) continue;
      const before = classAt(text, at - 1);
      // `HTTPServer` splits before `S`. One lower-case letter after capitals, as in `URLs` or `IPv6`, does not split.
      const startsWord = at + 2 < end && classAt(text, at + 1) === LETTER && classAt(text, at + 2) === LETTER;
      if (at !== seam && before !== LETTER && !startsWord) continue;
      this.#sink(partStart, at, this.position, "part");
      partStart = at;
    }
    if (partStart > start) this.#sink(partStart, end, this.position, "part");
  }

  #character(start: number, kind: TokenKind): number {
    let end = start + 1;
    while (classAt(this.#text, end) === MARK) end++;
    this.#sink(start, end, this.position++, kind);
    return end;
  }

  #unspacedRun(start: number): number {
    let previous = start;
    let at = this.#character(start, "character");
    while (classAt(this.#text, at) === UNSPACED) {
      const end = this.#character(at, "character");
      this.#sink(previous, end, this.position - 2, "pair");
      previous = at;
      at = end;
    }
    return at;
  }
}
