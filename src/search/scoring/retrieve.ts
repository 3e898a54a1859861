import { END } from "../../index/postings-format.ts";
import type { Clause, Plan } from "../query/clauses.ts";
import { AllScorer } from "./boolean-scorers.ts";
import { type Candidate, Collector, type CollectorOptions } from "./collector.ts";
import type { Compiler } from "./compile.ts";
import { searchSegment } from "./max-score.ts";
import type { Scorer } from "./scorer.ts";

interface Collected extends Pick<Collector, "total" | "totalIsExact" | "matches"> {
  candidates: Candidate[];
}

/** The first stage: the best pages of all segments by BM25F and their priors. */
export function retrieve(compiler: Compiler, plan: Plan, needsAll: boolean, options: CollectorOptions): Collected {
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

/** Whether any page has all of the plan's items. */
export function hasFullMatch(compiler: Compiler, { items, conditions }: Plan): boolean {
  return compiler.lexicon.snapshot.views.some((view) => {
    const scorers = [
      ...items.map(({ clause }) => compiler.scorer(clause, view, true)),
      ...conditions.map((clause) => compiler.scorer(clause, view, false)),
    ];
    if (scorers.length === 0) return false;
    const all = new AllScorer(scorers);
    let doc = all.seek(0);
    while (doc !== END && view.segment.deleted.has(doc)) doc = all.seek(doc + 1);
    return doc !== END;
  });
}
