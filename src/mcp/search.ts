import { ItsyError } from "../base/errors.ts";
import { counted } from "../base/numbers.ts";
import type { Engine } from "../engine/engine.ts";
import { oneLine } from "../extract/plain-text.ts";
import type { Hit } from "../search/types.ts";

/** Hits as a few lines each, which cost a model far fewer tokens than their JSON. */
export async function search(engine: Engine, query: string, limit: number, offset: number): Promise<string> {
  if (query.trim() === "") throw new ItsyError("usage", "the query is empty; give a few words");
  // One hit more tells whether there are further ones, which `total` cannot, as it counts copies.
  const { hits, total, totalIsExact, correction, corrected } = await engine.search(query, { limit: limit + 1, offset });
  const count = `${counted(total, "page matches", "pages match")}${totalIsExact ? "" : ", or more"}.`;
  return [
    total === 0 ? "No page matches. Try other words, or fewer." : count,
    correction !== null && (corrected ? `These are for "${correction}".` : `Did you mean "${correction}"?`),
    ...hits.slice(0, limit).map((hit, i) => `\n${offset + i + 1}. ${linesOf(hit)}`),
    hits.length > limit && `\nFor more, search again with offset ${offset + limit}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function linesOf({ url, title, section, snippet, date, missing }: Hit): string {
  const lines = [
    `${title}${section ? ` > ${section.title}` : ""}${date ? ` (${date.slice(0, 10)})` : ""}`,
    section?.url ?? url,
    snippet,
    missing.length > 0 ? `Lacks: ${missing.join(", ")}` : "",
  ];
  return lines.filter(Boolean).map(oneLine).join("\n");
}
