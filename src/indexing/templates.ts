// A site's template is the text that many of its pages repeat: menus, banners and footers that no markup gave away.

import { entryOf, Heap, sumOf } from "../base/collections.ts";
import { hashText } from "../base/hash.ts";
import { IntMap } from "../base/int-map.ts";
import { type BlockSummary, blockCountOf, blockHashOf, decodeBlockSummaries } from "../document/block-summary.ts";
import type { PageBlocks } from "../storage/site-analysis.ts";
import { hostOf, pathOf } from "../url/parts.ts";

/** What it takes for a block to count as repeated: on a whole host, then in a top folder, then in a folder of that. */
const THRESHOLDS = [
  { pages: 4, share: 0.4 },
  { pages: 6, share: 0.6 },
  { pages: 10, share: 0.7 },
];
/** Part of a crawl is no fair sample of its site. Text that is hidden in error costs its pages a second indexing. */
const PROVISIONAL_THRESHOLDS = [{ pages: 4, share: 0.9 }];
/** It must fit in `PAGE_BITS`. */
const SAMPLE_SIZE = 200;

interface Sampled {
  /** The pages with the least of these are the sample, so it does not depend on the order of the crawl. */
  lot: number;
  textHash: string;
  blockSummaries: Uint8Array;
}

/** The host and folders of a URL. Each version or language of a manual has menus of its own. */
function groupsOf(url: string, levels = THRESHOLDS.length): string[] {
  const [host, path] = [hostOf(url), pathOf(url)];
  const groups = [host];
  const start = path.indexOf("/");
  for (let end = path.indexOf("/", start + 1); end >= 0 && groups.length < levels; end = path.indexOf("/", end + 1))
    groups.push(host + path.slice(start, end));
  return groups;
}

export class SiteTemplates {
  /** By group, the hashes of its repeated blocks. */
  readonly #repeated: ReadonlyMap<string, IntMap>;

  private constructor(repeated: ReadonlyMap<string, IntMap>) {
    this.#repeated = repeated;
  }

  static async learn(pages: AsyncIterable<readonly PageBlocks[]>, isFinal: boolean): Promise<SiteTemplates> {
    const thresholds = isFinal ? THRESHOLDS : PROVISIONAL_THRESHOLDS;
    const samples = new Map<string, Heap<Sampled>>();
    for await (const batch of pages) for (const page of batch) addToSamples(samples, page, thresholds.length);
    const repeated = [...samples].map(
      ([group, sample]) => [group, repeatedIn(sample.drain(), thresholds[group.split("/").length - 1])] as const,
    );
    return new SiteTemplates(new Map(repeated.filter(([, hashes]) => hashes.size > 0)));
  }

  /** The indexes of the page's blocks that are template. */
  blocksOf({ url, blockSummaries }: Pick<PageBlocks, "url" | "blockSummaries">): number[] {
    let isRepeated: Uint8Array | undefined;
    for (const group of groupsOf(url)) {
      const hashes = this.#repeated.get(group);
      if (hashes) isRepeated = markRepeated(blockSummaries, hashes, isRepeated);
    }
    return isRepeated ? templateBlocks(decodeBlockSummaries(blockSummaries), isRepeated) : [];
  }
}

function addToSamples(samples: Map<string, Heap<Sampled>>, page: PageBlocks, levels: number): void {
  const sampled = { lot: hashText(page.url), textHash: page.textHash, blockSummaries: page.blockSummaries };
  for (const group of groupsOf(page.url, levels)) {
    const sample = entryOf(samples, group, () => new Heap<Sampled>((a, b) => a.lot > b.lot));
    if (sample.size < SAMPLE_SIZE) sample.push(sampled);
    else if (sampled.lot < (sample.peek() as Sampled).lot) sample.replaceFirst(sampled);
  }
}

/** A block's tally is the count of its pages, above so many bits for the number of the last one. */
const PAGE_BITS = 8;

