// Runs a query's plan over all segments of a snapshot.
import { sumOf } from "../../base/collections.ts";
import { END } from "../../index/postings/format.ts";
import type { QueryPlan } from "../query/clauses.ts";
import type { SegmentView } from "../snapshot.ts";
import { type Candidate, type CollectorOptions, TopKCollector } from "./collector.ts";
import { type SegmentQuery, searchSegment, type WindowRange } from "./max-score.ts";
import type { ScorerFactory } from "./scorer-factory.ts";
import { ConjunctionScorer, type Scorer } from "./scorers.ts";
import { enterSegment } from "./window-memory.ts";

/** With fewer documents for each one that is wanted, a shortlist would touch most blocks of postings anyway. */
const SHORTLIST_DOCS_PER_WANTED = 512;
/** A word in a smaller share of the documents is searched quickly enough by its postings. */
export const COMMON_SHARE = 1 / 32;

/** One word of a query. */
export interface KeyedScorer {
  /** Within a segment of one snapshot, words with the same key score alike. */
  key: string;
  scorer: Scorer;
}

export interface Shortlister {
  /**
   * Windows that hold the `wanted` best documents by the sum of the words' scores, except any that score below `least`.
   * Undefined if it cannot narrow the segment down.
   */
  shortlist(view: SegmentView, words: readonly KeyedScorer[], wanted: number, least: number): WindowRange[] | undefined;
}

interface Collected extends Pick<TopKCollector, "total" | "totalIsExact"> {
  candidates: Candidate[];
}

/** The first stage: the best pages of all segments by BM25F and their priors. */
export function retrieve(
  scorerFactory: ScorerFactory,
  plan: QueryPlan,
  needsAll: boolean,
  options: CollectorOptions,
  shortlister?: Shortlister,
): Collected {
  const { snapshot } = scorerFactory.vocabulary;
  const queries = snapshot.views.map(
    (view): SegmentQuery => ({
      items: plan.items.map(({ clause }) => scorerFactory.scorer(clause, view, true)),
      needsAll,
      extras: plan.extras.map((clause) => scorerFactory.scorer(clause, view, true)),
      conditions: conditionsIn(scorerFactory, plan, view),
    }),
  );
  const collector = new TopKCollector(options);
  const expected = sumOf(snapshot.views, (view) => leastMatchesOf(queries[view.ordinal], view));
  collector.expectAtLeast(expected);
  const { docCount } = snapshot.statistics;
  const isWorthIt = docCount >= SHORTLIST_DOCS_PER_WANTED * options.size && expected >= COMMON_SHARE * docCount;
  const keys = shortlister && isWorthIt && collector.isPruning ? wordKeysOf(scorerFactory, plan, needsAll) : undefined;
  for (const view of snapshot.views) {
    const query = queries[view.ordinal];
    const words = keys?.map((key, item) => ({ key, scorer: query.items[item] }));
    enterSegment(snapshot, view);
    searchSegment(
      view,
      query,
      collector,
      () => words && shortlister?.shortlist(view, words, options.size, collector.threshold),
    );
  }
  const { leastTotal, totalIsExact } = collector;
  const candidates = collector.finish();
  // How many matches a search meets depends on what the shortlister has kept, and a total must not.
  return {
    total: keys && !totalIsExact ? Math.max(expected, candidates.length) : leastTotal,
    totalIsExact,
    candidates,
  };
}

/** A key for each item, if the plan only adds up the scores of single words. */
function wordKeysOf(
  scorerFactory: ScorerFactory,
  { items, extras, conditions }: QueryPlan,
  needsAll: boolean,
): string[] | undefined {
  if (extras.length + conditions.length > 0 || (needsAll && items.length > 1)) return undefined;
  const words = items.map(({ clause }) => clause).filter((clause) => clause.kind === "word");
  return words.length === items.length ? words.map((word) => scorerFactory.keyOf(word)) : undefined;
}

function conditionsIn(scorerFactory: ScorerFactory, { items, conditions }: QueryPlan, view: SegmentView): Scorer[] {
  const scorers = conditions.map((clause) => scorerFactory.scorer(clause, view, false));
  // A plan that asks nothing matches nothing.
  const live = items.length + conditions.length > 0 ? view.fewLive : undefined;
  return live ? [...scorers, live] : scorers;
}

/** How many live documents are sure to match, by the dictionary alone. */
function leastMatchesOf({ items, needsAll, conditions }: SegmentQuery, { deletedCount }: SegmentView): number {
  if (conditions.length > 0 || (needsAll && items.length > 1)) return 0;
  return items.reduce((most, { leastMatches = 0 }) => Math.max(most, leastMatches - deletedCount), 0);
}

/** Whether any page has all of the plan's items. */
export function hasFullMatch(scorerFactory: ScorerFactory, plan: QueryPlan): boolean {
  return scorerFactory.vocabulary.snapshot.views.some((view) => {
    const scorers = [
      ...plan.items.map(({ clause }) => scorerFactory.scorer(clause, view, true)),
      ...conditionsIn(scorerFactory, plan, view),
    ];
    if (scorers.length === 0) return false;
    const all = new ConjunctionScorer(scorers);
    let doc = all.seek(0);
    while (doc !== END && view.segment.deleted.has(doc)) doc = all.seek(doc + 1);
    return doc !== END;
  });
}
