import { primaryLanguage, stemLanguage, stemsOf } from "../analysis/stem.ts";
import { entryOf, sumOf } from "../base/collections.ts";
import { GenerationalCache } from "../base/generational-cache.ts";
import { stemTerm } from "../index/terms/format.ts";
import { inverseFrequency } from "./scoring/bm25f.ts";
import { TUNING } from "./tuning.ts";

const REMEMBERED_TOKENS = 2500;
/** A longer token may be a slice, which would keep its whole query in memory. */
const MAX_REMEMBERED_LENGTH = 12;

/** What follows from how many pages an index has, and in which languages. */
export class CollectionStatistics {
  readonly docCount: number;
  /** Those of its stems. */
  readonly languages: readonly string[];
  /** It gives the count of pages for each language tag. */
  readonly #countLanguages: () => ReadonlyMap<string, number>;
  readonly #stemTerms = new GenerationalCache<string, readonly string[]>(REMEMBERED_TOKENS);
  readonly #pagesByLanguage = new Map<string, number>();
  #docCountsByLanguage: ReadonlyMap<string, number> | undefined;

  constructor(docCount: number, languages: readonly string[], countLanguages: () => ReadonlyMap<string, number>) {
    this.docCount = docCount;
    this.languages = languages;
    this.#countLanguages = countLanguages;
  }

  /** The token's stems in each language of the index. `form` is the token folded. */
  stemTermsOf(token: string, form: string): readonly string[] {
    const terms =
      this.#stemTerms.get(token) ??
      this.languages.flatMap((language) => stemsOf(token, form, language).map((stem) => stemTerm(language, stem)));
    if (token.length <= MAX_REMEMBERED_LENGTH) this.#stemTerms.set(token, terms);
    return terms;
  }

  idf(docFrequency: number): number {
    return inverseFrequency(Math.min(docFrequency, this.docCount), this.docCount);
  }

  /**
   * A word's rarity among the pages of its own language. Against all pages of an index in many languages, "und" would
   * look as telling as a name.
   */
  idfIn(language: string, docFrequency: number): number {
    if (this.languages.length === 1) return this.idf(docFrequency);
    const own = this.#pagesWhere((tag) => stemLanguage(tag) === language);
    const docCount = Math.min(this.docCount, own + TUNING.languageSmoothing);
    return inverseFrequency(Math.min(docFrequency, docCount), docCount);
  }

  /** How many pages are in a language such as `pt`, with its regions. */
  pagesIn(language: string): number {
    return entryOf(this.#pagesByLanguage, language, () => this.#pagesWhere((tag) => primaryLanguage(tag) === language));
  }

  #pagesWhere(isCounted: (tag: string) => boolean): number {
    this.#docCountsByLanguage ??= this.#countLanguages();
    return sumOf(this.#docCountsByLanguage, ([tag, count]) => (isCounted(tag) ? count : 0));
  }
}
