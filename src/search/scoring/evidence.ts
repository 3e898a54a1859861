import { entryOf } from "../../base/collections.ts";
import { IntList } from "../../base/int-list.ts";
import { Outline } from "../../index/outline.ts";
import type { PostingsCursor } from "../../index/postings/cursor.ts";
import { hasPositions } from "../../index/terms/format.ts";
import { type QueryPlan, wordsOf } from "../query/clauses.ts";
import type { MatchEvidence } from "../searcher.ts";
import type { SegmentView } from "../snapshot.ts";
import type { Candidate } from "./collector.ts";
import type { ScorerFactory } from "./scorer-factory.ts";

const NO_POSITIONS = new Int32Array();

/** The evidence for each candidate, in their order. It also gives each its URL. */
export function gatherEvidence(
  scorerFactory: ScorerFactory,
  plan: QueryPlan,
  candidates: readonly Candidate[],
): MatchEvidence[] {
  const evidence = new Array<MatchEvidence>(candidates.length);
  const readers = new Map<SegmentView, (candidate: Candidate) => MatchEvidence>();
  // Cursors only move forward.
  for (const i of candidates.map((_, index) => index).sort((a, b) => candidates[a].doc - candidates[b].doc)) {
    const candidate = candidates[i];
    evidence[i] = entryOf(readers, candidate.view, (view) => evidenceReader(scorerFactory, plan, view))(candidate);
  }
  return evidence;
}

function evidenceReader(
  scorerFactory: ScorerFactory,
  plan: QueryPlan,
  view: SegmentView,
): (candidate: Candidate) => MatchEvidence {
  const cursors = new Map<string, PostingsCursor[]>();
  const cursorsOf = (forms: readonly string[]): PostingsCursor[] =>
    forms.flatMap((form) =>
      entryOf(cursors, form, () => scorerFactory.vocabulary.entriesIn(view, [form]).map((entry) => entry.cursor())),
    );
  const scorers = plan.items.map(({ clause }) => scorerFactory.scorer(clause, view, true));
  const exact = plan.items.map(({ exactForm }) => (exactForm === null ? null : cursorsOf([exactForm])));
  const anchors = plan.items.map(({ exactForm }) =>
    exactForm === null ? undefined : scorerFactory.vocabulary.anchorEntries(exactForm)[view.ordinal]?.cursor(),
  );
  const words = wordsOf(plan).map(({ form, forms, isPrefix }) => ({
    exact: cursorsOf((isPrefix ? forms : [form]).filter(hasPositions)),
    others: isPrefix ? [] : cursorsOf(forms.filter((other) => other !== form && hasPositions(other))),
  }));
  const rows = view.segment.content.documents.cursor();
  // All positions go in one list, as an array of its own for each would cost more than reading them.
  const scratch = new IntList();
  scratch.reserve(8192);

  return (candidate) => {
    const { doc } = candidate;
    candidate.url = rows.moveTo(doc).key;
    const hasItem = scorers.map((scorer) => scorer.matches(doc));
    const exactPositions = words.map((word) => positionsIn(doc, word.exact, NO_POSITIONS, scratch));
    const inAnchors = anchors.map((cursor) => (cursor?.seek(doc) === doc ? cursor.count : 0));
    return {
      outline: new Outline(rows.value(), rows.valueEnd),
      hasItem,
      hasExact: exact.map(
        (forms, i) => inAnchors[i] > 0 || (forms?.some((cursor) => cursor.seek(doc) === doc) ?? hasItem[i]),
      ),
      inAnchors,
      positions: words.map(({ others }, i) => positionsIn(doc, others, exactPositions[i], scratch)),
      exactPositions,
    };
  };
}

/** The positions of the cursors' terms in `doc`, together with those that are `known`. */
function positionsIn(doc: number, cursors: readonly PostingsCursor[], known: Int32Array, all: IntList): Int32Array {
  let positions = known;
  for (const cursor of cursors) {
    if (cursor.seek(doc) !== doc) continue;
    const start = all.length;
    cursor.readPositions(all);
    positions = unionOf(positions, all.values.subarray(start, all.length), all);
  }
  return positions;
}

function unionOf(a: Int32Array, b: Int32Array, all: IntList): Int32Array {
  if (a.length === 0) return b;
  const start = all.length;
  const values = all.reserve(a.length + b.length);
  let end = start;
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const position = j === b.length || (i < a.length && a[i] <= b[j]) ? a[i++] : b[j++];
    if (end === start || values[end - 1] !== position) values[end++] = position;
  }
  all.length = end;
  return values.subarray(start, end);
}
