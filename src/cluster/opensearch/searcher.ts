import { BatchLoader, runInRounds, type Stage } from "../../base/batch-loader.ts";
import { ByteReader } from "../../base/bytes.ts";
import { addTo } from "../../base/collections.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import { Outline } from "../../index/outline.ts";
import type { PageText } from "../../search/catalog.ts";
import { commonestFirst, MAX_FACET_VALUES } from "../../search/facets.ts";
import type { NearPage, QueryVector } from "../../search/meaning.ts";
import { PositionRunsWriter } from "../../search/position-runs.ts";
import { type Clause, type QueryPlan, type QueryWord, wordsOf } from "../../search/query/clauses.ts";
import { priorOf } from "../../search/scoring/bm25f.ts";
import {
  EXACT_TOTAL,
  type Match,
  type MatchDetails,
  type MatchEvidence,
  type Occurrence,
  type PageFacts,
  type RetrievalOptions,
  type Retrieved,
  type Searcher,
} from "../../search/searcher.ts";
import type { Facets } from "../../search/types.ts";
import type { Source } from "../../storage/sources.ts";
import type { PageForHit } from "../postgres/index-metadata.ts";
import { bucketField, columns, type RawHit, requestOf, type SearchResponse, termVectorIn } from "./client.ts";
import { documentId, type Facts, fromColumn } from "./mapping.ts";
import { QueryTranslator } from "./queries.ts";
import { bucketOf, type TermVector, type WordEntry } from "./term-vector.ts";
import { nearestRequest } from "./vectors.ts";
import type { VisitorFilter } from "./visitor-filter.ts";
import type { IndexSummary } from "./vocabulary.ts";
import { OpenSearchVocabulary } from "./vocabulary.ts";

const FACETS = Object.fromEntries(
  ["site", "sources", "type", "language"].map((field) => [field, { terms: { field, size: MAX_FACET_VALUES } }]),
);
/** A list of unnamed filters is answered with a list of buckets, as terms are. */
const DATED = { filters: { filters: [{ exists: { field: "date" } }] } };

interface Remote {
  search(requests: string[]): Promise<SearchResponse[]>;
  visitor: VisitorFilter | undefined;
  /** What the index was like when it was last asked, and what it is like now. */
  lastSummary: IndexSummary;
  summary(): Promise<IndexSummary>;
  sources(): Promise<Source[]>;
  pages(ids: number[]): Promise<(PageForHit | null)[]>;
  nearestAmong(ids: number[], query: QueryVector): Promise<NearPage[]>;
}

interface FoundPage {
  facts: PageFacts;
  score: number;
  outline: Outline;
  termVector: TermVector;
  /** The indexes of the plan's items that it has. */
  items: readonly string[];
}

type RemoteMatch = Match & FoundPage;

/** One search on OpenSearch. What it does not know yet it answers with a guess, so it is used only through `run`. */
export class OpenSearchSearcher implements Searcher {
  readonly vocabulary: OpenSearchVocabulary;
  readonly #translator: QueryTranslator;
  readonly #summary: () => IndexSummary;
  readonly #sources: () => readonly Source[];
  readonly #retrievals: BatchLoader<string, { answer: SearchResponse; pages: FoundPage[] }>;
  readonly #texts: BatchLoader<number, { text: PageText; sources: string[] } | null>;
  readonly #neighbours: BatchLoader<string, NearPage[]>;
  /** By the request for their neighbours. */
  readonly #vectors = new Map<string, QueryVector>();
  readonly #visitor: VisitorFilter | undefined;
  readonly #stages: Stage[];

