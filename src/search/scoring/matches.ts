// Which documents match, for when that is wanted of them all and their scores are not.
import { DocSet } from "../../index/doc-set.ts";
import type { QueryPlan } from "../query/clauses.ts";
import type { SegmentView } from "../snapshot.ts";
import type { ScorerFactory } from "./scorer-factory.ts";
import { addMatches, keepMatches } from "./scorers.ts";

/** The live documents of a segment that `retrieve` would count. */
export function matchesIn(scorerFactory: ScorerFactory, view: SegmentView, plan: QueryPlan, needsAll: boolean): DocSet {
  const items = plan.items.map(({ clause }) => scorerFactory.scorer(clause, view, true));
  const conditions = plan.conditions.map((clause) => scorerFactory.scorer(clause, view, false));
  const isUnion = items.length > 0 && !needsAll;
  const required = (isUnion ? conditions : [...items, ...conditions]).sort((a, b) => a.cost - b.cost);
  const docs = new DocSet(view.docCount);
  for (const scorer of isUnion ? items : required.splice(0, 1)) addMatches(scorer, docs);
  docs.subtract(view.segment.deleted);
  for (const scorer of required) keepMatches(scorer, docs);
  return docs;
}
