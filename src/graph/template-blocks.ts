import { sumOf } from "../base/collections.ts";
import type { BlockSummary } from "../extract/block-summary.ts";

/** So few repeated blocks between a page's own are the "Yes" of a table or a stock remark, and not a menu. */
const MAX_INNER_RUN = 2;
/** Repeated prose that is this long, and this much of the page, is the page: it is one of many near copies. */
const MAIN_LENGTH = 1200;
const MAIN_SHARE = 0.8;

/** The indexes of the repeated blocks that are not part of what the page itself says. The last summary is the description. */
export function templateBlocks(summaries: readonly BlockSummary[], isRepeated: (hash: number) => boolean): number[] {
  const blocks = summaries.slice(0, -1);
  const description = summaries[blocks.length];
  const hiddenDescription = description.length > 0 && isRepeated(description.hash) ? [blocks.length] : [];
  const repeated = blocks.map(({ hash }) => isRepeated(hash));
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
    const isInner = start > 0 && end < blocks.length && last - start <= MAX_INNER_RUN && blocks[start].length < 40;
    for (let i = start; i < last; i++)
      if (blocks[i].isLinked || !(isInner || ownFlows.has(blocks[i].flow))) hidden.push(i);
  }

  const prose = (block: BlockSummary): number => (block.isLinked ? 0 : block.length);
  const hiddenProse = sumOf(hidden, (i) => prose(blocks[i]));
  const isMain = hiddenProse >= MAIN_LENGTH && hiddenProse >= MAIN_SHARE * sumOf(blocks, prose);
  return [...(isMain ? hidden.filter((i) => blocks[i].isLinked) : hidden), ...hiddenDescription];
}
