import { addTo } from "../../base/collections.ts";
import type { Line } from "./lines.ts";

const WORD = /\p{L}+(?:-\p{L}+)*/gu;
const BROKEN_WORD = /(\p{L}+)[-\u2010\u00ad]$/u;
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3001-\u303f\u30fc\uff01-\uff60]/u;
/** Shorter words are often syllables too. */
const MIN_WORD_LENGTH = 4;
const MAX_WORD_LENGTH = 40;

/**
 * Joins lines into paragraphs and removes hyphenation. A hyphen at a line's end is kept if the word counts of the whole
 * document suggest a compound.
 */
export class PdfLineJoiner {
  readonly #counts = new Map<string, number>();

  constructor(pages: readonly Pick<Line, "text">[][]) {
    let endsBroken = false;
    for (const { text } of pages.flat()) {
      const words = text.toLowerCase().match(WORD) ?? [];
      const startsBroken = endsBroken;
      endsBroken = BROKEN_WORD.test(text.slice(-2));
      for (const word of words.slice(startsBroken ? 1 : 0, endsBroken ? -1 : undefined)) addTo(this.#counts, word);
    }
  }

  join(texts: readonly string[]): string {
    const joined = texts.map((text, i) => (i + 1 < texts.length ? this.#prepareForJoin(text, texts[i + 1]) : text));
    return joined.join("").replaceAll("\u00ad", "");
  }

  /** Rejoins a word that is hyphenated across a page break, on the first of the two pages. */
  joinAcrossPages(last: Line | undefined, first: Line | undefined): void {
    if (!last || !first || !BROKEN_WORD.test(last.text.slice(-2))) return;
    const rest = /^\p{Ll}\S*/u.exec(first.text)?.[0];
    if (!rest) return;
    last.text = this.join([last.text, rest]);
    first.text = first.text.slice(rest.length).trimStart();
  }

  #prepareForJoin(text: string, next: string): string {
    if (UNSPACED.test(text.at(-1) ?? "") && UNSPACED.test(next[0] ?? "")) return text;
    const start = BROKEN_WORD.exec(text.slice(-MAX_WORD_LENGTH))?.[1];
    if (start === undefined) return `${text} `;
    const end = /^\p{L}+/u.exec(next)?.[0] ?? "";
    // A suspended hyphen, as in "pre- and post-war", stays.
    if (/^(?:and|or|und|oder)$/.test(end) && this.#count(start + end) === 0) return `${text} `;
    return end === "" || this.#isCompound(start, end) ? text : text.slice(0, -1);
  }

  #isCompound(start: string, end: string): boolean {
    const [closed, hyphenated] = [this.#count(start + end), this.#count(`${start}-${end}`)];
    if (closed !== hyphenated) return hyphenated > closed;
    const areWords = [start, end].every((half) => half.length >= MIN_WORD_LENGTH && this.#count(half) > 0);
    return areWords || start.length === 1 || !/^\p{Ll}{2}$/u.test(start.slice(-1) + end[0]);
  }

  #count(word: string): number {
    return this.#counts.get(word.toLowerCase()) ?? 0;
  }
}
