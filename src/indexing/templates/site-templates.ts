import { entryOf, sumOf } from "../../base/collections.ts";
import { IntMap } from "../../base/int-map.ts";
import { MAX_FLOW } from "../../document/block-format.ts";
import { BlockSummaries } from "../../document/block-summary.ts";
import type { PageBlocks, SiteAnalysisStore } from "../../storage/site-analysis.ts";
import { groupKeyOf, groupsOf } from "./repeated.ts";

type Page = Omit<PageBlocks, "textHash">;

// These are used again for each page: whether each of its blocks is repeated, and whether each flow has text of its own.
let marks = new Uint8Array();
const isOwnFlow = new Uint8Array(MAX_FLOW + 1);

/** What has been learnt of some pages' hosts and folders. */
export class SiteTemplates {
  /** By a page's URL, the hashes that each of its groups repeats. */
  readonly #repeated: ReadonlyMap<string, IntMap[]>;

  private constructor(repeated: ReadonlyMap<string, IntMap[]>) {
    this.#repeated = repeated;
  }

  static async of(analysis: SiteAnalysisStore, pages: readonly Page[]): Promise<SiteTemplates> {
    const keys = new Map<string, number>();
    const keysOfPages = pages.map(({ url }) => groupsOf(url).map((group) => entryOf(keys, group, groupKeyOf)));
    const byKey = new Map<number, IntMap>();
    for (const { key, hashes } of await analysis.templates([...keys.values()])) {
      const repeated = entryOf(byKey, key, () => new IntMap());
      for (const hash of hashes) repeated.set(hash, 1);
    }
    return new SiteTemplates(
      new Map(pages.map(({ url }, i) => [url, keysOfPages[i].flatMap((key) => byKey.get(key) ?? [])])),
    );
  }

  covers({ url }: Page): boolean {
    return Boolean(this.#repeated.get(url)?.length);
  }

  /** Gives each page its template, and returns those that had another. */
  applyTo<Given extends Page>(pages: readonly Given[]): Given[] {
    return pages.filter((page) => {
      const old = page.template;
      page.template = this.#blocksOf(page);
      return old.length !== page.template.length || old.some((block, i) => block !== page.template[i]);
    });
  }

  /** The indexes of the page's blocks that are template. */
  #blocksOf({ url, blockSummaries }: Page): number[] {
    const summaries = new BlockSummaries(blockSummaries);
    if (marks.length < summaries.count) marks = new Uint8Array(2 * summaries.count);
    marks.fill(0, 0, summaries.count);
    let count = 0;
    for (const hashes of this.#repeated.get(url) ?? []) count += markRepeated(summaries, hashes, marks);
    return count === 0 ? [] : templateBlocks(summaries, marks, count);
  }
}

/** Sets the mark of each block that is among `hashes`. Returns how many were not set before. */
function markRepeated(summaries: BlockSummaries, hashes: IntMap, isRepeated: Uint8Array): number {
  let count = 0;
  for (let block = 0; block < summaries.count; block++) {
    if (isRepeated[block] || hashes.get(summaries.hashOf(block)) === 0) continue;
    isRepeated[block] = 1;
    count++;
  }
  return count;
}

/** So few repeated blocks between a page's own are the "Yes" of a table or a stock remark, and not a menu. */
const MAX_INNER_RUN = 2;
/** A few more may be the heads of a table's columns, if they are this short together. */
const COLUMN_HEADS = { count: 5, length: 50 };
/** Repeated prose that is this long, and this much of the page, is the page: it is one of many near copies. */
const MAIN_LENGTH = 1200;
const MAIN_SHARE = 0.8;

/** The indexes of the repeated blocks that are not part of what the page itself says. The last summary is the description. */
function templateBlocks(blocks: BlockSummaries, isRepeated: Uint8Array, repeatedCount: number): number[] {
  const count = blocks.count - 1;
  const hiddenDescription = blocks.lengthOf(count) > 0 && isRepeated[count] ? [count] : [];
  if (repeatedCount - isRepeated[count] === count) return hiddenDescription;

  isOwnFlow.fill(0);
  let prose = 0;
  for (let i = 0; i < count; i++) {
    if (blocks.isLinked(i)) continue;
    prose += blocks.lengthOf(i);
    if (!isRepeated[i] && blocks.flowOf(i) !== 0) isOwnFlow[blocks.flowOf(i)] = 1;
  }
  const hidden: number[] = [];
  for (let start = 0, end = 0; start < count; start = end + 1) {
    for (end = start; end < count && isRepeated[end]; ) end++;
    // Headings such as "Description" belong to the text that follows them.
    let last = end;
    while (end < count && last > start && blocks.isLabel(last - 1) && !blocks.isLinked(last - 1)) last--;
    const isInner = start > 0 && end < count && last > start && isSlight(blocks, start, last);
    for (let i = start; i < last; i++)
      if (blocks.isLinked(i) || !(isInner || isOwnFlow[blocks.flowOf(i)])) hidden.push(i);
  }

  const hiddenProse = sumOf(hidden, (i) => (blocks.isLinked(i) ? 0 : blocks.lengthOf(i)));
  const isMain = hiddenProse >= MAIN_LENGTH && hiddenProse >= MAIN_SHARE * prose;
  return [...(isMain ? hidden.filter((i) => blocks.isLinked(i)) : hidden), ...hiddenDescription];
}

/** For the blocks from `start` up to `end`. */
function isSlight(blocks: BlockSummaries, start: number, end: number): boolean {
  if (end - start <= MAX_INNER_RUN) return blocks.lengthOf(start) < 40;
  if (end - start > COLUMN_HEADS.count) return false;
  let length = 0;
  for (let i = start; i < end; i++) {
    if (blocks.isLinked(i)) return false;
    length += blocks.lengthOf(i);
  }
  return length <= COLUMN_HEADS.length;
}
