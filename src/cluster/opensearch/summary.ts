import { addTo } from "../../base/collections.ts";
import { Statistics } from "../../search/statistics.ts";
import { loadStemmers, stemLanguage } from "../../text/stem.ts";
import { type Answer, requestOf } from "./searches.ts";

const MAX_LANGUAGE_TAGS = 1000;
/** The larger an index, the more this costs to ask for, and the less it changes. */
const PAGES_PER_MS_OF_LIFE = 10_000;

/** What every search needs to know of the index as a whole. */
export interface Summary {
  statistics: Statistics;
  hasManyHosts: boolean;
  /** By `performance.now()`. */
  staleAt: number;
}

export const NO_SUMMARY: Summary = {
  statistics: new Statistics(1, ["en"], () => new Map()),
  hasManyHosts: false,
  staleAt: 0,
};

export const SUMMARY_REQUEST = requestOf({
  size: 0,
  track_total_hits: true,
  aggs: {
    language: { terms: { field: "language", size: MAX_LANGUAGE_TAGS } },
    site: { terms: { field: "site", size: 2 } },
  },
});

/** It loads the stemmers that the index needs. */
export async function summaryIn({ hits, aggregations }: Answer): Promise<Summary> {
  const counts = new Map<string, number>();
  for (const { key, doc_count } of aggregations.language.buckets) addTo(counts, stemLanguage(key), doc_count);
  await loadStemmers(counts.keys());
  return {
    statistics: new Statistics(hits.total.value, [...counts.keys()].sort(), () => counts),
    hasManyHosts: aggregations.site.buckets.length > 1,
    staleAt: performance.now() + Math.floor(hits.total.value / PAGES_PER_MS_OF_LIFE),
  };
}
