// The rules for titles, headings and defined terms that the indexer's kernel leaves to its host.
import { fold } from "../analysis/fold.ts";
import { isFunctionWord } from "../analysis/function-words.ts";
import { keywordTerm } from "./terms/format.ts";

/** "9.3. ", "F.25. ", "Chapter 11. " and the like, which are no part of a heading's subject. */
const NUMBERING = /^(?:(?:\p{L}+\s)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.)]|\d+(?:\.\d+)+)\s+(?=\S)/u;

export function numberingLength(label: string): number {
  // The first test spares most labels, and most starts of the command, the compiling of the second.
  return /[\d.)]\s/.test(label) ? (NUMBERING.exec(label)?.[0].length ?? 0) : 0;
}

/**
 * The keyword by which a word is suggested, or "" for one that is not. Its value is the word's folded form, and then the
 * word as it is written if that is otherwise: "cafe café".
 */
export function suggestionKeyword(word: string, list: "title" | "heading" = "heading"): string {
  const [form, lower] = [fold(word), word.toLowerCase()];
  const value = form === lower ? form : `${form} ${lower}`;
  return isFunctionWord(value) ? "" : keywordTerm(list, value);
}

export function compoundKeyword(word: string): string {
  return keywordTerm("compound", fold(word));
}
