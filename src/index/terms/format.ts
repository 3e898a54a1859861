// One dictionary holds three kinds of term. The first two start with a control character, which no word can hold.
import { startsWithSign } from "../../analysis/characters.ts";
import { FIRST_WORD } from "./row-format.ts";

const STEM = "\u0001";
const KEYWORD = "\u0002";

/** A stem term counts every word that has this stem in this language, and lists those words as its forms. */
export function stemTerm(language: string, stem: string): string {
  return `${STEM}${language}:${stem}`;
}

/** A keyword is a fact to filter by, such as a page's type. */
export function keywordTerm(name: string, value: string): string {
  return `${KEYWORD}${name}\u0000${value}`;
}

export function isKeyword(term: string, name: string): boolean {
  return term[0] === KEYWORD && term[name.length + 1] === "\u0000" && term.startsWith(name, 1);
}

/** Only words have them. A compound such as `std::string` stands where its first word does, and needs none. */
export function hasPositions(term: string): boolean {
  return term >= FIRST_WORD && (startsWithSign(term) || !(term.includes(".") || term.includes(":")));
}

export function isStemTerm(term: string): boolean {
  return term.startsWith(STEM);
}

export function stemIn(term: string): string {
  return term.slice(term.indexOf(":") + 1);
}

export function languageIn(term: string): string {
  return term.slice(STEM.length, term.indexOf(":"));
}
