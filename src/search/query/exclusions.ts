// `-word` leaves pages out, unless it is an option of a pasted command.

import { tokensOf } from "../../analysis/tokens.ts";
import type { SearchRequest } from "../request.ts";
import type { Searcher } from "../searcher.ts";
import type { Clause } from "./clauses.ts";
import { planQuery } from "./plan.ts";
import { parseQuery, type QueryNode } from "./syntax.ts";

/** The dashed words of a query that are options: those of one character, and those that a page with the other words has. */
export function optionsIn(searcher: Searcher, request: SearchRequest): Set<string> {
  const { vocabulary } = searcher;
  const nodes = parseQuery(request.query);
  const dashed = new Set(
    nodes.flatMap((node) => (node.kind === "not" && node.node.kind === "text" ? `-${node.node.text}` : [])),
  );
  if (dashed.size === 0) return dashed;
  const plan = planQuery(vocabulary, request);
  const filters = plan.conditions.filter((clause) => clause.kind !== "not" || clause.clause.kind === "filter");
  const scope = planQuery(vocabulary, { ...request, query: "" }).conditions;
  const isWritten = (text: string): boolean => {
    const form = tokensOf(text).find(({ kind }) => kind === "signed")?.form;
    if (form === undefined || vocabulary.docFrequency(form) === 0) return false;
    const written: Clause = { kind: "word", weight: 0, exact: [form], stems: [] };
    return searcher.hasFullMatch({ ...plan, conditions: [...filters, ...scope, written] });
  };
  return new Set([...dashed].filter((text) => /^-[a-z\d]$/i.test(text) || isWritten(text)));
}

/** The words and phrases that a query leaves out. */
export function excludedIn(nodes: readonly QueryNode[], isNegated = false): string[] {
  return nodes.flatMap((node) => {
    if (node.kind === "not") return excludedIn([node.node], !isNegated);
    if ("nodes" in node) return excludedIn(node.nodes, isNegated);
    return isNegated && node.kind !== "filter" ? node.text + (node.kind === "prefix" ? "*" : "") : [];
  });
}
