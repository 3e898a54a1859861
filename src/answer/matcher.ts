import { entryOf } from "../base/collections.ts";
import { fold } from "../text/fold.ts";
import { stemsOf } from "../text/stem.ts";
import { tokenize } from "../text/tokenize.ts";
import type { Term } from "./question.ts";

export interface WeightedTerm extends Term {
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
  /** As bits, the terms that stand there in the question's own words, and not only in paraphrase. */
  literal: number;
  /** In words. */
  length: number;
}

/** The terms that one token stands for, as bits. */
interface Found {
  literal: number;
  paraphrased: number;
}

const NOTHING: Found = { literal: 0, paraphrased: 0 };
const ASCII_END = 0x80;
const LOWER_CASE_BIT = 0x20;

/** Finds a question's terms in texts of one language, whose stemmer must be loaded. */
export class Matcher {
  readonly #terms: readonly WeightedTerm[];
  readonly #language: string;
  /** From a form or a stem to the terms that it stands for, as bits. */
  readonly #termsByKey = new Map<string, number>();
  readonly #paraphrasedByKey = new Map<string, number>();
  readonly #termsByToken = new Map<string, Found>();
  /** Most words of a page are passed over by their first letter, with no string made. */
  readonly #initials = new Uint8Array(ASCII_END);

  constructor(terms: readonly WeightedTerm[], language: string) {
    this.#terms = terms;
    this.#language = language;
    for (const [i, { text, aliases, paraphrases }] of terms.entries()) {
      this.#learn(this.#termsByKey, [text, ...aliases], i);
      this.#learn(this.#paraphrasedByKey, paraphrases, i);
    }
  }

  find(text: string): Matches {
    let positions: number[][] | null = null;
    let literal = 0;
    const length = tokenize(text, 0, (start, end, position, kind) => {
      if (kind === "pair") return;
      const token = kind === "character" ? this.#runsAt(text, start) : this.#termsAt(text, start, end);
      literal |= token.literal;
      for (let i = 0, found = token.literal | token.paraphrased; found !== 0; i++, found >>>= 1) {
        positions ??= this.#terms.map(() => []);
        if (found & 1 && positions[i].at(-1) !== position) positions[i].push(position);
      }
    });
    return { positions, literal, length };
  }

  #learn(byKey: Map<string, number>, words: readonly string[], term: number): void {
    for (const key of words.flatMap((word) => this.#keysOf(word))) {
      byKey.set(key, (byKey.get(key) ?? 0) | (1 << term));
      this.#initials[key.charCodeAt(0) | LOWER_CASE_BIT] = 1;
    }
  }

  #keysOf(token: string): string[] {
    const form = fold(token);
    return [form, ...stemsOf(token, form, this.#language)];
  }

  #termsAt(text: string, start: number, end: number): Found {
    const initial = text.charCodeAt(start);
    if (initial < ASCII_END && this.#initials[initial | LOWER_CASE_BIT] === 0) return NOTHING;
    return entryOf(this.#termsByToken, text.slice(start, end), (token) => {
      const keys = this.#keysOf(token);
      const termsIn = (byKey: Map<string, number>): number =>
        keys.reduce((bits, key) => bits | (byKey.get(key) ?? 0), 0);
      return { literal: termsIn(this.#termsByKey), paraphrased: termsIn(this.#paraphrasedByKey) };
    });
  }

  #runsAt(text: string, start: number): Found {
    const literal = this.#terms.reduce(
      (bits, term, i) => (term.isUnspaced && text.startsWith(term.text, start) ? bits | (1 << i) : bits),
      0,
    );
    return { literal, paraphrased: 0 };
  }
}
