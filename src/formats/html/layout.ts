// A parsed page: its blocks of text, and a tree of the block-level elements around them.
import type { BlockKind } from "../../document/document.ts";
import type { Attributes } from "./attributes.ts";

/** A block-level element. */
export interface Box {
  tag: string;
  attributes: Attributes;
  /** An index into the boxes, which are in document order. Box 0 stands for the page, and is its own parent. */
  parent: number;
  /** The blocks inside it are those from `firstBlock` up to `endBlock`. */
  firstBlock: number;
  endBlock: number;
}

export interface TextBlock {
  kind: BlockKind;
  text: string;
  box: number;
  /** How many of its characters are inside links. */
  linkLength: number;
  anchor: string | undefined;
  /** From 1 to 6 for a heading. */
  level: number;
  /** For text in a `dd`, the index of the block of its `dt`. Otherwise -1. */
  term: number;
}

export interface RawLink {
  href: string;
  text: string;
  attributes: Attributes;
  box: number;
  ignored: boolean;
}

export interface RawImage {
  attributes: Attributes;
  /** The block that it is in, or comes before. */
  block: number;
  box: number;
}

export interface PageLayout {
  boxes: Box[];
  blocks: TextBlock[];
  links: RawLink[];
  images: RawImage[];
}

/** A block with fewer characters than this outside links is a label or a link, and not running prose. */
export const MIN_PROSE_LENGTH = 50;
/** Comments and teasers are dropped only from an article that has this much prose without them. */
export const MIN_ARTICLE_PROSE = 400;
/** Elements that running text is made of. */
export const TEXT_TAGS =
  /^(?:p|h[1-6]|pre|table|[uod]l|li|d[td]|t[rdh]|tbody|thead|figure|blockquote|details|summary)$/;

/** Prefix sums of a measure of each block, which give its total inside any box in constant time. */
export class BlockPrefixSums {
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

/** A block's length outside links. Blocks that are not prose count for a fifth. */
export function proseLength(block: TextBlock): number {
  return (block.text.length - block.linkLength) / (isProse(block) ? 1 : 5);
}

/** Extends a flag for each box to the descendants of the flagged boxes. */
export function withDescendants(boxes: readonly Box[], marked: readonly boolean[]): boolean[] {
  const inside = [...marked];
  for (let i = 1; i < boxes.length; i++) inside[i] ||= inside[boxes[i].parent];
  return inside;
}

/** Extends a flag for each box to the ancestors of the flagged boxes. */
export function withAncestors(boxes: readonly Box[], marked: readonly boolean[]): boolean[] {
  const holding = [...marked];
  for (let i = boxes.length - 1; i > 0; i--) holding[boxes[i].parent] ||= holding[i];
  return holding;
}
