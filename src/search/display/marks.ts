import { entryOf } from "../../base/collections.ts";
import { fold } from "../../text/fold.ts";
import { isFunctionWord } from "../../text/function-words.ts";
import { tokenize } from "../../text/tokenize.ts";
import type { QueryWord } from "../query/clauses.ts";

/** An occurrence of a query word in some text. */
export interface Mark {
  start: number;
  end: number;
  word: QueryWord;
}

/** Finds a query's words in text, with the analyser that indexed it. */
export class Marker {
  readonly #byForm = new Map<string, QueryWord>();
  readonly #prefixes: QueryWord[];
  readonly #bySpelling = new Map<string, QueryWord | null>();
  readonly #onlyGlue: boolean;

  constructor(words: readonly QueryWord[]) {
    for (const word of words.toReversed()) for (const form of word.forms) this.#byForm.set(form, word);
    this.#prefixes = words.filter(({ isPrefix }) => isPrefix);
    this.#onlyGlue = words.every(({ form }) => isFunctionWord(form));
  }

  /** In the order of their starts. */
  marksIn(text: string): Mark[] {
    const marks: Mark[] = [];
    tokenize(text, 0, (start, end, _position, kind) => {
      const word = entryOf(this.#bySpelling, text.slice(start, end), (token) => this.#wordOf(fold(token)));
      // `repl*` marks `replica`, and not all of `replica.conf`.
      if (word && !(word.isPrefix && (kind === "compound" || (kind === "name" && !word.form.includes("_")))))
        marks.push({ start, end, word });
    });
    return marks.sort((a, b) => a.start - b.start);
  }

  /** The ranges to highlight. Neighbours join, and a word like "the" is marked only as part of a longer range. */
  highlightsIn(text: string): [number, number][] {
    const runs: { start: number; end: number; matters: boolean }[] = [];
    for (const { start, end, word } of this.marksIn(text)) {
      const matters = this.#onlyGlue || !isFunctionWord(word.form);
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

  #wordOf(form: string): QueryWord | null {
    return this.#byForm.get(form) ?? this.#prefixes.find((word) => form.startsWith(word.form)) ?? null;
  }
}
