import { fold } from "../analysis/fold.ts";
import { stemsOf } from "../analysis/stem.ts";
import { tokenize } from "../analysis/tokenize.ts";
import { entryOf } from "../base/collections.ts";
import type { QuestionTerm } from "./question.ts";

export interface WeightedTerm extends QuestionTerm {
  /** Its rarity in the whole collection. */
  weight: number;
  /** Whether any page has it. */
  isKnown: boolean;
  /** The owner's synonyms for it. */
  aliases: string[];
}

export interface Matches {
  /** For each term, the positions at which it stands. Null if none is there. */
  positions: number[][] | null;
  /** In words. */
  length: number;
}

const ASCII_END = 0x80;
const LOWER_CASE_BIT = 0x20;

/** Finds a question's terms in texts of one language, whose stemmer must be loaded. */
export class QuestionTermMatcher {
  readonly #terms: readonly WeightedTerm[];
  readonly #language: string;
  /** From a form or a stem to the terms that it stands for, as bits. */
  readonly #termsByKey = new Map<string, number>();
  readonly #termsByToken = new Map<string, number>();
  /** Most words of a page are passed over by their first letter, with no string made. */
  readonly #initials = new Uint8Array(ASCII_END);

  constructor(terms: readonly WeightedTerm[], language: string) {
    this.#terms = terms;
    this.#language = language;
    for (const [term, { text, aliases }] of terms.entries()) {
      for (const key of [text, ...aliases].flatMap((word) => this.#keysOf(word))) {
        this.#termsByKey.set(key, (this.#termsByKey.get(key) ?? 0) | (1 << term));
        this.#initials[key.charCodeAt(0) | LOWER_CASE_BIT] = 1;
      }
    }
  }

  find(text: string): Matches {
    let positions: number[][] | null = null;
    const length = tokenize(text, 0, (start, end, position, kind) => {
      if (kind === "pair") return;
      let found = kind === "character" ? this.#runsAt(text, start) : this.#termsAt(text, start, end);
      for (let i = 0; found !== 0; i++, found >>>= 1) {
        positions ??= this.#terms.map(() => []);
        if (found & 1 && positions[i].at(-1) !== position) positions[i].push(position);
      }
    });
    return { positions, length };
  }

  #keysOf(token: string): string[] {
    const form = fold(token);
    return [form, ...stemsOf(token, form, this.#language)];
  }

  #termsAt(text: string, start: number, end: number): number {
    const initial = text.charCodeAt(start);
    if (initial < ASCII_END && this.#initials[initial | LOWER_CASE_BIT] === 0) return 0;
    return entryOf(this.#termsByToken, text.slice(start, end), (token) =>
      this.#keysOf(token).reduce((bits, key) => bits | (this.#termsByKey.get(key) ?? 0), 0),
    );
  }

  #runsAt(text: string, start: number): number {
    const isThere = (term: QuestionTerm): boolean => term.isUnspaced && text.startsWith(term.text, start);
    return this.#terms.reduce((bits, term, i) => (isThere(term) ? bits | (1 << i) : bits), 0);
  }
}
