import { compareText, entryOf } from "../base/collections.ts";
import type { DocSet } from "../index/doc-set.ts";
import { END } from "../index/postings/format.ts";
import type { SegmentContent } from "../index/segment.ts";
import { keywordTerm } from "../index/terms/format.ts";
import type { PageCatalog } from "./catalog.ts";
import { FacetColumn } from "./facet-column.ts";
import { hostIn } from "./page-facts.ts";
import { forEachPosting } from "./scoring/scorers.ts";
import type { IndexSnapshot, SegmentView } from "./snapshot.ts";
import type { Facets } from "./types.ts";

export const MAX_FACET_VALUES = 100;

type SourcesOf = ReturnType<PageCatalog["memberships"]>;

const keywordColumns = new WeakMap<SegmentContent, Map<string, FacetColumn>>();
const dateColumns = new WeakMap<SegmentContent, FacetColumn>();
const sourceColumns = new WeakMap<SegmentView, { sourcesOf: SourcesOf; column: FacetColumn }>();

/** For a keyword that no document has twice. `show` turns its values into the facet's. */
function keywordColumn(
  { segment: { content } }: SegmentView,
  name: string,
  show = (value: string): string => value,
): FacetColumn {
  const columns = keywordColumns.get(content) ?? new Map<string, FacetColumn>();
  keywordColumns.set(content, columns);
  return entryOf(columns, name, () => {
    const { docCount } = content.header;
    const prefix = keywordTerm(name, "");
    const entries = [...content.dictionary.startingWith(prefix)];
    const values = entries.map(({ term }) => [show(term.slice(prefix.length))]);
    if (entries[0]?.docFrequency === docCount) return FacetColumn.uniform(docCount, values[0]);
    // Those that lack the keyword have the ordinal 0.
    const ordinals = new Int32Array(docCount);
    for (const [i, entry] of entries.entries()) forEachPosting([entry], ({ doc }) => (ordinals[doc] = i + 1));
    return FacetColumn.of(ordinals, [[], ...values]);
  });
}

function sourceColumn(view: SegmentView, sourcesOf: SourcesOf): FacetColumn {
  const known = sourceColumns.get(view);
  if (known?.sourcesOf === sourcesOf) return known.column;
  const { deleted, content } = view.segment;
  const { ids } = content.columns;
  const lists = new Map<readonly string[], number>();
  const ordinals = new Int32Array(view.docCount);
  let sources: readonly string[] | undefined;
  for (let doc = 0, ordinal = 0; doc < ids.length; doc++) {
    // A deleted document is never counted, so it may as well prolong the run.
    if (!deleted.has(doc) && sourcesOf(ids[doc]) !== sources) {
      sources = sourcesOf(ids[doc]);
      ordinal = entryOf(lists, sources, () => lists.size);
    }
    ordinals[doc] = ordinal;
  }
  const column = FacetColumn.of(ordinals, [...lists.keys()]);
  sourceColumns.set(view, { sourcesOf, column });
  return column;
}

/** `matches` has the matching documents of each segment. */
export function countFacets({ views }: IndexSnapshot, catalog: PageCatalog, matches: readonly DocSet[]): Facets {
  const matching = views.filter(({ ordinal }) => matches[ordinal].firstFrom(0) !== END);
  const count = (columnOf: (view: SegmentView) => FacetColumn): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const view of matching) columnOf(view).count(matches[view.ordinal], counts);
    return commonestFirst([...counts]);
  };
  const sourcesOf = catalog.memberships();
  return {
    site: count((view) => keywordColumn(view, "site", hostIn)),
    source: count((view) => sourceColumn(view.whole, sourcesOf)),
    type: count((view) => keywordColumn(view, "type")),
    language: count((view) => keywordColumn(view, "language")),
  };
}

/** How many of the `matches` have a date. */
export function countDated({ views }: IndexSnapshot, matches: readonly DocSet[]): number {
  const counts = new Map<string, number>();
  for (const { segment, ordinal } of views) {
    if (matches[ordinal].firstFrom(0) === END) continue;
    const { content } = segment;
    const hasDate = (date: number): number => Number(!Number.isNaN(date));
    const column =
      dateColumns.get(content) ?? FacetColumn.of(Int32Array.from(content.columns.dates, hasDate), [[], ["dated"]]);
    dateColumns.set(content, column);
    column.count(matches[ordinal], counts);
  }
  return counts.get("dated") ?? 0;
}

export function commonestFirst(counts: [string, number][]): Record<string, number> {
  const sorted = counts.filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  return Object.fromEntries(sorted.slice(0, MAX_FACET_VALUES));
}
