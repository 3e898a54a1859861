import { fold } from "../analysis/fold.ts";
import { isFunctionWord } from "../analysis/function-words.ts";
import { isStemmable, stemOf } from "../analysis/stem.ts";
import { formsOf, type Token, tokensOf } from "../analysis/tokens.ts";
import { addTo, compareText } from "../base/collections.ts";
import { writtenForm } from "./display/written-form.ts";
import { planQuery, type SynonymMap } from "./query/plan.ts";
import { parseQuery } from "./query/syntax.ts";
import type { SearchRequest } from "./request.ts";
import type { Searcher, Vocabulary } from "./searcher.ts";
import { TUNING } from "./tuning.ts";

/** How many of the commonest completions are tried for each suggestion that is wanted. */
const TRIES_PER_SUGGESTION = 8;
/**
 * How many times rarer than a longer word a word must be to be taken for its start: by itself, as "ind" is than "index",
 * or where only the longer one makes a phrase with the word before, as in "window func".
 */
const RARITY_OF_A_START = { alone: 40, inPhrase: 3 };

/** Up to this length a prefix is not completed to "the" or "to". */
const MAX_VAGUE_PREFIX = 3;

export function lastWordOf(query: string): Token | undefined {
  const last = tokensOf(query).findLast(({ kind }) => kind === "word" || kind === "name" || kind === "character");
  return last?.end === query.length ? last : undefined;
}

/** Whether a page has all of the request's query, and this phrase as it stands. */
function hasHit(searcher: Searcher, request: SearchRequest, phrase: string): boolean {
  const filter = `${request.filter} "${phrase}"`;
  return searcher.hasFullMatch(planQuery(searcher.vocabulary, { ...request, filter, match: "all" }));
}

/** Whether the query's last word is likelier to be the start of a word than a whole one. */
export function endsMidWord(searcher: Searcher, request: SearchRequest, synonyms: SynonymMap): boolean {
  const { vocabulary } = searcher;
  const { query } = request;
  const last = lastWordOf(query);
  if (last === undefined || parseQuery(query).at(-1)?.kind !== "text" || synonyms.has(last.form)) return false;
  // `\dt` and "doesn't" are whole, though "dt" and "t" start many words.
  const wholes = tokensOf(query).filter(
    ({ kind, end }) => (kind === "signed" || kind === "compound") && end === last.end,
  );
  if (wholes.some(({ form }) => vocabulary.docFrequency(form) > 0)) return false;
  const isWord = vocabulary.isOnAnyPage(last.form);
  const least = isWord ? RARITY_OF_A_START.inPhrase * vocabulary.docFrequency(last.form) : 0;
  const commonest = vocabulary.commonestCompletionOf(last.form, least);
  if (commonest === undefined) return false;
  const rarity = commonest[1] / vocabulary.docFrequency(last.form);
  if (rarity >= RARITY_OF_A_START.alone || !isWord) return true;
  const before = formsOf(query.slice(0, last.start)).at(-1);
  const follows = (word: string): boolean => hasHit(searcher, { ...request, query: "" }, `${before} ${word}`);
  return before !== undefined && rarity >= RARITY_OF_A_START.inPhrase && follows(commonest[0]) && !follows(last.form);
}

/**
 * The query with its last word completed. Words of titles, headings and defined names come before those of the text, and
 * among each those that make a phrase with the word before. Every suggestion has a hit with all its words.
 */
export function suggest(searcher: Searcher, request: SearchRequest): string[] {
  const { query, limit } = request;
  const signed = tokensOf(query).find(({ kind, end }) => kind === "signed" && end === query.length);
  // After one dash comes a word to leave out, unless it is an option of one letter, which is whole.
  const last = signed && !/^-\w\w/.test(signed.text) ? signed : lastWordOf(query);
  if (last === undefined || /^-\w$/.test(last.text)) return [];
  const head = query.slice(0, last.start);
  const typed = formsOf(head);
  // The index has lost the hyphens of `--no-owner`, so options come from their definitions alone.
  const inText = (last.text.startsWith("--") ? [] : searcher.vocabulary.completionsOf(last.form))
    .map(([word]) => word)
    .filter((word) => !/\w[.:]/.test(word) && (last.form.length > MAX_VAGUE_PREFIX || !isFunctionWord(word)));
  const headRequest = { ...request, query: head.replaceAll('"', " ") };
  // By stem, so that "template" and "templates" do not take two places.
  const chosen = new Map<string, string>();
  for (const words of [labelWords(searcher.vocabulary, last.form), inText]) {
    for (const before of new Set([typed.at(-1) ?? "", ""])) {
      for (const word of words.slice(0, TRIES_PER_SUGGESTION * limit)) {
        if (before === "" && typed.includes(word)) continue;
        const stem = isStemmable(fold(word)) ? stemOf(word, "en") : word;
        if (chosen.size >= limit || chosen.has(stem) || !hasHit(searcher, headRequest, `${before} ${word}`)) continue;
        const written = words === inText ? writtenForm(searcher, request, word) : word;
        if (written !== null) chosen.set(stem, written);
      }
    }
  }
  return Array.from(chosen.values(), (word) => head + word);
}

/** The words of titles, headings and defined names that start with `prefix`, the likeliest first. */
function labelWords(vocabulary: Vocabulary, prefix: string): string[] {
  const scores = new Map<string, number>();
  for (const list of ["title", "heading"] as const) {
    for (const [entry, pages] of vocabulary.listedWords(list, prefix))
      addTo(scores, entry.slice(entry.indexOf(" ") + 1), TUNING.suggestions[list] * Math.log2(1 + pages));
  }
  return [...scores].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0])).map(([word]) => word);
}
