import type { PageCatalog } from "../../search/catalog.ts";
import { type QueryPlan, wordsOf } from "../../search/query/clauses.ts";
import type { Candidate } from "../../search/scoring/collector.ts";
import { gatherDetails } from "../../search/scoring/evidence.ts";
import type { MatchDetails, RetrievalOptions, Retrieved } from "../../search/searcher.ts";
import { SegmentSearcher } from "../../search/segment-searcher.ts";
import type { IndexSnapshot } from "../../search/snapshot.ts";
import { SegmentVocabulary } from "../../search/vocabulary.ts";
import type { BundleDictionary } from "./dictionary.ts";
import type { PositionsFile } from "./format.ts";

/** The most that the rerank downloads in files of positions. */
const MAX_POSITIONS_BYTES = 300_000;

interface Round {
  dictionary: BundleDictionary;
  positions: ReadonlyMap<string, PositionsFile>;
  /** Whether it has so far asked for a file that is not at hand. It will then be run again. */
  isLacking(): boolean;
}

/** One round of a search in a bundle. Once it lacks a file, it asks for no files that depend on that one. */
export class BundleSearcher extends SegmentSearcher {
  readonly #round: Round;

  constructor(snapshot: IndexSnapshot, catalog: PageCatalog, presence: number, round: Round) {
    super(new SegmentVocabulary(snapshot), catalog, presence);
    this.#round = round;
  }

  override retrieve(plan: QueryPlan, options: RetrievalOptions): Retrieved {
    const retrieved = super.retrieve(plan, options);
    if (this.#round.isLacking()) return { ...retrieved, matches: [] };
    return { ...retrieved, totalIsExact: retrieved.totalIsExact && !this.#round.dictionary.hasCutPrefix };
  }

  /** In doubt it says yes, as a no would have the caller try other words, and so download their files. */
  override hasFullMatch(plan: QueryPlan): boolean {
    return super.hasFullMatch(plan) || this.#round.isLacking();
  }

  /** It does without the longest lists of positions if they are too much, as their words say the least. */
  override detailsOf(plan: QueryPlan, candidates: readonly Candidate[]): MatchDetails[] {
    const forms = new Set(wordsOf(plan).flatMap((word) => [word.form, ...word.forms]));
    const sizeOf = (form: string): number => this.#round.positions.get(form)?.size ?? 0;
    const skipped = new Set<string>();
    let spent = 0;
    for (const form of [...forms].sort((a, b) => sizeOf(a) - sizeOf(b))) {
      spent += sizeOf(form);
      if (spent > MAX_POSITIONS_BYTES) skipped.add(form);
    }
    return gatherDetails(this.vocabulary, plan, candidates, skipped);
  }
}
