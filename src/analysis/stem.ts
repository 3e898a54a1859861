import { UNSPACED } from "./character-classes.ts";
import { classAt } from "./characters.ts";
import { fold, lowerCase } from "./fold.ts";
import { textKernel } from "./kernel.ts";

export type Stemmer = (word: string) => string;

/** The Snowball stemmers that `@orama/stemmers` has, by language tag. */
const STEMMER_MODULES = new Map(
  Object.entries({
    ar: "arabic",
    bg: "bulgarian",
    da: "danish",
    de: "german",
    el: "greek",
    es: "spanish",
    fi: "finnish",
    fr: "french",
    ga: "irish",
    hi: "indian",
    hu: "hungarian",
    hy: "armenian",
    id: "indonesian",
    it: "italian",
    lt: "lithuanian",
    nb: "norwegian",
    ne: "nepali",
    nl: "dutch",
    nn: "norwegian",
    no: "norwegian",
    pt: "portuguese",
    ro: "romanian",
    ru: "russian",
    sr: "serbian",
    sv: "swedish",
    ta: "tamil",
    tr: "turkish",
    uk: "ukrainian",
  }),
);

export const STEMMER_NAMES: ReadonlySet<string> = new Set(STEMMER_MODULES.values());

const loaded = new Map<string, Stemmer>();

/** The first part of a language tag: `pt` for `pt-BR`. */
export function primaryLanguage(tag: string): string {
  return tag.includes("-") ? tag.slice(0, tag.indexOf("-")) : tag;
}

/**
 * The language whose stemmer serves a page in `language`. Where there is none it is English, whose rules touch only
 * Latin endings: the Latin words of a Japanese or Korean page are mostly English.
 */
export function stemLanguage(language: string): string {
  const primary = primaryLanguage(language);
  return STEMMER_MODULES.has(primary) ? primary : "en";
}

/** Must be awaited before `stemOf` is asked for any of these languages. Loading all would slow every start. */
export async function loadStemmers(languages: Iterable<string>): Promise<void> {
  for (const language of languages) {
    const name = stemmerModuleOf(language);
    if (name && !loaded.has(language))
      addStemmer(language, (await import(/* @vite-ignore */ `@orama/stemmers/${name}`)).stemmer);
  }
}

/** In place of `loadStemmers`, for a script that brings its stemmers with it. */
export function addStemmer(language: string, stemmer: Stemmer): void {
  loaded.set(language, language === "bg" ? (word) => stemmer(editableCopyOf(word)) : stemmer);
}

/** The Bulgarian stemmer assigns to the letters of its word, which throws for a string. */
function editableCopyOf(word: string): string {
  const letters = word.split("");
  const substring = (start: number, end: number): string => letters.slice(start, end).join("");
  return Object.assign(letters, { substring }) as unknown as string;
}

export function stemmerModuleOf(language: string): string | undefined {
  return STEMMER_MODULES.get(language);
}

export function hasStemmers(languages: readonly string[]): boolean {
  return languages.every((language) => loaded.has(language) || !STEMMER_MODULES.has(language));
}

/** Numbers, names from code, single letters and scripts without spaces have no stems. */
export function isStemmable(form: string): boolean {
  // The first test spares most words, and most starts of the command, the compiling of the second.
  if (/^[!-~]*$/.test(form)) return /^[a-z]{2,}$/i.test(form);
  return /^\p{L}[\p{L}\p{M}]+$/u.test(form) && classAt(form, 0) !== UNSPACED;
}

function stemEnglish(form: string): string {
  return textKernel.text(textKernel.begin().englishStem(textKernel.putText(form)));
}

/** The folded stem of a stemmable token. English stems follow from the folded form alone; others see the accents. */
export function stemOf(token: string, language: string): string {
  if (language === "en") return stemEnglish(fold(token));
  const stemmer = loaded.get(language);
  if (!stemmer) throw new Error(`the stemmer for "${language}" is not loaded`);
  return fold(stemmer(lowerCase(token)) || token);
}

/**
 * The stems under which a token with this folded `form` is indexed and looked up. One is always that of the form, so a
 * stem finds every spelling of a word, with accents or without.
 */
export function stemsOf(token: string, form: string, language: string): string[] {
  if (!isStemmable(form)) return [];
  if (language === "en") return [stemEnglish(form)];
  const [plain, accented] = [stemOf(form, language), stemOf(token, language)];
  return plain === accented ? [plain] : [plain, accented];
}