function repeatedIn(sample: readonly Sampled[], threshold: { pages: number; share: number }): IntMap {
  // Copies of one page say nothing about the site.
  const distinct = [...new Map(sample.map((page) => [page.textHash, page])).values()];
  const least = Math.max(threshold.pages, threshold.share * distinct.length);
  const [tallies, repeated] = [new IntMap(), new IntMap()];
  for (const [page, { blockSummaries }] of distinct.entries()) {
    const pagesLeft = distinct.length - 1 - page;
    for (let block = 0; block < blockCountOf(blockSummaries); block++) {
      const hash = blockHashOf(blockSummaries, block);
      const tally = tallies.get(hash);
      const count = (tally >> PAGE_BITS) + 1;
      const isCounted = tally !== 0 && (tally & ((1 << PAGE_BITS) - 1)) === page;
      if (isCounted || count + pagesLeft < least) continue;
      tallies.set(hash, (count << PAGE_BITS) | page);
      if (count >= least) repeated.set(hash, 1);
    }
  }
  return repeated;
}

/** Sets the mark of each block that is among `hashes`. There are no marks until one is set. */
function markRepeated(summaries: Uint8Array, hashes: IntMap, earlier: Uint8Array | undefined): Uint8Array | undefined {
  let marks = earlier;
  for (let block = 0; block < blockCountOf(summaries); block++) {
    if (hashes.get(blockHashOf(summaries, block)) === 0) continue;
    marks ??= new Uint8Array(blockCountOf(summaries));
    marks[block] = 1;
  }
  return marks;
}

/** So few repeated blocks between a page's own are the "Yes" of a table or a stock remark, and not a menu. */
const MAX_INNER_RUN = 2;
/** A few more may be the heads of a table's columns, if they are this short together. */
const COLUMN_HEADS = { count: 5, length: 50 };
/** Repeated prose that is this long, and this much of the page, is the page: it is one of many near copies. */
const MAIN_LENGTH = 1200;
const MAIN_SHARE = 0.8;

/** The indexes of the repeated blocks that are not part of what the page itself says. The last summary is the description. */
function templateBlocks(summaries: readonly BlockSummary[], isRepeated: Uint8Array): number[] {
  const blocks = summaries.slice(0, -1);
  const description = summaries[blocks.length];
  const hiddenDescription = description.length > 0 && isRepeated[blocks.length] ? [blocks.length] : [];
  const repeated = isRepeated.subarray(0, -1);
  if (!repeated.includes(0)) return hiddenDescription;

  const ownFlows = new IntMap();
  for (let i = 0; i < blocks.length; i++)
    if (!repeated[i] && blocks[i].flow !== 0 && !blocks[i].isLinked) ownFlows.set(blocks[i].flow, 1);
  const hidden: number[] = [];
  for (let start = 0, end = 0; start < blocks.length; start = end + 1) {
    for (end = start; end < blocks.length && repeated[end]; ) end++;
    // Headings such as "Description" belong to the text that follows them.
    let last = end;
    while (end < blocks.length && last > start && blocks[last - 1].isLabel && !blocks[last - 1].isLinked) last--;
    const isInner = start > 0 && end < blocks.length && last > start && isSlight(blocks.slice(start, last));
    for (let i = start; i < last; i++)
      if (blocks[i].isLinked || !(isInner || ownFlows.get(blocks[i].flow))) hidden.push(i);
  }

  const prose = (block: BlockSummary): number => (block.isLinked ? 0 : block.length);
  const hiddenProse = sumOf(hidden, (i) => prose(blocks[i]));
  const isMain = hiddenProse >= MAIN_LENGTH && hiddenProse >= MAIN_SHARE * sumOf(blocks, prose);
  return [...(isMain ? hidden.filter((i) => blocks[i].isLinked) : hidden), ...hiddenDescription];
}

function isSlight(run: readonly BlockSummary[]): boolean {
  if (run.length <= MAX_INNER_RUN) return run[0].length < 40;
  const isPlain = run.length <= COLUMN_HEADS.count && !run.some(({ isLinked }) => isLinked);
  return isPlain && sumOf(run, ({ length }) => length) <= COLUMN_HEADS.length;
}
