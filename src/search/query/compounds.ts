// What one writer makes one word, another makes two.

import { hasCompounds, isCompoundOf, MIN_PART_LENGTH, shortestFirst, splitsOf } from "../../analysis/compounds.ts";
import { isFunctionWord } from "../../analysis/function-words.ts";
import { isStemmable } from "../../analysis/stem.ts";
import { languageIn, stemIn } from "../../index/terms/format.ts";
import type { Vocabulary } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import type { Clause, QueryItem, QueryWord } from "./clauses.ts";

/** Of the compounds that have a word in them, this many are searched for. */
const MAX_COMPOUNDS = 64;
const MAX_SPLIT_LENGTH = 32;
/** A shorter stem is in too many words by chance. */
const MIN_STEM_LENGTH = 5;

/**
 * Clauses for the compounds that have a word in them, and for the two words that it is made of. It adds those forms to
 * the word's. `language` is the word's own, which makes compounds, or null if no page has it.
 */
export function compoundClausesOf(vocabulary: Vocabulary, word: QueryWord, language: string | null): Clause[] {
  const { form } = word;
  if (form.length < MIN_PART_LENGTH || form.length > MAX_SPLIT_LENGTH) return [];
  const isCompounding = vocabulary.statistics.languages.some(hasCompounds);
  const weight = TUNING.nameParts * word.weight;
  const part = isCompounding ? partOf(vocabulary, word, language) : "";
  const longer = isCompounding ? vocabulary.compoundsWith(part) : [];
  const exact = longer
    .filter((other) => isCompoundOf(other, part) && !word.forms.includes(other))
    .slice(0, MAX_COMPOUNDS);
  const clauses: Clause[] = exact.length > 0 ? [{ kind: "word", weight, exact, stems: [] }] : [];
  const isWord = (half: string): boolean => vocabulary.docFrequency(half) > 0 && !isFunctionWord(half);
  const [halves] = splitsOf(form).filter((both) => both.every(isWord));
  word.forms.push(...exact, ...(halves ?? []));
  if (!halves) return clauses;
  // "Reisekosten" is also "Kosten der Reise", but "timezone" is only "time zone".
  const apart: Clause =
    isCompounding && halves.every(({ length }) => length > MIN_PART_LENGTH)
      ? { kind: "all", clauses: halves.map((half) => ({ kind: "word", weight: weight / 2, exact: [half], stems: [] })) }
      : { kind: "phrase", weight, forms: halves, loose: true };
  return [...clauses, apart];
}

/** What a compound would have of a word: "versicher" of "Versicherungen". */
function partOf({ statistics }: Vocabulary, { text, form }: QueryWord, language: string | null): string {
  const own = statistics
    .stemTermsOf(text, form)
    .filter((term) => (language ? languageIn(term) === language : hasCompounds(languageIn(term))));
  const stems = own.map(stemIn).filter((stem) => stem.length >= MIN_STEM_LENGTH && form.startsWith(stem));
  return stems.sort(shortestFirst)[0] ?? form;
}

/** Lets two neighbouring words also match as one, as "data types" does "datatypes". */
export function alsoAsOneWord(vocabulary: Vocabulary, first: QueryItem, second: QueryItem): void {
  const forms = [first, second].map(
    ({ exactForm, words }) => (words.length === 1 && !words[0].isPrefix ? exactForm : null) ?? "",
  );
  if (!forms.every(isStemmable) || isFunctionWord(forms[0])) return;
  const form = forms.join("");
  if (vocabulary.docFrequency(form) === 0 || first.words[0].forms.includes(form)) return;
  for (const item of [first, second]) {
    const joined: Clause = { kind: "word", weight: TUNING.joinedWords * item.weight, exact: [form], stems: [] };
    item.clause = { kind: "best", clauses: [item.clause, joined] };
    item.words[0].forms.push(form);
  }
}
