import { nearest } from "../base/edit-distance.ts";
import { ItsyError } from "../base/errors.ts";
import { namesSource } from "../search/query/conditions.ts";
import { type Node, parseQuery } from "../search/query/syntax.ts";
import type { SearchRequest } from "../search/request.ts";
import type { Store } from "../store/store.ts";

const COMPARISON = /^[<>]=?\s*-?\d|^[[{]?-?[\d.]+\.\.-?\d/;

/** For a search that has found nothing. It fails if the cause is a filter that no page could pass. */
export async function checkFilters(store: Store, { query, filter }: SearchRequest): Promise<void> {
  for (const { name, value } of [query, filter].flatMap((text) => parseQuery(text).flatMap(filtersIn))) {
    if (name.startsWith("meta.") && COMPARISON.test(value))
      throw new ItsyError(
        "usage",
        `${name}:${value} found nothing, as ${name}: matches a whole value and cannot compare`,
      );
    if (name !== "source") continue;
    const sources = (await store.sources.list()).filter(({ isUnlisted }) => !isUnlisted);
    if (sources.length === 0 || sources.some((source) => namesSource(value, source))) continue;
    const names = sources.map((source) => source.name);
    throw new ItsyError("usage", `there is no source "${value}"; did you mean "${nearest(value, names)}"?`);
  }
}

function filtersIn(node: Node): Extract<Node, { kind: "filter" }>[] {
  return node.kind === "filter" ? [node] : "nodes" in node ? node.nodes.flatMap(filtersIn) : [];
}
