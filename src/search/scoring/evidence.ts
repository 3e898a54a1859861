// Reads what the rerank needs of the first stage's pages from itsy's own segments.
import { entryOf } from "../../base/collections.ts";
import type { PostingsCursor } from "../../index/postings/cursor.ts";
import { hasPositions } from "../../index/terms/format.ts";
import { PositionRunsWriter } from "../position-runs.ts";
import { type QueryPlan, wordsOf } from "../query/clauses.ts";
import type { MatchDetails, MatchEvidence } from "../searcher.ts";
import type { SegmentView } from "../snapshot.ts";
import type { SegmentVocabulary } from "../vocabulary.ts";
import type { Candidate } from "./collector.ts";
import type { ScorerFactory } from "./scorer-factory.ts";

const EXPECTED_POSITIONS_PER_PAGE = 64;

/** Reads something of each candidate, with one reader for each segment. The results are in the candidates' order. */
function readEach<Result>(
  candidates: readonly Candidate[],
  readerOf: (view: SegmentView) => (candidate: Candidate, index: number) => Result,
): Result[] {
  const results = new Array<Result>(candidates.length);
  const readers = new Map<SegmentView, ReturnType<typeof readerOf>>();
  // Cursors only move forward. Each key is a document and then its candidate's index.
  const keys = new Float64Array(candidates.length);
  for (let i = 0; i < keys.length; i++) keys[i] = candidates[i].doc * keys.length + i;
  for (const key of keys.sort()) {
    const i = key % keys.length;
    results[i] = entryOf(readers, candidates[i].view, readerOf)(candidates[i], i);
  }
  return results;
}

/** It also gives each candidate its URL. */
export function gatherEvidence(
  scorerFactory: ScorerFactory,
  plan: QueryPlan,
  candidates: readonly Candidate[],
): MatchEvidence[] {
  return readEach(candidates, (view) => {
    const scorers = plan.items.map(({ clause }) => scorerFactory.scorer(clause, view, true));
    const { outlines } = view.segment.content;
    return (candidate) => {
      const { doc } = candidate;
      const { key, outline } = outlines.get(doc);
      candidate.url = key;
      return { outline, hasItem: scorers.map((scorer) => scorer.matches(doc)) };
    };
  });
}

/** The positions of the `skipped` forms are not read, as if no page had them. */
export function gatherDetails(
  vocabulary: SegmentVocabulary,
  plan: QueryPlan,
  candidates: readonly Candidate[],
  skipped?: ReadonlySet<string>,
): MatchDetails[] {
  const runs = new PositionRunsWriter();
  runs.list.reserve(EXPECTED_POSITIONS_PER_PAGE * candidates.length);
  return readEach(candidates, (view) => {
    const cursors = new Map<string, PostingsCursor | null>();
    const cursorOf = (form: string): PostingsCursor | null =>
      entryOf(cursors, form, () => vocabulary.entries(form)[view.ordinal]?.cursor() ?? null);
    const items = plan.items.map(({ exactForm }) => ({
      own: exactForm === null ? null : cursorOf(exactForm),
      anchors: exactForm === null ? null : (vocabulary.anchorEntries(exactForm)[view.ordinal]?.cursor() ?? null),
    }));
    const forms = wordsOf(plan).flatMap(({ form: typed, forms: all, isPrefix }, word) =>
      [...new Set(isPrefix ? all : [typed, ...all])].flatMap((form) => {
        const cursor = hasPositions(form) && !skipped?.has(form) ? cursorOf(form) : null;
        return cursor ? { word, cursor, isExact: isPrefix || form === typed } : [];
      }),
    );
    return ({ doc }) => {
      for (const { word, cursor, isExact } of forms) {
        if (cursor.seek(doc) !== doc) continue;
        runs.startRun(word, isExact);
        cursor.readPositions(runs.list);
        runs.endRun();
      }
      const inAnchors = items.map(({ anchors }) => (anchors?.seek(doc) === doc ? anchors.count : 0));
      const hasExact = items.map(({ own }, i) => inAnchors[i] > 0 || own?.seek(doc) === doc);
      return { hasExact, inAnchors, positions: runs.endPage() };
    };
  });
}
