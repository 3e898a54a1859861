// What the index knows of a question's words.

import { fold } from "../analysis/fold.ts";
import { isFunctionWord } from "../analysis/function-words.ts";
import { sumOf } from "../base/collections.ts";
import { editDistance } from "../base/edit-distance.ts";
import type { Hit } from "../search/types.ts";
import type { WeightedTerm } from "./matcher.ts";
import { type QuestionTerm, queryOf } from "./question.ts";
import type { AnswerCorpus } from "./types.ts";

const LEAST_WEIGHT = 0.05;
/** Two edits make a shorter word into too many others. */
const LONG_WORD = 9;

/** The terms with one typo corrected, if a page then has them all. A word that a site lacks is mostly no typo. */
export async function correctSpelling(corpus: AnswerCorpus, terms: readonly QuestionTerm[]): Promise<QuestionTerm[]> {
  const { correction, corrected, hits } = await corpus.search(queryOf(terms), { limit: 3, match: "auto" });
  const asked = terms.filter(({ isVague }) => !isVague);
  const words = correction?.split(" ") ?? [];
  if (!corrected || words.length !== asked.length || hits.every(({ missing }) => missing.length > 0)) return [...terms];
  const changed = asked.filter(({ form }, i) => fold(words[i]) !== form);
  // Alone, or as a name, a word has nothing to say that it was meant as another.
  if (changed.length !== 1 || changed[0].isName || asked.length === 1) return [...terms];
  const [typo] = changed;
  const text = words[asked.indexOf(typo)];
  const isNear = typo.form.length >= LONG_WORD || editDistance(typo.form, fold(text)) === 1;
  return terms.map((term) => (term === typo && isNear ? { ...term, text, form: fold(text) } : term));
}

export async function weigh(corpus: AnswerCorpus, terms: readonly QuestionTerm[]): Promise<WeightedTerm[]> {
  const weighted: WeightedTerm[] = [];
  for (const term of terms) weighted.push(await weighOne(corpus, term));
  const unknown = weighted.filter(({ isKnown }) => !isKnown);
  const known = weighted.find(({ isKnown }) => isKnown);
  if (known && unknown.length > 0) {
    // Only a hit has weights, so a word that is on no page is weighed beside one that is.
    const words = await explained(corpus, `${known.form} ${unknown[0].form}`);
    const rarest = Math.max(...[...words, ...weighted].map(({ weight }) => weight));
    for (const term of unknown) term.weight = rarest;
  }
  return weighted;
}

async function weighOne(corpus: AnswerCorpus, term: QuestionTerm): Promise<WeightedTerm> {
  const words = await explained(corpus, term.text === "OR" ? term.form : term.text);
  // Korean has more endings than a list could hold.
  if (words.length === 0 && /^\p{sc=Hang}{3,8}$/u.test(term.text))
    return weighOne(corpus, { ...term, text: term.text.slice(0, -1), form: term.form.slice(0, -1) });
  const isOwn = ({ word }: { word: string }): boolean => term.form.includes(fold(word));
  const weight = sumOf(words.filter(isOwn), (word) => word.weight);
  const aliases = words.flatMap((other) => (isOwn(other) || isFunctionWord(fold(other.word)) ? [] : other.word));
  return { ...term, weight: Math.max(LEAST_WEIGHT, weight), isKnown: words.length > 0, aliases };
}

async function explained(corpus: AnswerCorpus, query: string): Promise<NonNullable<Hit["explain"]>["words"]> {
  const { hits } = await corpus.search(query, { limit: 1, match: "any", correct: false, explain: true });
  return hits[0]?.explain?.words ?? [];
}
