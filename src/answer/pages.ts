// The pages in which an answer is looked for.
import { entryOf } from "../base/collections.ts";
import type { Hit } from "../search/types.ts";
import type { Term } from "./question.ts";
import type { Collection } from "./types.ts";

const MAX_PAGES = 40;
/** Each search goes further than the pages that are kept, so that few of those lack a score from it. */
const HITS_OF_EACH = 60;

export function queryOf(terms: readonly Term[], hasParaphrases = false): string {
  return terms
    .filter(({ isVague, paraphrases }) => !isVague || (hasParaphrases && paraphrases.length > 0))
    .map(({ text, paraphrases }) => [text === "OR" ? "or" : text, ...(hasParaphrases ? paraphrases : [])].join(" OR "))
    .join(" ");
}

/** The best first. A page's score is the sum of its shares of the top score, with and without paraphrases. */
export async function likelyPages(collection: Collection, terms: readonly Term[], filter: string): Promise<Hit[]> {
  const pages = new Map<string, Hit>();
  for (const query of new Set([queryOf(terms), queryOf(terms, true)])) {
    const { hits } = await collection.search(query, { limit: HITS_OF_EACH, filter, match: "auto", correct: false });
    const top = Math.max(...hits.map(({ score }) => score));
    for (const hit of hits)
      entryOf(pages, hit.url, () => ({ ...hit, score: 0 })).score += top > 0 ? hit.score / top : 1;
  }
  return [...pages.values()].sort((a, b) => b.score - a.score).slice(0, MAX_PAGES);
}
