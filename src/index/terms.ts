// One dictionary holds three kinds of term. The first two start with a control character, which no word can hold.

const STEM = "\u0001";
const KEYWORD = "\u0002";

/** The least key that is a word. A word is a folded token, and the only kind of term that has positions. */
export const FIRST_WORD = "!";

/** A stem term counts every word that has this stem in this language, and lists those words as its forms. */
export function stemTerm(language: string, stem: string): string {
  return `${STEM}${language}:${stem}`;
}

/** A keyword is a fact to filter by, such as a page's type. */
export function keywordTerm(name: string, value: string): string {
  return `${KEYWORD}${name}\u0000${value}`;
}

export function isStemTerm(term: string): boolean {
  return term.startsWith(STEM);
}

/** The stem of a stem term. Its forms are stored as what they add to this. */
export function stemIn(term: string): string {
  return term.slice(term.indexOf(":") + 1);
}

export function languageIn(term: string): string {
  return term.slice(STEM.length, term.indexOf(":"));
}
