import type { Box, TextBlock } from "./layout.ts";

/** A block with fewer characters than this outside links is a label or a link, and not running prose. */
export const MIN_PROSE_LENGTH = 50;

/** Sums a measure over the blocks of any box, in constant time. */
export class BlockSums {
  readonly #totals: Float64Array;

  constructor(blocks: readonly TextBlock[], measure: (block: TextBlock) => number) {
    this.#totals = new Float64Array(blocks.length + 1);
    for (let i = 0; i < blocks.length; i++) this.#totals[i + 1] = this.#totals[i] + measure(blocks[i]);
  }

  in({ firstBlock, endBlock }: Box): number {
    return this.#totals[endBlock] - this.#totals[firstBlock];
  }
}

export function isProse({ text, linkLength }: TextBlock): boolean {
  return text.length - linkLength >= Math.max(MIN_PROSE_LENGTH, linkLength);
}

/** How much a block has to say. Short text counts little, and the text of links nothing. */
export function proseLength(block: TextBlock): number {
  return (block.text.length - block.linkLength) / (isProse(block) ? 1 : 5);
}

/** Whether each box is one of the `marked`, or inside one. */
export function within(boxes: readonly Box[], marked: readonly boolean[]): boolean[] {
  const inside = [...marked];
  for (let i = 1; i < boxes.length; i++) inside[i] ||= inside[boxes[i].parent];
  return inside;
}

/** Whether each box is one of the `marked`, or holds one. */
export function around(boxes: readonly Box[], marked: readonly boolean[]): boolean[] {
  const holding = [...marked];
  for (let i = boxes.length - 1; i > 0; i--) holding[boxes[i].parent] ||= holding[i];
  return holding;
}
