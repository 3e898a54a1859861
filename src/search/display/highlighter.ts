import { fold } from "../../analysis/fold.ts";
import { isFunctionWord } from "../../analysis/function-words.ts";
import { TokenSieve } from "../../analysis/sieve.ts";
import { entryOf } from "../../base/collections.ts";
import type { QueryWord } from "../query/clauses.ts";

/** An occurrence of a query word in some text. */
export interface TokenMatch {
  start: number;
  end: number;
  /** An index into the query's words. */
  word: number;
}

/** Finds a query's words in text, with the analyser that indexed it. */
export class Highlighter {
  readonly #words: readonly QueryWord[];
  readonly #byForm = new Map<string, number>();
  readonly #sieve: TokenSieve;
  readonly #bySpelling = new Map<string, number>();
  readonly #onlyFunctionWords: boolean;

  constructor(words: readonly QueryWord[]) {
    this.#words = words;
    for (const [i, { forms }] of words.entries())
      for (const form of forms) if (!this.#byForm.has(form)) this.#byForm.set(form, i);
    const prefixes = words.flatMap(({ form, isPrefix }) => (isPrefix ? form : []));
    const isCovered = (form: string): boolean => prefixes.some((prefix) => form.startsWith(prefix));
    this.#sieve = new TokenSieve(
      [...this.#byForm.keys()].filter((form) => !isCovered(form)),
      prefixes,
    );
    this.#onlyFunctionWords = words.every(({ form }) => isFunctionWord(form));
  }

  /** In the order of their starts. */
  marksIn(text: string): TokenMatch[] {
    const marks: TokenMatch[] = [];
    this.#sieve.findIn(text, (start, end, _position, kind) => {
      const word = this.#wordOf(text.slice(start, end));
      if (word < 0) return;
      const { isPrefix, form } = this.#words[word];
      // `repl*` marks `replica`, and not all of `replica.conf`.
      if (!(isPrefix && (kind === "compound" || (kind === "name" && !form.includes("_")))))
        marks.push({ start, end, word });
    });
    return marks.sort((a, b) => a.start - b.start);
  }

  /** The ranges to highlight. Neighbours join, and a word like "the" is marked only as part of a longer range. */
  highlightsIn(text: string): [number, number][] {
    const runs: { start: number; end: number; matters: boolean }[] = [];
    for (const { start, end, word } of this.marksIn(text)) {
      const matters = this.#onlyFunctionWords || !isFunctionWord(this.#words[word].form);
      const last = runs.at(-1);
      if (last && /^(?:[ _.-]|::)?$/.test(text.slice(last.end, Math.max(last.end, start)))) {
        last.end = Math.max(last.end, end);
        last.matters ||= matters;
      } else {
        runs.push({ start, end, matters });
      }
    }
    return runs.filter(({ matters }) => matters).map(({ start, end }) => [start, end]);
  }

  #wordOf(token: string): number {
    return entryOf(this.#bySpelling, token, () => {
      const form = fold(token);
      return this.#byForm.get(form) ?? this.#words.findIndex((word) => word.isPrefix && form.startsWith(word.form));
    });
  }
}
