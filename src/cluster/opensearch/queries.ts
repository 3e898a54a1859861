// From a plan's clauses to OpenSearch's query language.

import { sumOf } from "../../base/collections.ts";
import { FIRST_WORD } from "../../index/terms/row-format.ts";
import type { Clause, PhraseClause, PrefixClause, QueryPlan, WordClause } from "../../search/query/clauses.ts";
import { type Condition, conditionsOf } from "../../search/query/conditions.ts";
import type { Vocabulary } from "../../search/searcher.ts";
import { TUNING } from "../../search/tuning.ts";
import type { Source } from "../../storage/sources.ts";
import { documentId, featureOf, NEXT_POSITION } from "./mapping.ts";
import type { VisitorFilter } from "./visitor-filter.ts";

/** How many of the words that a prefix stands for are scored. Any other earns what a rare occurrence would. */
const SCORED_COMPLETIONS = 24;

export function termQuery(term: string): object {
  return { term: { [term < FIRST_WORD ? "terms" : "text"]: term } };
}

/** An impact may be due to anchor text alone. For a visitor, that counts only if it is on one of their pages. */
export function impactQuery(term: string, boost: number, visitor: VisitorFilter | undefined): object {
  const impact = { rank_feature: { field: `impacts.${featureOf(term)}`, linear: {}, boost } };
  if (!visitor) return impact;
  const { ids, query } = visitor.called(term);
  return {
    bool: { must: impact, filter: ids.size > 0 ? { bool: { should: [termQuery(term), query] } } : termQuery(term) },
  };
}

function best(queries: readonly object[]): object {
  return queries.length === 1 ? queries[0] : queries.length === 0 ? { match_none: {} } : { dis_max: { queries } };
}

function timesPrior(query: object, boost: number): object {
  return { function_score: { query, field_value_factor: { field: "prior" }, boost } };
}

function constant(filter: object): object {
  return { constant_score: { filter } };
}

/** With what OpenSearch's own BM25 takes for a word's IDF, which it counts over all pages. */
type Words = Pick<Vocabulary, "docFrequency" | "completionsOf"> & { indexIdf(form: string): number };

export class QueryTranslator {
  readonly #vocabulary: Words;
  readonly #visitor: VisitorFilter | undefined;
  readonly #sources: () => readonly Source[];

  constructor(vocabulary: Words, sources: () => readonly Source[], visitor: VisitorFilter | undefined) {
    this.#visitor = visitor;
    this.#vocabulary = vocabulary;
    this.#sources = sources;
  }

  /** Each item is named by its index, so that a hit says which it has. `least` of them must match. */
  query({ items, extras, conditions }: QueryPlan, least: number, ...filters: object[]): object {
    const filter = [...conditions.map((clause) => this.#clause(clause, false)), ...filters];
    if (items.length === 0) return timesPrior(constant({ bool: { filter } }), 1);
    const should = items.map(({ clause }, i) => ({ bool: { must: this.#clause(clause, true), _name: String(i) } }));
    const query = { bool: { should, minimum_should_match: least, filter } };
    return extras.length === 0
      ? query
      : { bool: { must: query, should: extras.map((extra) => this.#word(extra, true)) } };
  }

  /** Undefined if every page would pass. */
  filter(conditions: readonly Clause[]): object | undefined {
    const filter = conditions.map((clause) => this.#clause(clause, false)).concat(this.#visitor?.query ?? []);
    return filter.length > 0 ? { bool: { filter } } : undefined;
  }

  /** One that `scores` also matches by anchor text. */
  #clause(clause: Clause, scores: boolean): object {
    switch (clause.kind) {
      case "word":
        return this.#word(clause, scores);
      case "phrase":
        return this.#phrase(clause, scores);
      case "prefix":
        return this.#prefix(clause, scores);
      case "filter":
        return { bool: { filter: conditionsOf(clause).map((condition) => this.#condition(condition)) } };
      case "pages":
        return {
          constant_score: { filter: { ids: { values: clause.urls.map(documentId) } }, boost: TUNING.meaning.bareScore },
        };
      case "title":
        return { bool: { filter: this.#inTitle(clause.clause) } };
      case "not":
        return { bool: { must_not: this.#clause(clause.clause, false) } };
      default: {
        const queries = clause.clauses.map((inner) => this.#clause(inner, scores));
        return clause.kind === "best"
          ? best(queries)
          : { bool: { [clause.kind === "all" ? "must" : "should"]: queries } };
      }
    }
  }

  #word(clause: WordClause, scores: boolean): object {
    return best(
      this.#termsOf(clause).map((term) => (scores ? impactQuery(term, clause.weight, this.#visitor) : termQuery(term))),
    );
  }

  /** The stems have every page of the word's own form. Beside one that pages have, the others only use up clauses. */
  #termsOf({ stems, exact }: WordClause): string[] {
    const used = stems.filter((stem) => this.#vocabulary.docFrequency(stem) > 0);
    return [...(used.length > 0 ? used : stems), ...exact.slice(stems.length > 0 ? 1 : 0)];
  }

  #phrase({ forms, weight, loose }: PhraseClause, scores: boolean): object {
    const [inText, inParts] = ["text", "parts"].map((field) => phraseIn(field, forms));
    if (!scores) return best(loose ? [inText, inParts] : [inText]);
    // OpenSearch multiplies by the sum of the words' IDFs itself.
    const idf = sumOf(forms, (form) => this.#vocabulary.indexIdf(form));
    const apart = timesPrior(inText, weight / idf);
    return loose ? best([apart, timesPrior(constant(inParts), TUNING.uncountedShare * weight)]) : apart;
  }

  #prefix({ prefix, weight }: PrefixClause, scores: boolean): object {
    const any = { prefix: { text: prefix } };
    if (!scores) return any;
    const commonest = this.#vocabulary.completionsOf(prefix).slice(0, SCORED_COMPLETIONS);
    return best([
      timesPrior(constant(any), (TUNING.uncountedShare * weight) / 2),
      ...commonest.map(([form]) => impactQuery(form, weight, this.#visitor)),
    ]);
  }

  #inTitle(clause: WordClause | PhraseClause | PrefixClause): object {
    if (clause.kind === "word") return { terms: { title: this.#termsOf(clause) } };
    return clause.kind === "phrase" ? phraseIn("title", clause.forms) : { prefix: { title: clause.prefix } };
  }

  #condition(condition: Condition): object {
    switch (condition.kind) {
      case "keyword": {
        const { term, prefix } = condition;
        return best([...(term ? [termQuery(term)] : []), ...(prefix ? [{ prefix: { terms: prefix } }] : [])]);
      }
      case "path":
        return pathQuery(condition.path);
      case "address":
        return { wildcard: { address: `*${condition.text.replace(/[*?\\]/g, "\\$&")}*` } };
      case "source":
        return {
          terms: {
            sources: this.#sources()
              .filter(condition.isNamed)
              .map(({ id }) => id),
          },
        };
      default:
        return { range: { date: { [condition.kind === "before" ? "lt" : "gte"]: condition.start } } };
    }
  }
}

function phraseIn(field: string, forms: readonly string[]): object {
  return { match_phrase: { [field]: forms.join(NEXT_POSITION) } };
}

function pathQuery(path: string): object {
  if (path.endsWith("/")) return best([{ term: { path: path.slice(0, -1) } }, { prefix: { path } }]);
  return { regexp: { path: `${path.replace(/[^\w\u0080-\uffff]/g, "\\$&")}([/?].*|\\.[a-z]+)?` } };
}
