import { addTo, compareText } from "../base/collections.ts";
import type { DocSet } from "../index/doc-set.ts";
import { END } from "../index/postings-format.ts";
import { keywordTerm } from "../index/terms.ts";
import type { Catalog } from "./catalog.ts";
import { hostIn } from "./page-facts.ts";
import { forEachPosting } from "./scoring/set-scorer.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Facets } from "./types.ts";

const MAX_VALUES = 100;

/** `matches` has the matching documents of each segment that has any. */
export function countFacets({ views }: Snapshot, catalog: Catalog, matches: readonly (DocSet | undefined)[]): Facets {
  const byKeyword = (name: string, show = (value: string): string => value): Record<string, number> => {
    const prefix = keywordTerm(name, "");
    const counts = new Map<string, number>();
    for (const { segment, ordinal } of views) {
      const docs = matches[ordinal];
      if (!docs) continue;
      forEachPosting(segment.content.dictionary.startingWith(prefix), ({ doc }, { term }) => {
        if (docs.has(doc)) addTo(counts, term);
      });
    }
    return commonestFirst([...counts].map(([term, count]) => [show(term.slice(prefix.length)), count]));
  };

  const ids = new Set<number>();
  for (const { segment, ordinal } of views) {
    const docs = matches[ordinal];
    for (let doc = docs?.firstFrom(0) ?? END; docs && doc !== END; doc = docs.firstFrom(doc + 1))
      ids.add(segment.content.columns.ids[doc]);
  }
  const names = [...new Set(catalog.sources().map(({ name }) => name))];
  const source = commonestFirst(
    names.map((name) => [name, new Set(catalog.pagesOfSource(name).filter((id) => ids.has(id))).size]),
  );
  return { site: byKeyword("site", hostIn), source, type: byKeyword("type"), language: byKeyword("language") };
}

function commonestFirst(counts: [string, number][]): Record<string, number> {
  const sorted = counts.filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  return Object.fromEntries(sorted.slice(0, MAX_VALUES));
}
