import { formsOf } from "../../analysis/tokens.ts";
import type { Plan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";

/** The URL that the owner has pinned to these words, in whatever case and with whatever filters they were typed. */
export function pinnedUrl({ items }: Plan, { pins, sort }: SearchRequest): string | undefined {
  const entries = sort === "relevance" && items.length > 0 ? Object.entries(pins) : [];
  const words = entries.length > 0 ? formsOf(items.map(({ text }) => text).join(" ")).join(" ") : "";
  return entries.find(([query]) => formsOf(query).join(" ") === words)?.[1];
}
