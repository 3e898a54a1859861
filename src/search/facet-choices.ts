// A facet whose value is chosen is counted as if it were not, so that its other values stay on offer.

import { commonestFirst } from "./facets.ts";
import type { Clause, QueryPlan } from "./query/clauses.ts";
import { conditionsOf } from "./query/conditions.ts";
import { planQuery } from "./query/plan.ts";
import type { SearchRequest } from "./request.ts";
import type { Vocabulary } from "./searcher.ts";
import type { Facets } from "./types.ts";

const FACET_OF_FILTER: Record<string, keyof Facets | undefined> = {
  site: "site",
  source: "source",
  filetype: "type",
  lang: "language",
};

/** Adds to the `facets` of `plan` what `count` finds without each choice. Only `filter` chooses, beyond its scope. */
export function withSiblings(
  vocabulary: Vocabulary,
  plan: QueryPlan,
  request: SearchRequest,
  facets: Facets,
  count: (wider: QueryPlan) => Facets | undefined,
): Facets {
  const { filter, scope = "" } = request;
  if (filter === scope) return facets;
  const partsOf = (text: string): Clause[] =>
    planQuery(vocabulary, { ...request, query: "", filter: text }).conditions.flatMap((clause) =>
      clause.kind === "all" ? clause.clauses : clause,
    );
  const fixed = new Set(partsOf(scope).map((clause) => JSON.stringify(clause)));
  const parts = partsOf(filter);
  const chosen = parts.map((clause) => (fixed.has(JSON.stringify(clause)) ? undefined : facetOf(clause)));
  const all = { ...facets };
  for (const name of new Set(chosen)) {
    if (name === undefined) continue;
    // The filter is the plan's last condition.
    const conditions = [...plan.conditions.slice(0, -1), ...parts.filter((_, i) => chosen[i] !== name)];
    // A search of the choice alone leaves nothing to ask, and a plan that asks nothing matches nothing.
    if (plan.items.length + conditions.length === 0)
      conditions.push({ kind: "not", clause: { kind: "pages", urls: [] } });
    all[name] = commonestFirst(Object.entries({ ...count({ ...plan, conditions })?.[name], ...facets[name] }));
  }
  return all;
}

/** The facet of which the clause chooses one value or several. A path on a site is no such value. */
function facetOf(clause: Clause): keyof Facets | undefined {
  if (clause.kind === "filter")
    return conditionsOf(clause).some(({ kind }) => kind === "path") ? undefined : FACET_OF_FILTER[clause.name];
  const names = new Set(clause.kind === "any" ? clause.clauses.map(facetOf) : []);
  return names.size === 1 ? [...names][0] : undefined;
}
