// A site's template is the text that many of its pages repeat: menus, banners and footers that no markup gave away.

import { addTo, entryOf, Heap, sumOf } from "../base/collections.ts";
import { hashText } from "../base/hash.ts";
import { type BlockSummary, blockHashesOf, decodeBlockSummaries } from "../document/block-summary.ts";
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
const SAMPLE_SIZE = 200;

interface Sampled {
  /** The pages with the least of these are the sample, so it does not depend on the order of the crawl. */
  lot: number;
  textHash: string;
  blockSummaries: Uint8Array;
}

/** The host and folders of a URL. Each version or language of a manual has menus of its own. */
function groupsOf(url: string, levels = THRESHOLDS.length): string[] {
  const folders = pathOf(url)
    .split("/")
    .slice(1, -1)
    .slice(0, levels - 1);
  return [hostOf(url), ...folders.map((_, i) => `${hostOf(url)}/${folders.slice(0, i + 1).join("/")}`)];
}

export class SiteTemplates {
  readonly #repeated: ReadonlyMap<string, ReadonlySet<number>>;

  private constructor(repeated: ReadonlyMap<string, ReadonlySet<number>>) {
    this.#repeated = repeated;
  }

  static async learn(pages: AsyncIterable<readonly PageBlocks[]>, isFinal: boolean): Promise<SiteTemplates> {
    const thresholds = isFinal ? THRESHOLDS : PROVISIONAL_THRESHOLDS;
    const samples = new Map<string, Heap<Sampled>>();
    for await (const batch of pages) {
      for (const { url, textHash, blockSummaries } of batch) {
        const page = { lot: hashText(url), textHash, blockSummaries };
        for (const group of groupsOf(url, thresholds.length)) {
          const sample = entryOf(samples, group, () => new Heap<Sampled>((a, b) => a.lot > b.lot));
          sample.push(page);
          if (sample.size > SAMPLE_SIZE) sample.pop();
        }
      }
    }
    const repeated = [...samples].map(
      ([group, sample]) => [group, repeatedIn(sample.drain(), thresholds[group.split("/").length - 1])] as const,
    );
    return new SiteTemplates(new Map(repeated.filter(([, hashes]) => hashes.size > 0)));
  }

  /** The indexes of the page's blocks that are template. */
  blocksOf({ url, blockSummaries }: Pick<PageBlocks, "url" | "blockSummaries">): number[] {
    const sets = groupsOf(url).flatMap((group) => this.#repeated.get(group) ?? []);
    if (sets.length === 0 || blockSummaries.length === 0) return [];
    const repeated = blockHashesOf(blockSummaries).map((hash) => sets.some((set) => set.has(hash)));
    return repeated.includes(true) ? templateBlocks(decodeBlockSummaries(blockSummaries), repeated) : [];
  }
}

function repeatedIn(sample: readonly Sampled[], threshold: { pages: number; share: number }): Set<number> {
  // Copies of one page say nothing about the site.
  const distinct = new Map(sample.map((page) => [page.textHash, page]));
  const least = Math.max(threshold.pages, threshold.share * distinct.size);
  const counts = new Map<number, number>();
  const repeated = new Set<number>();
  if (distinct.size < least) return repeated;
  for (const { blockSummaries } of distinct.values()) {
    for (const hash of new Set(blockHashesOf(blockSummaries))) {
      if (addTo(counts, hash) >= least) repeated.add(hash);
    }
  }
  return repeated;
}

/** So few repeated blocks between a page's own are the "Yes" of a table or a stock remark, and not a menu. */
const MAX_INNER_RUN = 2;
/** A few more may be the heads of a table's columns, if they are this short together. */
const COLUMN_HEADS = { count: 5, length: 50 };
/** Repeated prose that is this long, and this much of the page, is the page: it is one of many near copies. */
const MAIN_LENGTH = 1200;
const MAIN_SHARE = 0.8;

/** The indexes of the repeated blocks that are not part of what the page itself says. The last summary is the description. */
function templateBlocks(summaries: readonly BlockSummary[], isRepeated: readonly boolean[]): number[] {
  const blocks = summaries.slice(0, -1);
  const description = summaries[blocks.length];
  const hiddenDescription = description.length > 0 && isRepeated[blocks.length] ? [blocks.length] : [];
  const repeated = isRepeated.slice(0, -1);
  if (!repeated.includes(false)) return hiddenDescription;

  const ownFlows = new Set(
    blocks.filter((block, i) => !repeated[i] && block.flow !== 0 && !block.isLinked).map(({ flow }) => flow),
  );
  const hidden: number[] = [];
  for (let start = 0, end = 0; start < blocks.length; start = end + 1) {
    for (end = start; repeated[end]; ) end++;
    // Headings such as "Description" belong to the text that follows them.
    let last = end;
    while (end < blocks.length && last > start && blocks[last - 1].isLabel && !blocks[last - 1].isLinked) last--;
    const isInner = start > 0 && end < blocks.length && last > start && isSlight(blocks.slice(start, last));
    for (let i = start; i < last; i++)
      if (blocks[i].isLinked || !(isInner || ownFlows.has(blocks[i].flow))) hidden.push(i);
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
