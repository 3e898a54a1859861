import { didYouMean } from "../base/edit-distance.ts";
import { refuseUsage } from "../base/errors.ts";
import { namesSource } from "./query/conditions.ts";
import { parseQuery, type QueryNode } from "./query/syntax.ts";
import type { SearchRequest } from "./request.ts";

/** For a search that has found nothing. It fails if the cause is a filter that no page could pass. */
export async function checkFilters(
  { query, filter }: SearchRequest,
  listSources: () => Promise<{ name: string; seed: string }[]>,
): Promise<void> {
  for (const { name, value } of [query, filter].flatMap((text) => parseQuery(text).flatMap(filtersIn))) {
    if (name.startsWith("meta.") && /^[<>]=?\s*-?\d|^[[{]?-?[\d.]+\.\.-?\d/.test(value))
      refuseUsage(`${name}:${value} found nothing, as ${name}: matches a whole value and cannot compare`);
    const sources = name === "source" ? await listSources() : [];
    const names = sources.map((source) => source.name);
    if (names.length > 0 && !sources.some((source) => namesSource(value, source)))
      refuseUsage(`there is no source "${value}"${didYouMean(value, names)}`);
  }
}

function filtersIn(node: QueryNode): Extract<QueryNode, { kind: "filter" }>[] {
  return node.kind === "filter" ? [node] : "nodes" in node ? node.nodes.flatMap(filtersIn) : [];
}
