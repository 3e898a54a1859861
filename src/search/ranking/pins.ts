import { formsOf } from "../../text/tokens.ts";
import type { Plan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Candidate } from "../scoring/collector.ts";
import type { Compiler } from "../scoring/compile.ts";

/** The URL that the owner has pinned to these words, in whatever case and with whatever filters they were typed. */
export function pinnedUrl({ items }: Plan, { pins, sort }: SearchRequest): string | undefined {
  const entries = sort === "relevance" && items.length > 0 ? Object.entries(pins) : [];
  const words = entries.length > 0 ? formsOf(items.map(({ text }) => text).join(" ")).join(" ") : "";
  return entries.find(([query]) => formsOf(query).join(" ") === words)?.[1];
}

/** The pinned page, if it is searchable and passes the query's filters. It need not have the query's words. */
export function pinnedPage(compiler: Compiler, plan: Plan, request: SearchRequest): Candidate | undefined {
  const url = pinnedUrl(plan, request);
  const page = url === undefined ? undefined : compiler.lexicon.snapshot.find(url);
  if (!page || !plan.conditions.every((clause) => compiler.scorer(clause, page.view, false).matches(page.doc)))
    return undefined;
  return { ...page, url, score: 0, key: 0 };
}
