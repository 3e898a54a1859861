// A site's template is the text that many of its pages repeat: menus, banners and footers that no markup gave away.

import { hashText } from "../../base/hash.ts";
import { IntMap } from "../../base/int-map.ts";
import { BlockSummaries } from "../../document/block-summary.ts";
import type { PageBlocks } from "../../storage/site-analysis.ts";
import { hostOf, pathOf } from "../../url/parts.ts";

export interface Threshold {
  pages: number;
  share: number;
}

/** What it takes for a block to count as repeated: on a whole host, then in a top folder, then in a folder of that. */
const THRESHOLDS = [
  { pages: 4, share: 0.4 },
  { pages: 6, share: 0.6 },
  { pages: 10, share: 0.7 },
];
/** Part of a crawl is no fair sample of its site. Text that is hidden in error costs its pages a second indexing. */
const PROVISIONAL_THRESHOLDS = [{ pages: 4, share: 0.9 }];
/** It must fit in `PAGE_BITS`. */
export const SAMPLE_SIZE = 200;

/** How many keys a group can have. */
export const GROUP_KEYS = 2 ** 52;

export function thresholdsOf(isFinal: boolean): readonly Threshold[] {
  return isFinal ? THRESHOLDS : PROVISIONAL_THRESHOLDS;
}

/** The host and folders of a URL. Each version or language of a manual has menus of its own. */
export function groupsOf(url: string, levels = THRESHOLDS.length): string[] {
  const [host, path] = [hostOf(url), pathOf(url)];
  const groups = [host];
  const start = path.indexOf("/");
  for (let end = path.indexOf("/", start + 1); end >= 0 && groups.length < levels; end = path.indexOf("/", end + 1))
    groups.push(host + path.slice(start, end));
  return groups;
}

export function groupKeyOf(group: string): number {
  return hashText(group) * 2 ** 20 + (hashText(`/${group}`) >>> 12);
}

/** A block's tally is the count of its pages, above so many bits for the number of the last one. */
const PAGE_BITS = 8;

/** The hashes of the blocks that enough of a sample's pages have. */
export function repeatedIn(sample: readonly PageBlocks[], threshold: Threshold): number[] {
  // Copies of one page say nothing about the site.
  const distinct = [...new Map(sample.map((page) => [page.textHash, page])).values()];
  const least = Math.max(threshold.pages, threshold.share * distinct.length);
  const [tallies, repeated] = [new IntMap(), new Set<number>()];
  for (const [page, { blockSummaries }] of distinct.entries()) {
    const pagesLeft = distinct.length - 1 - page;
    const summaries = new BlockSummaries(blockSummaries);
    for (let block = 0; block < summaries.count; block++) {
      const hash = summaries.hashOf(block);
      const tally = tallies.get(hash);
      const count = (tally >> PAGE_BITS) + 1;
      const isCounted = tally !== 0 && (tally & ((1 << PAGE_BITS) - 1)) === page;
      if (isCounted || count + pagesLeft < least) continue;
      tallies.set(hash, (count << PAGE_BITS) | page);
      if (count >= least) repeated.add(hash);
    }
  }
  return [...repeated];
}
