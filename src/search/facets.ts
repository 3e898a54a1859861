import { addTo, compareText, entryOf } from "../base/collections.ts";
import type { DocSet } from "../index/doc-set.ts";
import { END } from "../index/postings/format.ts";
import type { SegmentCoreReader } from "../index/segment.ts";
import { keywordTerm } from "../index/terms/format.ts";
import type { PageCatalog } from "./catalog.ts";
import { hostIn } from "./page-facts.ts";
import { forEachPosting } from "./scoring/scorers.ts";
import type { IndexSnapshot } from "./snapshot.ts";
import type { Facets } from "./types.ts";

export const MAX_FACET_VALUES = 100;

/** A keyword that no document has twice. `ordinals` gives each document's value, counted from 1. */
interface KeywordColumn {
  values: string[];
  ordinals: Int32Array;
}

const keywordColumns = new WeakMap<SegmentCoreReader, Map<string, KeywordColumn>>();

function columnOf(content: SegmentCoreReader, name: string): KeywordColumn {
  const columns = keywordColumns.get(content) ?? new Map();
  keywordColumns.set(content, columns);
  return entryOf(columns, name, () => {
    const prefix = keywordTerm(name, "");
    const terms: string[] = [];
    const ordinals = new Int32Array(content.header.docCount);
    forEachPosting(content.dictionary.startingWith(prefix), ({ doc }, { term }) => {
      if (terms.at(-1) !== term) terms.push(term);
      ordinals[doc] = terms.length;
    });
    return { values: terms.map((term) => term.slice(prefix.length)), ordinals };
  });
}

/** `matches` has the matching documents of each segment that has any. */
export function countFacets(
  { views }: IndexSnapshot,
  catalog: PageCatalog,
  matches: readonly (DocSet | undefined)[],
): Facets {
  const matching = views.flatMap(({ segment: { content }, ordinal }) => {
    const docs = matches[ordinal];
    return docs ? { content, docs } : [];
  });
  const byKeyword = (name: string, show = (value: string): string => value): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const { content, docs } of matching) {
      const { values, ordinals } = columnOf(content, name);
      const byOrdinal = new Int32Array(values.length + 1);
      for (let doc = docs.firstFrom(0); doc !== END; doc = docs.firstFrom(doc + 1)) byOrdinal[ordinals[doc]]++;
      for (const [i, value] of values.entries()) if (byOrdinal[i + 1] > 0) addTo(counts, show(value), byOrdinal[i + 1]);
    }
    return commonestFirst([...counts]);
  };

  const sourcesOf = catalog.memberships();
  const byMembership = new Map<readonly string[], number>();
  for (const { content, docs } of matching) {
    const { ids } = content.columns;
    // Neighbours mostly have the same sources, so runs of them are counted at once.
    for (let doc = docs.firstFrom(0); doc !== END; ) {
      const sources = sourcesOf(ids[doc]);
      let run = 0;
      for (; doc !== END && sourcesOf(ids[doc]) === sources; doc = docs.firstFrom(doc + 1)) run++;
      addTo(byMembership, sources, run);
    }
  }
  const bySource = new Map<string, number>();
  for (const [sources, count] of byMembership) for (const name of sources) addTo(bySource, name, count);
  return {
    site: byKeyword("site", hostIn),
    source: commonestFirst([...bySource]),
    type: byKeyword("type"),
    language: byKeyword("language"),
  };
}

export function commonestFirst(counts: [string, number][]): Record<string, number> {
  const sorted = counts.filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  return Object.fromEntries(sorted.slice(0, MAX_FACET_VALUES));
}
