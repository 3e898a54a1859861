import { ByteReader } from "../../base/bytes.ts";
import { addTo } from "../../base/collections.ts";
import { StoredDocument } from "../../extract/stored-document.ts";
import { Outline } from "../../index/outline.ts";
import type { PageText } from "../../search/catalog.ts";
import { commonestFirst, MAX_FACET_VALUES } from "../../search/facets.ts";
import { type Plan, type QueryWord, wordsOf } from "../../search/query/clauses.ts";
import { priorOf } from "../../search/scoring/bm25f.ts";
import {
  type Evidence,
  EXACT_TOTAL,
  type Match,
  type Occurrence,
  type PageFacts,
  type Retrieval,
  type Retrieved,
  type Searcher,
} from "../../search/searcher.ts";
import type { Facets } from "../../search/types.ts";
import type { Source } from "../../store/sources.ts";
import type { PageForHit } from "../postgres/index-records.ts";
import { type Concordance, shelfOf } from "./concordance.ts";
import { Lookup, replay, type Stage } from "./lookups.ts";
import { documentId, type Facts, fromColumn } from "./mapping.ts";
import { Translator } from "./queries.ts";
import { type Answer, columns, concordanceIn, type RawHit, requestOf, shelfField } from "./searches.ts";
import type { Summary } from "./summary.ts";
import { RemoteVocabulary } from "./vocabulary.ts";

const FACETS = Object.fromEntries(
  ["site", "sources", "type", "language"].map((field) => [field, { terms: { field, size: MAX_FACET_VALUES } }]),
);

export interface Remote {
  search(requests: string[]): Promise<Answer[]>;
  /** What the index was like when it was last asked, and what it is like now. */
  lastSummary: Summary;
  summary(): Promise<Summary>;
  sources(): Promise<Source[]>;
  pages(ids: number[]): Promise<(PageForHit | null)[]>;
}

interface FoundPage {
  facts: PageFacts;
  score: number;
  outline: Outline;
  concordance: Concordance;
  /** The indexes of the plan's items that it has. */
  items: readonly string[];
}

type RemoteMatch = Match & FoundPage;

/** One search on OpenSearch. What it does not know yet it answers with a guess, so it is used only through `run`. */
export class RemoteSearcher implements Searcher {
  readonly vocabulary: RemoteVocabulary;
  readonly #translator: Translator;
  readonly #summary: () => Summary;
  readonly #sources: () => readonly Source[];
  readonly #retrievals: Lookup<string, { answer: Answer; pages: FoundPage[] }>;
  readonly #texts: Lookup<number, { text: PageText; sources: string[] } | null>;
  readonly #stages: Stage[];

