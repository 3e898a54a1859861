import { type Token, tokensOf } from "../../text/tokens.ts";
import type { Catalog } from "../catalog.ts";
import { Lexicon } from "../lexicon.ts";
import { planQuery } from "../query/plan.ts";
import type { Synonyms } from "../query/synonyms.ts";
import { parseQuery } from "../query/syntax.ts";
import type { SearchRequest } from "../request.ts";
import { Compiler } from "../scoring/compile.ts";
import { hasFullMatch } from "../scoring/retrieve.ts";
import type { Snapshot } from "../snapshot.ts";

/** How many of the commonest completions are tried for each suggestion that is wanted. */
const TRIES_PER_SUGGESTION = 8;

function lastWordOf(query: string): Token | undefined {
  const last = tokensOf(query).findLast(({ kind }) => kind === "word" || kind === "name" || kind === "character");
  return last?.end === query.length ? last : undefined;
}

/** Whether the query ends in a word that is on no page, and that some word starts with. */
export function endsMidWord(lexicon: Lexicon, query: string, synonyms: Synonyms): boolean {
  const last = lastWordOf(query);
  if (last === undefined || parseQuery(query).at(-1)?.kind !== "text" || synonyms.has(last.form)) return false;
  return !lexicon.isOnAnyPage(last.form) && lexicon.completionsOf(last.form).length > 0;
}

/** The query with its last word completed in each of the commonest ways. Every suggestion has a hit with all its words. */
export function suggest(snapshot: Snapshot, catalog: Catalog, request: SearchRequest): string[] {
  const { query, limit } = request;
  const last = lastWordOf(query);
  if (last === undefined) return [];
  const compiler = new Compiler(new Lexicon(snapshot), catalog, 0);
  const words = compiler.lexicon.completionsOf(last.form).filter(([word]) => !/[.:]/.test(word));
  const head = query.slice(0, last.start);
  const suggestions: string[] = [];
  for (const [word] of words.slice(0, TRIES_PER_SUGGESTION * limit)) {
    if (suggestions.length === limit) break;
    // In quotes it must be on the page itself, and not only by its stem.
    const exactly = {
      ...request,
      query: head.replaceAll('"', " "),
      filter: `${request.filter} "${word}"`,
      match: "all" as const,
    };
    if (hasFullMatch(compiler, planQuery(compiler.lexicon, exactly))) suggestions.push(head + word);
  }
  return suggestions;
}
