import type { Clause, Plan } from "../query/clauses.ts";
import { type Candidate, Collector, type CollectorOptions } from "./collector.ts";
import type { Compiler } from "./compile.ts";
import { searchSegment } from "./max-score.ts";
import type { Scorer } from "./scorer.ts";

export interface Retrieved extends Pick<Collector, "total" | "totalIsExact" | "matches"> {
  candidates: Candidate[];
}

/** The first stage: the best pages of all segments by BM25F and their priors. */
export function retrieve(compiler: Compiler, plan: Plan, needsAll: boolean, options: CollectorOptions): Retrieved {
  const collector = new Collector(options);
  for (const view of compiler.lexicon.snapshot.views) {
    const compile = (clauses: readonly Clause[], withAnchors: boolean): Scorer[] =>
      clauses.map((clause) => compiler.scorer(clause, view, withAnchors));
    const items = compile(
      plan.items.map(({ clause }) => clause),
      true,
    );
    searchSegment(
      view,
      { items, needsAll, extras: compile(plan.extras, true), conditions: compile(plan.conditions, false) },
      collector,
    );
  }
  const { total, totalIsExact, matches } = collector;
  return { total, totalIsExact, matches, candidates: collector.finish() };
}
