import { keywordTerm } from "../index/terms.ts";
import type { Catalog, PageText } from "./catalog.ts";
import { countFacets } from "./facets.ts";
import { Lexicon } from "./lexicon.ts";
import type { Plan, QueryWord } from "./query/clauses.ts";
import { type Candidate, urlOf } from "./scoring/collector.ts";
import { Compiler } from "./scoring/compile.ts";
import { gatherEvidence } from "./scoring/evidence.ts";
import { hasFullMatch, retrieve } from "./scoring/retrieve.ts";
import type { Evidence, Occurrence, PageFacts, Retrieval, Retrieved, Searcher } from "./searcher.ts";
import type { Snapshot } from "./snapshot.ts";

/** Searches itsy's own segments. The stemmers of the snapshot's languages must be loaded. */
export class SegmentSearcher implements Searcher {
  readonly vocabulary: Lexicon;
  readonly #snapshot: Snapshot;
  readonly #catalog: Catalog;
  readonly #compiler: Compiler;

  /** `presence` is the share of its weight that a clause earns by matching at all. */
  constructor(snapshot: Snapshot, catalog: Catalog, presence: number) {
    this.vocabulary = new Lexicon(snapshot);
    this.#snapshot = snapshot;
    this.#catalog = catalog;
    this.#compiler = new Compiler(this.vocabulary, catalog, presence);
  }

  retrieve(plan: Plan, { needsAll, facets, ...options }: Retrieval): Retrieved {
    const { candidates, matches, ...totals } = retrieve(this.#compiler, plan, needsAll, {
      ...options,
      keepAll: facets,
    });
    return {
      ...totals,
      matches: candidates,
      ...(facets && { facets: countFacets(this.#snapshot, this.#catalog, matches) }),
    };
  }

  hasFullMatch(plan: Plan): boolean {
    return hasFullMatch(this.#compiler, plan);
  }

  pageAt(url: string, { conditions }: Plan): Candidate | undefined {
    const page = this.#snapshot.find(url);
    if (!page || !conditions.every((clause) => this.#compiler.scorer(clause, page.view, false).matches(page.doc)))
      return undefined;
    return { ...page, url, score: 0, key: 0 };
  }

  hasManyHosts(): boolean {
    const hosts = new Set<string>();
    for (const { segment } of this.#snapshot.views) {
      for (const { term } of segment.content.dictionary.startingWith(keywordTerm("site", "")))
        if (hosts.add(term).size > 1) return true;
    }
    return false;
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

  evidenceOf(plan: Plan, candidates: readonly Candidate[]): Evidence[] {
    return gatherEvidence(this.#compiler, plan, candidates);
  }

  occurrencesOf(
    { text, form, forms }: QueryWord,
    { view, doc }: Candidate,
  ): { inContent: Occurrence[]; inAnchors: number } {
    const lexicon = this.vocabulary;
    const inAnchors = [form, ...lexicon.statistics.stemTermsOf(text, form)].map((term) => {
      const cursor = lexicon.anchorEntries(term)[view.ordinal]?.cursor();
      return cursor?.seek(doc) === doc ? cursor.count : 0;
    });
    const cursors = lexicon.entriesIn(view, forms).map((entry) => entry.cursor());
    return { inContent: cursors.filter((cursor) => cursor.seek(doc) === doc), inAnchors: Math.max(...inAnchors) };
  }

  textOf(id: number): PageText | null {
    return this.#catalog.text(id);
  }

  sourcesOf(id: number): string[] {
    return this.#catalog.sourcesOf(id);
  }
}
