import { formsOf, type Token, tokensOf } from "../analysis/tokens.ts";
import type { SynonymMap } from "./query/plan.ts";
import { planQuery } from "./query/plan.ts";
import { parseQuery } from "./query/syntax.ts";
import type { SearchRequest } from "./request.ts";
import type { Searcher } from "./searcher.ts";

/** How many of the commonest completions are tried for each suggestion that is wanted. */
const TRIES_PER_SUGGESTION = 8;
/**
 * How many times rarer than a longer word a word must be to be taken for its start: by itself, as "ind" is than "index",
 * or where only the longer one makes a phrase with the word before, as in "window func".
 */
const RARITY_OF_A_START = { alone: 40, inPhrase: 3 };

function lastWordOf(query: string): Token | undefined {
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
  const [commonest] = vocabulary.completionsOf(last.form);
  if (commonest === undefined) return false;
  const rarity = commonest[1] / vocabulary.docFrequency(last.form);
  if (rarity >= RARITY_OF_A_START.alone || !vocabulary.isOnAnyPage(last.form)) return true;
  const before = formsOf(query.slice(0, last.start)).at(-1);
  const follows = (word: string): boolean => hasHit(searcher, { ...request, query: "" }, `${before} ${word}`);
  return before !== undefined && rarity >= RARITY_OF_A_START.inPhrase && follows(commonest[0]) && !follows(last.form);
}

/**
 * The query with its last word completed in each of the commonest ways, and first in those that make a phrase with the
 * word before it. Every suggestion has a hit with all its words.
 */
export function suggest(searcher: Searcher, request: SearchRequest): string[] {
  const { query, limit } = request;
  const last = lastWordOf(query);
  if (last === undefined) return [];
  const words = searcher.vocabulary
    .completionsOf(last.form)
    .filter(([word]) => !/[.:]/.test(word))
    .slice(0, TRIES_PER_SUGGESTION * limit);
  const head = query.slice(0, last.start);
  const headRequest = { ...request, query: head.replaceAll('"', " ") };
  const chosen = new Set<string>();
  for (const before of new Set([formsOf(head).at(-1) ?? "", ""])) {
    for (const [word] of words)
      if (chosen.size < limit && !chosen.has(word) && hasHit(searcher, headRequest, `${before} ${word}`))
        chosen.add(word);
  }
  return Array.from(chosen, (word) => head + word);
}
