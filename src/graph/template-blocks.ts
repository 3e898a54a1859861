import { sumOf } from "../base/collections.ts";
import type { BlockSummary } from "../extract/block-summary.ts";

/** So few repeated blocks between a page's own are the "Yes" of a table or a stock remark, and not a menu. */
const MAX_INNER_RUN = 2;
/** A few more may be the heads of a table's columns, if they are this short together. */
const COLUMN_HEADS = { count: 5, length: 50 };
/** Repeated prose that is this long, and this much of the page, is the page: it is one of many near copies. */
const MAIN_LENGTH = 1200;
const MAIN_SHARE = 0.8;

/** The indexes of the repeated blocks that are not part of what the page itself says. The last summary is the description. */
export function templateBlocks(summaries: readonly BlockSummary[], isRepeated: readonly boolean[]): number[] {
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
