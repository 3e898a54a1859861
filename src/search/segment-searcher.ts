import { sumOf } from "../base/collections.ts";
import { END } from "../index/postings/format.ts";
import type { PageCatalog, PageText } from "./catalog.ts";
import { countDated, countFacets } from "./facets.ts";
import type { NearPage, QueryVector } from "./meaning.ts";
import type { Clause, QueryPlan, QueryWord } from "./query/clauses.ts";
import { type Candidate, urlOf } from "./scoring/collector.ts";
import { gatherDetails, gatherEvidence } from "./scoring/evidence.ts";
import { matchesIn } from "./scoring/matches.ts";
import { hasFullMatch, retrieve, type Shortlister } from "./scoring/retrieve.ts";
import { ScorerFactory } from "./scoring/scorer-factory.ts";
import type {
  MatchDetails,
  MatchEvidence,
  Occurrence,
  PageFacts,
  RetrievalOptions,
  Retrieved,
  Searcher,
} from "./searcher.ts";
import type { IndexSnapshot } from "./snapshot.ts";
import type { SegmentVocabulary } from "./vocabulary.ts";

/** Searches itsy's own segments. The stemmers of the snapshot's languages must be loaded. */
export class SegmentSearcher implements Searcher {
  readonly vocabulary: SegmentVocabulary;
  readonly #snapshot: IndexSnapshot;
  readonly #catalog: PageCatalog;
  readonly #scorerFactory: ScorerFactory;
  readonly #shortlister: Shortlister | undefined;

  /** `presence` is the share of its weight that a clause earns by matching at all. */
  constructor(vocabulary: SegmentVocabulary, catalog: PageCatalog, presence: number, shortlister?: Shortlister) {
    this.#shortlister = shortlister;
    this.vocabulary = vocabulary;
    this.#snapshot = vocabulary.snapshot;
    this.#catalog = catalog;
    this.#scorerFactory = new ScorerFactory(this.vocabulary, catalog, presence);
  }

  retrieve(plan: QueryPlan, { needsAll, facets, ...options }: RetrievalOptions): Retrieved {
    // Facets need every match, which is found far sooner without its score. That gives the total too.
    const { candidates, total, totalIsExact } = retrieve(
      this.#scorerFactory,
      plan,
      needsAll,
      facets ? { ...options, countUpTo: 0 } : options,
      this.#shortlister,
    );
    if (!facets) return { total, totalIsExact, matches: candidates };
    const matches = this.#snapshot.views.map((view) => matchesIn(this.#scorerFactory, view, plan, needsAll));
    return {
      total: sumOf(matches, (docs) => docs.count()),
      totalIsExact: true,
      matches: candidates,
      facets: countFacets(this.#snapshot, this.#catalog, matches),
      dated: countDated(this.#snapshot, matches),
    };
  }

  hasFullMatch(plan: QueryPlan): boolean {
    return hasFullMatch(this.#scorerFactory, plan);
  }

  pageAt(url: string, { conditions }: QueryPlan): Candidate | undefined {
    const page = this.#snapshot.find(url);
    if (!page || !conditions.every((clause) => this.#scorerFactory.scorer(clause, page.view, false).matches(page.doc)))
      return undefined;
    return { ...page, url, score: 0, key: 0 };
  }

  nearest(query: QueryVector, conditions: readonly Clause[]): NearPage[] {
    if (conditions.length === 0) return this.#catalog.nearest(query);
    const plan = { items: [], extras: [], conditions: [...conditions] };
    const allowed = new Set<number>();
    for (const view of this.#snapshot.views) {
      const docs = matchesIn(this.#scorerFactory, view, plan, false);
      for (let doc = docs.firstFrom(0); doc !== END; doc = docs.firstFrom(doc + 1))
        allowed.add(view.segment.content.columns.ids[doc]);
    }
    return this.#catalog.nearest(query, allowed);
  }

  hasManyHosts(): boolean {
    return this.#snapshot.hasManyHosts();
  }

  factsOf(candidate: Candidate): PageFacts {
    const { view, doc } = candidate;
    const { ids, dates, qualities } = view.segment.content.columns;
    return {
      id: ids[doc],
      url: urlOf(candidate),
      date: Number.isNaN(dates[doc]) ? null : dates[doc],
      quality: qualities[doc],
      popularity: view.priors.popularity[doc],
      prior: view.priors.values[doc],
    };
  }

  evidenceOf(plan: QueryPlan, candidates: readonly Candidate[]): MatchEvidence[] {
    return gatherEvidence(this.#scorerFactory, plan, candidates);
  }

  detailsOf(plan: QueryPlan, candidates: readonly Candidate[]): MatchDetails[] {
    return gatherDetails(this.vocabulary, plan, candidates);
  }

  occurrencesOf(
    { text, form, forms }: QueryWord,
    { view, doc }: Candidate,
  ): { inContent: Occurrence[]; inAnchors: number } {
    const vocabulary = this.vocabulary;
    const inAnchors = [form, ...vocabulary.statistics.stemTermsOf(text, form)].map((term) => {
      const cursor = vocabulary.anchorEntries(term)[view.ordinal]?.cursor();
      return cursor?.seek(doc) === doc ? cursor.count : 0;
    });
    const cursors = vocabulary.entriesIn(view, forms).map((entry) => entry.cursor());
    return { inContent: cursors.filter((cursor) => cursor.seek(doc) === doc), inAnchors: Math.max(...inAnchors) };
  }

  textOf(id: number): PageText | null {
    return this.#catalog.text(id);
  }

  sourcesOf(id: number): string[] {
    return this.#catalog.sourcesOf(id);
  }
}
