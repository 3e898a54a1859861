import type { FilterName } from "./syntax.ts";

/** A word of the query, with the terms that stand for it. A clause's `weight` is its IDF, give or take. */
export interface WordClause {
  kind: "word";
  weight: number;
  /** Words and keywords, matched as they are. */
  exact: string[];
  /** Its stem in each language of the index. */
  stems: readonly string[];
}

/** Exact forms at successive positions. A `loose` phrase may also be parts of one word, which share a position. */
export interface PhraseClause {
  kind: "phrase";
  weight: number;
  forms: string[];
  loose: boolean;
}

export interface PrefixClause {
  kind: "prefix";
  weight: number;
  prefix: string;
}

export interface FilterClause {
  kind: "filter";
  name: Exclude<FilterName, "intitle">;
  value: string;
}

export type Clause =
  | WordClause
  | PhraseClause
  | PrefixClause
  | FilterClause
  /** The pages at these URLs. Each scores `TUNING.meaning.bareScore`. */
  | { kind: "pages"; urls: readonly string[] }
  | { kind: "title"; clause: WordClause | PhraseClause | PrefixClause }
  | { kind: "not"; clause: Clause }
  /** `all` and `any` add up the scores of their matching clauses, and `best` takes the greatest. */
  | { kind: "all" | "any" | "best"; clauses: Clause[] };

/** One position's worth of the query, as the rerank and the highlights see it. */
export interface QueryWord {
  text: string;
  form: string;
  weight: number;
  /** The indexed words that count as this one. */
  forms: string[];
  isPrefix: boolean;
  /** Whether its form has a sign in front, which its other forms lack. */
  isSigned?: boolean;
  /** Whether it comes straight after the word before it in the plan. */
  follows: boolean;
}

/** Something that a page may have or lack: a word, a name, a phrase, or a choice of these. */
export interface QueryItem {
  clause: Clause;
  /** As it was typed. */
  text: string;
  weight: number;
  words: QueryWord[];
  /** The indexed word that shows a page to have it exactly as typed, if there is one. */
  exactForm: string | null;
  /** Whether it was typed in quotes or as a prefix, so that no other words can stand for it. */
  isLiteral?: boolean;
}

export interface QueryPlan {
  items: QueryItem[];
  /** These only add to the score of a page that the items match. */
  extras: WordClause[];
  /** Every hit must match each of these. */
  conditions: Clause[];
}

/** The words that are asked for, without filters and exclusions. */
export function askedText({ items }: QueryPlan): string {
  return items.map(({ text }) => text).join(" ");
}

export function wordsOf({ items }: QueryPlan): QueryWord[] {
  return items.flatMap(({ words }) => words);
}

export function scale(item: QueryItem, factor: number): void {
  const scaleClause = (clause: Clause): void => {
    if ("weight" in clause) clause.weight *= factor;
    else if ("clauses" in clause) clause.clauses.forEach(scaleClause);
  };
  scaleClause(item.clause);
  item.weight *= factor;
  for (const word of item.words) word.weight *= factor;
}