  constructor(remote: Remote) {
    const summaries = new BatchLoader(async () => [await remote.summary()]);
    const sources = new BatchLoader(async () => [await remote.sources()]);
    const { visitor } = remote;
    const search = (requests: string[]): Promise<SearchResponse[]> =>
      remote.search(visitor ? requests.map((request) => visitor.restrict(request)) : requests);
    const [counts, tests] = [new BatchLoader(search), new BatchLoader(search)];
    const wholeCounts = visitor ? new BatchLoader(remote.search) : counts;
    this.#visitor = visitor;
    this.#summary = () => summaries.get(0) ?? remote.lastSummary;
    this.#sources = () => sources.get(0) ?? [];
    this.#retrievals = new BatchLoader(async (requests) =>
      (await search(requests)).map((answer) => ({ answer, pages: answer.hits.hits.map(toFoundPage) })),
    );
    this.#texts = new BatchLoader(async (ids) =>
      (await remote.pages(ids)).map(
        (page) => page && { ...page, text: new StoredDocument(page.document, page.template) },
      ),
    );
    this.#neighbours = new BatchLoader(async (requests) => {
      const answers = await remote.search(requests);
      const idsIn = ({ hits }: SearchResponse): number[] => hits.hits.map((hit) => factsIn(hit)[0]);
      const vectors = requests.flatMap((request) => this.#vectors.get(request) ?? []);
      return Promise.all(answers.map((answer, i) => remote.nearestAmong(idsIn(answer), vectors[i])));
    });
    this.#stages = [
      [summaries, sources, ...new Set([counts, wholeCounts])],
      [tests, this.#neighbours],
      [this.#retrievals],
      [this.#texts],
    ];
    this.vocabulary = new OpenSearchVocabulary({
      statistics: () => this.#summary().statistics,
      counts,
      tests,
      visitor,
      wholeCounts,
      formsOf: (stem) =>
        this.#retrievals.values().flatMap(({ pages }) => pages.flatMap((page) => page.termVector.formsOf(stem))),
    });
    this.#translator = new QueryTranslator(this.vocabulary, this.#sources, visitor);
  }

  run<Result>(work: (searcher: Searcher) => Result): Promise<Result> {
    return runInRounds(() => work(this), this.#stages);
  }

  retrieve(
    plan: QueryPlan,
    { size, needsAll, byDate, facets, countUpTo = EXACT_TOTAL, isReranked = true }: RetrievalOptions,
  ): Retrieved {
    const isEmpty = plan.items.length + plan.conditions.length === 0;
    const found = this.#retrievals.get(
      requestOf({
        query: isEmpty ? { match_none: {} } : this.#translator.query(plan, needsAll ? plan.items.length : 1),
        size,
        sort: [byDate ? { date: { order: "desc", missing: "_last" } } : "_score", "url"],
        track_scores: true,
        track_total_hits: facets || byDate || countUpTo + 1,
        ...columns("facts", ...(isReranked ? this.#bucketsFor(plan) : [])),
        aggs: facets ? { ...FACETS, dated: DATED } : undefined,
      }),
    );
    const total = found?.answer.hits.total ?? { value: 0, relation: "eq" };
    const keyOf = ({ facts, score }: FoundPage): number => (byDate ? (facts.date ?? Number.NEGATIVE_INFINITY) : score);
    return {
      matches: found?.pages.map((page) => ({ ...page, key: keyOf(page) })) ?? [],
      total: total.value,
      totalIsExact: total.relation === "eq",
      ...(facets && {
        facets: this.#facetsIn(found?.answer),
        dated: found?.answer.aggregations.dated.buckets[0].doc_count ?? 0,
      }),
    };
  }

  hasFullMatch(plan: QueryPlan): boolean {
    const { items, conditions } = plan;
    return items.length + conditions.length > 0 && this.vocabulary.hasMatch(this.#translator.query(plan, items.length));
  }

  pageAt(url: string, plan: QueryPlan): RemoteMatch | undefined {
    const query = this.#translator.query(plan, 0, { ids: { values: [documentId(url)] } });
    const page = this.#retrievals.get(requestOf({ query, ...columns("facts", ...this.#bucketsFor(plan)) }))?.pages[0];
    return page && { ...page, score: 0, key: 0 };
  }

  nearest(query: QueryVector, conditions: readonly Clause[]): NearPage[] {
    const request = requestOf({ ...nearestRequest(query, this.#translator.filter(conditions)), ...columns("facts") });
    this.#vectors.set(request, query);
    return this.#neighbours.get(request) ?? [];
  }

  hasManyHosts(): boolean {
    return this.#summary().hasManyHosts;
  }

  factsOf(match: RemoteMatch): PageFacts {
    return match.facts;
  }

  evidenceOf(plan: QueryPlan, matches: readonly RemoteMatch[]): MatchEvidence[] {
    return matches.map(({ outline, items }) => ({
      outline,
      hasItem: plan.items.map((_, i) => items.includes(String(i))),
    }));
  }

  detailsOf(plan: QueryPlan, matches: readonly RemoteMatch[]): MatchDetails[] {
    const runs = new PositionRunsWriter();
    return matches.map((match) => {
      const { termVector } = match;
      for (const [word, { form, forms, isPrefix }] of wordsOf(plan).entries()) {
        for (const isExact of [true, false]) {
          runs.startRun(word, isExact);
          for (const position of termVector.positionsOf(isExact && !isPrefix ? [form] : forms))
            runs.list.push(position);
          runs.endRun();
        }
      }
      const exact = plan.items.map(({ exactForm }) =>
        exactForm === null ? undefined : this.#wordIn(match, exactForm),
      );
      return {
        hasExact: exact.map((word) => word !== undefined),
        inAnchors: exact.map((word) => word?.inAnchors ?? 0),
        positions: runs.endPage(),
      };
    });
  }

  occurrencesOf({ forms }: QueryWord, match: RemoteMatch): { inContent: Occurrence[]; inAnchors: number } {
    const inContent = forms.flatMap((form) => this.#wordIn(match, form) ?? []);
    return { inContent, inAnchors: inContent.reduce((sum, { inAnchors }) => sum + inAnchors, 0) };
  }

  textOf(id: number): PageText | null {
    return this.#texts.get(id)?.text ?? null;
  }

  sourcesOf(id: number): string[] {
    return this.#texts.get(id)?.sources ?? [];
  }

  /** Less the anchor text that no page of the visitor's has given it. */
  #wordIn({ termVector, facts }: RemoteMatch, form: string): WordEntry | undefined {
    const word = termVector.word(form);
    if (!word?.inAnchors || !this.#visitor || this.#visitor.called(form).ids.has(facts.id)) return word;
    return word.count > 0 ? { ...word, inAnchors: 0 } : undefined;
  }

  /** The term vector buckets that a plan needs. A word's other forms are in the buckets of its stems. */
  #bucketsFor(plan: QueryPlan): string[] {
    const { statistics } = this.vocabulary;
    const terms = wordsOf(plan).flatMap(({ text, form, forms }) => {
      const stems = statistics.stemTermsOf(text, form);
      const learnt = new Set(stems.flatMap((stem) => this.vocabulary.formsOf(stem)));
      return [form, ...stems, ...forms.filter((other) => !learnt.has(other))];
    });
    return [...new Set(terms.filter(Boolean).map(bucketOf))].sort().map(bucketField);
  }

  #facetsIn(answer: SearchResponse | undefined): Facets {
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

function factsIn(hit: RawHit): Facts {
  return JSON.parse(fromColumn(hit.fields?.facts[0] ?? ""));
}

function toFoundPage(hit: RawHit): FoundPage {
  const [id, url, date, quality, popularity, outline] = factsIn(hit);
  const bytes = new Uint8Array(Buffer.from(outline, "base64"));
  return {
    facts: { id, url, date, quality, popularity, prior: priorOf(quality, popularity) },
    score: hit._score ?? 0,
    outline: new Outline(new ByteReader(bytes), bytes.length),
    termVector: termVectorIn(hit),
    items: hit.matched_queries ?? [],
  };
}