  constructor(remote: Remote) {
    const summaries = new Lookup(async () => [await remote.summary()]);
    const sources = new Lookup(async () => [await remote.sources()]);
    const [counts, tests] = [new Lookup(remote.search), new Lookup(remote.search)];
    this.#summary = () => summaries.get(0) ?? remote.lastSummary;
    this.#sources = () => sources.get(0) ?? [];
    this.#retrievals = new Lookup(async (requests) =>
      (await remote.search(requests)).map((answer) => ({ answer, pages: answer.hits.hits.map(toFoundPage) })),
    );
    this.#texts = new Lookup(async (ids) =>
      (await remote.pages(ids)).map(
        (page) => page && { ...page, text: new StoredDocument(page.document, page.template) },
      ),
    );
    this.#stages = [[summaries, sources, counts], [tests], [this.#retrievals], [this.#texts]];
    this.vocabulary = new RemoteVocabulary({
      statistics: () => this.#summary().statistics,
      counts,
      tests,
      formsOf: (stem) =>
        this.#retrievals.values().flatMap(({ pages }) => pages.flatMap((page) => page.concordance.formsOf(stem))),
    });
    this.#translator = new Translator(this.vocabulary, this.#sources);
  }

  run<Result>(work: (searcher: Searcher) => Result): Promise<Result> {
    return replay(() => work(this), this.#stages);
  }

  retrieve(
    plan: Plan,
    { size, needsAll, byDate, facets, countUpTo = EXACT_TOTAL, isJudged = true }: Retrieval,
  ): Retrieved {
    const isEmpty = plan.items.length + plan.conditions.length === 0;
    const found = this.#retrievals.get(
      requestOf({
        query: isEmpty ? { match_none: {} } : this.#translator.query(plan, needsAll ? plan.items.length : 1),
        size,
        sort: [byDate ? { date: { order: "desc", missing: "_last" } } : "_score", "url"],
        track_scores: true,
        track_total_hits: facets || byDate || countUpTo + 1,
        ...columns("facts", ...(isJudged ? this.#shelvesFor(plan) : [])),
        aggs: facets ? FACETS : undefined,
      }),
    );
    const total = found?.answer.hits.total ?? { value: 0, relation: "eq" };
    const keyOf = ({ facts, score }: FoundPage): number => (byDate ? (facts.date ?? Number.NEGATIVE_INFINITY) : score);
    return {
      matches: found?.pages.map((page) => ({ ...page, key: keyOf(page) })) ?? [],
      total: total.value,
      totalIsExact: total.relation === "eq",
      ...(facets && { facets: this.#facetsIn(found?.answer) }),
    };
  }

  hasFullMatch(plan: Plan): boolean {
    const { items, conditions } = plan;
    return items.length + conditions.length > 0 && this.vocabulary.hasMatch(this.#translator.query(plan, items.length));
  }

  pageAt(url: string, plan: Plan): RemoteMatch | undefined {
    const query = this.#translator.query(plan, 0, { ids: { values: [documentId(url)] } });
    const page = this.#retrievals.get(requestOf({ query, ...columns("facts", ...this.#shelvesFor(plan)) }))?.pages[0];
    return page && { ...page, score: 0, key: 0 };
  }

  hasManyHosts(): boolean {
    return this.#summary().hasManyHosts;
  }

  factsOf(match: RemoteMatch): PageFacts {
    return match.facts;
  }

  evidenceOf(plan: Plan, matches: readonly RemoteMatch[]): Evidence[] {
    const words = wordsOf(plan);
    return matches.map(({ outline, concordance, items }) => {
      const hasItem = plan.items.map((_, i) => items.includes(String(i)));
      return {
        outline,
        hasItem,
        hasExact: plan.items.map(({ exactForm }, i) =>
          exactForm === null ? hasItem[i] : concordance.word(exactForm) !== undefined,
        ),
        positions: words.map(({ forms }) => concordance.positionsOf(forms)),
        exactPositions: words.map(({ form, forms, isPrefix }) => concordance.positionsOf(isPrefix ? forms : [form])),
      };
    });
  }

  occurrencesOf({ forms }: QueryWord, { concordance }: RemoteMatch): { inContent: Occurrence[]; inAnchors: number } {
    const inContent = forms.flatMap((form) => concordance.word(form) ?? []);
    return { inContent, inAnchors: inContent.reduce((sum, { inAnchors }) => sum + inAnchors, 0) };
  }

  textOf(id: number): PageText | null {
    return this.#texts.get(id)?.text ?? null;
  }

  sourcesOf(id: number): string[] {
    return this.#texts.get(id)?.sources ?? [];
  }

  /** A word's other forms are on its stems' shelves, or are among its `forms` before any page has been found. */
  #shelvesFor(plan: Plan): string[] {
    const { statistics } = this.vocabulary;
    const terms = wordsOf(plan).flatMap(({ text, form, forms }) => {
      const stems = statistics.stemTermsOf(text, form);
      const learnt = new Set(stems.flatMap((stem) => this.vocabulary.formsOf(stem)));
      return [form, ...stems, ...forms.filter((other) => !learnt.has(other))];
    });
    return [...new Set(terms.filter(Boolean).map(shelfOf))].sort().map(shelfField);
  }

  #facetsIn(answer: Answer | undefined): Facets {
    const names = new Map(this.#sources().map(({ id, name }) => [String(id), name]));
    const countsOf = (field: string, nameOf = (key: string): string | undefined => key): Record<string, number> => {
      const counts = new Map<string, number>();
      for (const { key, doc_count } of answer?.aggregations[field].buckets ?? []) {
        const name = nameOf(key);
        if (name !== undefined) addTo(counts, name, doc_count);
      }
      return commonestFirst([...counts]);
    };
    return {
      site: countsOf("site"),
      source: countsOf("sources", (id) => names.get(id)),
      type: countsOf("type"),
      language: countsOf("language"),
    };
  }
}

function toFoundPage(hit: RawHit): FoundPage {
  const [id, url, date, quality, popularity, outline]: Facts = JSON.parse(fromColumn(hit.fields?.facts[0] ?? ""));
  const bytes = new Uint8Array(Buffer.from(outline, "base64"));
  return {
    facts: { id, url, date, quality, popularity, prior: priorOf(quality, popularity) },
    score: hit._score ?? 0,
    outline: new Outline(new ByteReader(bytes), bytes.length),
    concordance: concordanceIn(hit),
    items: hit.matched_queries ?? [],
  };
}
