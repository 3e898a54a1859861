import { isFunctionWord } from "../../analysis/function-words.ts";
import { sumOf } from "../../base/collections.ts";
import type { SearchRequest } from "../request.ts";
import type { Vocabulary } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import type { Clause, Item, Plan } from "./clauses.ts";
import { Synonyms } from "./synonyms.ts";
import { type Node, parseQuery } from "./syntax.ts";
import { TextItems } from "./text-items.ts";

type Parts = Pick<Plan, "items" | "conditions">;

/** Works out what a query asks of the index. */
export function planQuery(
  vocabulary: Vocabulary,
  { query, filter, match, synonyms }: Pick<SearchRequest, "query" | "filter" | "match" | "synonyms">,
): Plan {
  const texts = new TextItems(vocabulary);
  const planner = new Planner(texts, new Synonyms(synonyms));
  const { items, conditions } = planner.sequence(parseQuery(query), match !== "all");
  const extras = [...texts.extras];
  const filterClause = allOf(planner.sequence(parseQuery(filter), false));
  const glue = items.filter(({ clause, exactForm }) => clause.kind === "word" && isFunctionWord(exactForm ?? ""));
  if (glue.length < items.length) for (const item of glue) scale(item, TUNING.functionWord);
  return { items, extras, conditions: filterClause ? [...conditions, filterClause] : conditions };
}

class Planner {
  readonly #texts: TextItems;
  readonly #synonyms: Synonyms;

  constructor(texts: TextItems, synonyms: Synonyms) {
    this.#texts = texts;
    this.#synonyms = synonyms;
  }

  /** `partial` says that a page need not have all the items. */
  sequence(nodes: readonly Node[], partial: boolean): Parts {
    const all: Parts = { items: [], conditions: [] };
    for (let i = 0; i < nodes.length; ) {
      const synonym = this.#synonyms.matchAt(nodes, i);
      const typed = nodes.slice(i, i + (synonym?.length ?? 1));
      const parts = synonym ? this.#withSynonyms(typed, synonym.alternatives) : this.#node(nodes[i], partial);
      all.items.push(...parts.items);
      all.conditions.push(...parts.conditions);
      i += typed.length;
    }
    return all;
  }

  #node(node: Node, partial: boolean): Parts {
    const only = (...conditions: (Clause | undefined)[]): Parts => ({
      items: [],
      conditions: conditions.filter((c) => c !== undefined),
    });
    switch (node.kind) {
      case "text":
        return { items: this.#texts.ofText(node.text, partial), conditions: [] };
      case "phrase":
        return { items: this.#texts.ofPhrase(node.text), conditions: [] };
      case "prefix":
        return { items: this.#texts.ofPrefix(node.text, partial), conditions: [] };
      case "filter":
        return node.name === "intitle"
          ? only(...this.#inTitle(node.value))
          : only({ kind: "filter", name: node.name, value: node.value });
      case "not": {
        const clause = allOf(this.#node(node.node, false));
        return only(clause && { kind: "not", clause });
      }
      case "and":
        return this.sequence(node.nodes, partial);
      case "or":
        return choiceOf(
          "any",
          node.nodes.map((choice) => this.sequence([choice], false)),
        );
    }
  }

  #inTitle(value: string): Clause[] {
    const texts = this.#texts;
    const items = value.endsWith("*")
      ? texts.ofPrefix(value.slice(0, -1), false)
      : /\s/.test(value)
        ? texts.ofPhrase(value)
        : texts.ofText(value, false);
    const confine = (clause: Clause): Clause => {
      if (clause.kind === "word" || clause.kind === "phrase" || clause.kind === "prefix")
        return { kind: "title", clause };
      return "clauses" in clause ? { ...clause, clauses: clause.clauses.map(confine) } : clause;
    };
    return items.map(({ clause }) => confine(clause));
  }

  #withSynonyms(nodes: readonly Node[], alternatives: readonly string[]): Parts {
    const typed = nodes.flatMap((node) => this.#node(node, false).items);
    const typedWeight = sumOf(typed, ({ weight }) => weight);
    const others = alternatives.map((text) => {
      const items = /\s/.test(text.trim()) ? this.#texts.ofPhrase(text) : this.#texts.ofText(text, false);
      // A rare synonym must not outweigh the common word that was typed.
      const factor = (TUNING.synonym * typedWeight) / sumOf(items, ({ weight }) => weight);
      for (const item of items) scale(item, factor);
      return items;
    });
    const choice = choiceOf(
      "best",
      [typed, ...others].map((items) => ({ items, conditions: [] })),
    );
    for (const item of choice.items) item.text = typed.map(({ text }) => text).join(" ");
    return choice;
  }
}

function allOf({ items, conditions }: Parts): Clause | undefined {
  const clauses = [...items.map(({ clause }) => clause), ...conditions];
  return clauses.length > 1 ? { kind: "all", clauses } : clauses[0];
}

function choiceOf(kind: "any" | "best", choices: readonly Parts[]): Parts {
  const clause: Clause = { kind, clauses: choices.flatMap((choice) => allOf(choice) ?? []) };
  const worded = choices.filter(({ items }) => items.length > 0);
  if (worded.length === 0) return { items: [], conditions: clause.clauses.length > 0 ? [clause] : [] };
  for (const { items } of worded.slice(1)) items[0].words[0].follows = false;
  const item: Item = {
    clause,
    text: worded.map(({ items }) => items.map(({ text }) => text).join(" ")).join(" OR "),
    weight: Math.max(...worded.map(({ items }) => sumOf(items, ({ weight }) => weight))),
    words: worded.flatMap(({ items }) => items.flatMap(({ words }) => words)),
    exactForm: null,
  };
  return { items: [item], conditions: [] };
}

function scale(item: Item, factor: number): void {
  const scaleClause = (clause: Clause): void => {
    if ("weight" in clause) clause.weight *= factor;
    else if ("clauses" in clause) clause.clauses.forEach(scaleClause);
  };
  scaleClause(item.clause);
  item.weight *= factor;
  for (const word of item.words) word.weight *= factor;
}
