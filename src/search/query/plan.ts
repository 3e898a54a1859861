import { isFunctionWord } from "../../analysis/function-words.ts";
import { formsOf } from "../../analysis/tokens.ts";
import { sumOf } from "../../base/collections.ts";
import type { SearchRequest } from "../request.ts";
import type { Vocabulary } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { type Clause, type QueryItem, type QueryPlan, scale } from "./clauses.ts";
import { alsoAsOneWord } from "./compounds.ts";
import { parseQuery, type QueryNode } from "./syntax.ts";
import { QueryTextPlanner } from "./text-items.ts";

type Parts = Pick<QueryPlan, "items" | "conditions">;

/** Works out what a query asks of the index. `options` are the dashed words in it that are text. */
export function planQuery(
  vocabulary: Vocabulary,
  { query, filter, match, synonyms }: Pick<SearchRequest, "query" | "filter" | "match" | "synonyms">,
  options?: ReadonlySet<string>,
): QueryPlan {
  const synonymMap = SynonymMap.of(synonyms);
  const strict = new QueryPlanner(new QueryTextPlanner(vocabulary, false), synonymMap);
  const texts = new QueryTextPlanner(vocabulary, true);
  const planner = new QueryPlanner(texts, synonymMap, strict);
  const { items, conditions } = planner.sequence(parseQuery(query, options), match !== "all");
  for (let i = 1; i < items.length; i++) alsoAsOneWord(vocabulary, items[i - 1], items[i]);
  const filterClause = filter === "" ? undefined : allOf(strict.sequence(parseQuery(filter), false));
  const functionWords = items.filter(
    ({ clause, exactForm }) => clause.kind !== "prefix" && isFunctionWord(exactForm ?? ""),
  );
  if (functionWords.length < items.length) for (const item of functionWords) scale(item, TUNING.functionWord);
  return { items, extras: texts.extras, conditions: filterClause ? [...conditions, filterClause] : conditions };
}

class QueryPlanner {
  readonly #texts: QueryTextPlanner;
  readonly #synonyms: SynonymMap;
  readonly #strict: QueryPlanner;

  /** `strict` plans what is left out. By default this one does. */
  constructor(texts: QueryTextPlanner, synonyms: SynonymMap, strict?: QueryPlanner) {
    this.#strict = strict ?? this;
    this.#texts = texts;
    this.#synonyms = synonyms;
  }

  /** `partial` says that a page need not have all the items. */
  sequence(nodes: readonly QueryNode[], partial: boolean): Parts {
    const all: Parts = { items: [], conditions: [] };
    for (let i = 0; i < nodes.length; ) {
      const synonym = this.#synonyms.matchAt(nodes, i);
      const typed = nodes.slice(i, i + (synonym?.length ?? 1));
      const parts = synonym ? this.#withSynonyms(typed, synonym.alternatives) : this.#node(nodes[i], partial);
      all.items.push(...parts.items);
      all.conditions.push(...parts.conditions);
      i += typed.length;
    }
    const marks = all.items.filter((item) => this.#texts.isPunctuation(item));
    if (marks.length === all.items.length) return all;
    for (const { clause } of marks) if (clause.kind === "word") this.#texts.extras.push(clause);
    return { ...all, items: all.items.filter((item) => !marks.includes(item)) };
  }

  #node(node: QueryNode, partial: boolean): Parts {
    const only = (...conditions: (Clause | undefined)[]): Parts => ({
      items: [],
      conditions: conditions.filter((c) => c !== undefined),
    });
    switch (node.kind) {
      case "text":
        return { items: this.#texts.ofText(node.text, partial), conditions: [] };
      case "phrase":
        return { items: this.#texts.ofPhrase(node.text).map(asLiteral), conditions: [] };
      case "prefix":
        return { items: this.#texts.ofPrefix(node.text, partial).map(asLiteral), conditions: [] };
      case "filter":
        return node.name === "intitle"
          ? only(...this.#strict.#inTitle(node.value))
          : only({ kind: "filter", name: node.name, value: node.value });
      case "not": {
        const clause = allOf(this.#strict.#node(node.node, false));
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

  #withSynonyms(nodes: readonly QueryNode[], alternatives: readonly string[]): Parts {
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

function asLiteral(item: QueryItem): QueryItem {
  return Object.assign(item, { isLiteral: true });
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
  const item: QueryItem = {
    clause,
    text: worded.map(({ items }) => items.map(({ text }) => text).join(" ")).join(" OR "),
    weight: Math.max(...worded.map(({ items }) => sumOf(items, ({ weight }) => weight))),
    words: worded.flatMap(({ items }) => items.flatMap(({ words }) => words)),
    exactForm: null,
    isLiteral: choices.some(
      ({ items, conditions }) => conditions.length > 0 || items.some(({ isLiteral }) => isLiteral),
    ),
  };
  return { items: [item], conditions: [] };
}

/** Some words of the query, and the other ways in which the owner says them. */
interface SynonymMatch {
  length: number;
  alternatives: string[];
}

/** Finds an owner's synonyms among the plain words of a query. */
export class SynonymMap {
  static readonly #known = new WeakMap<object, SynonymMap>();
  readonly #groups = new Map<string, string[]>();
  #longest = 0;

  /** A search plans several queries, and need not tokenise all synonyms for each. */
  static of(groups: readonly (readonly string[])[]): SynonymMap {
    const map = SynonymMap.#known.get(groups) ?? new SynonymMap(groups);
    SynonymMap.#known.set(groups, map);
    return map;
  }

  private constructor(groups: readonly (readonly string[])[]) {
    for (const group of groups) {
      for (const member of group) {
        const forms = formsOf(member);
        const key = forms.join(" ");
        this.#groups.set(key, [...(this.#groups.get(key) ?? []), ...group.filter((other) => other !== member)]);
        this.#longest = Math.max(this.#longest, forms.length);
      }
    }
  }

  has(form: string): boolean {
    return [...this.#groups.keys()].some((key) => key.split(" ").includes(form));
  }

  /** The longest run of nodes from `start` on that has synonyms. */
  matchAt(nodes: readonly QueryNode[], start: number): SynonymMatch | undefined {
    let match: SynonymMatch | undefined;
    const forms: string[] = [];
    for (const [i, node] of nodes.slice(start, start + this.#longest).entries()) {
      if (node.kind !== "text" || formsOf(node.text).length === 0) break;
      forms.push(...formsOf(node.text));
      const alternatives = this.#groups.get(forms.join(" "));
      if (alternatives) match = { length: i + 1, alternatives };
    }
    return match;
  }
}
