import { classAt, DIGIT, LETTER, MARK, PICTURE, UNDERSCORE, UNSPACED, UPPER } from "./characters.ts";

/**
 * Only a `word` or a `character` takes a position. The other kinds lie over them, at the position of their first one:
 *
 *     Basket.addFruit_now   word       Basket (0)  addFruit (1)  now (2)
 *                           part       add (1)  Fruit (1)
 *                           name       addFruit_now (1)
 *                           compound   Basket.addFruit_now (0)
 *     新幹線                 character  新 (0)  幹 (1)  線 (2)
 *                           pair       新幹 (0)  幹線 (1)
 *
 * Positions never depend on letter case, so "postgresql server" finds the phrase "PostgreSQL server".
 */
export type TokenKind = "word" | "part" | "name" | "compound" | "character" | "pair";

/** Receives each token as a UTF-16 range. A token comes after those it is made of, except that parts come last. */
type TokenSink = (start: number, end: number, position: number, kind: TokenKind) => void;

/** Longer words are indexed by their start, and longer names and compounds by their words alone. */
export const MAX_TOKEN_LENGTH = 80;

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
      if (kind >= DIGIT || kind === UNDERSCORE) at = this.#compound(at);
      else if (kind === UNSPACED) at = this.#unspacedRun(at);
      else if (kind === PICTURE) at = this.#character(at, "word");
      else at++;
    }
  }

  #compound(start: number): number {
    const first = this.position;
    const firstEnd = this.#name(start);
    let end = firstEnd;
    for (let next = this.#afterJoiner(end); next > 0; next = this.#afterJoiner(end)) end = this.#name(next);
    if (end > firstEnd && this.position > first + 1 && end - start <= MAX_TOKEN_LENGTH) {
      this.#sink(start, end, first, "compound");
    }
    return end;
  }

  /** If `.`, `-` or `::` at `at` joins on another name, the start of that name. Otherwise 0. */
  #afterJoiner(at: number): number {
    const text = this.#text;
    if (at + 1 >= text.length) return 0;
    const unit = text.charCodeAt(at);
    let next = at + 1;
    if (unit === COLON && text.charCodeAt(next) === COLON) next++;
    else if (unit !== DOT && unit !== HYPHEN && unit !== 0x2010 && unit !== 0x2011) return 0;
    const kind = classAt(text, next);
    return kind >= DIGIT || kind === UNDERSCORE ? next : 0;
  }

  #name(start: number): number {
    const first = this.position;
    let hasUnderscore = false;
    let end = start;
    for (let kind = classAt(this.#text, end); kind >= DIGIT || kind === UNDERSCORE; kind = classAt(this.#text, end)) {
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
    let end = start + 1;
    for (let kind = classAt(text, end); kind >= MARK; kind = classAt(text, ++end)) {
      if (kind === UPPER) hasInnerCapital = true;
    }
    const suffix = this.#suffixLength(start, end);
    this.#sink(start, end + suffix, this.position, "word");
    if (suffix > 0 && end - start > 1) this.#sink(start, end, this.position, "part");
    else if (hasInnerCapital && end - start <= MAX_TOKEN_LENGTH) this.#camelParts(start, end);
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

  #camelParts(start: number, end: number): void {
    const text = this.#text;
    let partStart = start;
    for (let at = start + 1; at < end; at++) {
      if (classAt(text, at) !== UPPER) continue;
      const before = classAt(text, at - 1);
      // `HTTPServer` splits before `S`. One lower-case letter after capitals, as in `URLs` or `IPv6`, does not split.
      const startsWord = at + 2 < end && classAt(text, at + 1) === LETTER && classAt(text, at + 2) === LETTER;
      if (before !== LETTER && !startsWord) continue;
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
