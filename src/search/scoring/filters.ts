import { pathAndQueryOf, unescaped } from "../../url/parts.ts";
import type { Catalog } from "../catalog.ts";
import type { FilterClause } from "../query/clauses.ts";
import { addressOf, type Condition, conditionsOf } from "../query/conditions.ts";
import type { SegmentView } from "../snapshot.ts";
import { AllScorer } from "./boolean-scorers.ts";
import { type Scorer, TestScorer } from "./scorer.ts";
import { SetScorer } from "./set-scorer.ts";

/** Prepares a filter once for a search. The result gives its scorer in any segment. */
export function compileFilter(filter: FilterClause, catalog: Catalog): (view: SegmentView) => Scorer {
  const all = conditionsOf(filter).map((condition) => compileCondition(condition, catalog));
  return all.length === 1 ? all[0] : (view) => new AllScorer(all.map((scorerIn) => scorerIn(view)));
}

function compileCondition(condition: Condition, catalog: Catalog): (view: SegmentView) => Scorer {
  switch (condition.kind) {
    case "keyword":
      return (view) => keywords(view, condition);
    case "path":
      return (view) => urlTest(view, (url) => isUnder(condition.path, unescaped(pathAndQueryOf(url))));
    case "address":
      return (view) => urlTest(view, (url) => addressOf(url).includes(condition.text));
    case "source": {
      const sources = catalog.sources().filter(condition.isNamed);
      const names = new Set(sources.map((source) => source.name));
      const sourcesOf = catalog.memberships();
      return (view) => {
        const { ids } = view.segment.content.columns;
        return new TestScorer(view.docCount, (doc) => sourcesOf(ids[doc]).some((source) => names.has(source)));
      };
    }
    default:
      return (view) => {
        const { dates } = view.segment.content.columns;
        const { kind, start } = condition;
        return new TestScorer(
          view.docCount,
          kind === "before" ? (doc) => dates[doc] < start : (doc) => dates[doc] >= start,
        );
      };
  }
}

function keywords(view: SegmentView, { term, prefix }: { term?: string; prefix?: string }): Scorer {
  const { dictionary } = view.segment.content;
  const exact = term === undefined ? undefined : dictionary.get(term);
  const longer = prefix === undefined ? [] : dictionary.startingWith(prefix);
  return new SetScorer({ weight: 0, floor: 0 }, view, [exact ?? [], ...longer].flat(), false);
}

function urlTest(view: SegmentView, test: (url: string) => boolean): Scorer {
  const rows = view.segment.content.documents.cursor();
  return new TestScorer(view.docCount, (doc) => test(rows.moveTo(doc).key));
}

function isUnder(path: string, own: string): boolean {
  return (
    `${own}/` === path ||
    (own.startsWith(path) && (path.endsWith("/") || /^(?:$|[/?]|\.[a-z]+$)/.test(own.slice(path.length))))
  );
}
